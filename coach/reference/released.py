"""A released song, from one audio or video file: its tune, lines, key, backing and voice."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from coach.arrays import HOP_S, Floats
from coach.audio.decoding import Stereo, decode_stereo
from coach.audio.take import LIFTED, RATE_HZ, MusicFile, Samples, Take, peak
from coach.errors import CoachError, UnreadableTakeError
from coach.listening.check import SILENT_PEAK
from coach.listening.mixes.demucs_voice import demucs_folder, voice_by_demucs
from coach.listening.mixes.key_and_beat import hear_key_and_beat
from coach.listening.mixes.lead import follow_lead
from coach.listening.mixes.separation import separate
from coach.listening.transcription import PitchTrack, SungNote, Transcription
from coach.notation import midi_to_hz
from coach.reference.lifting import lift_melody
from coach.reference.melody import Melody
from coach.reference.song_chart import MAX_SONG_S, ChartNote, SongChart
from coach.reference.song_lines import find_lines
from coach.reference.wrong_file import WrongFileError
from coach.schema import TakeInfo

Step = Callable[[str, float], None]  # what is being done, and its share so far


@dataclass(frozen=True, eq=False)
class Released:
    """Both sounds have a row for each of one or two channels, and are on the song's clock."""

    chart: SongChart
    mix: Samples
    voice: Samples
    midi: Floats  # the lead voice's pitch in each frame, NaN where it has none
    warnings: tuple[str, ...]

    @property
    def melody(self) -> Melody:
        return self.chart.melody(self.warnings)

    @property
    def backing(self) -> Samples:
        return self.mix - self.voice

    @property
    def music(self) -> MusicFile:
        """To sing to, with any amount of the original singer."""
        whole = self.mix.mean(axis=0)
        return MusicFile(whole - self.voice.mean(axis=0), LIFTED, whole)

    def transcription(self) -> Transcription:
        """Of the lead voice, with each note as it was sung."""
        chart, hz = self.chart, midi_to_hz(self.midi).round(2).tolist()
        return Transcription(
            take=TakeInfo(name=chart.name, duration_s=round(chart.duration_s, 3)),
            pitch=PitchTrack(
                time_s=[round(frame * HOP_S, 4) for frame in range(len(hz))],
                f0_hz=[None if math.isnan(each) else each for each in hz],
            ),
            notes=[
                SungNote(
                    start_s=n.start_s, end_s=n.end_s, pitch_hz=round(midi_to_hz(n.midi + n.bent), 2)
                )
                for n in chart.notes
            ],
            tuning_cents=chart.music.tuning_cents if chart.music else None,
        )


def read_released(
    data: bytes, name: str, lyrics: str = "", step: Step | None = None, *, whole: bool = True
) -> Released:
    """`lyrics` keep their times. Unless `whole`, it finds only what a review needs.

    Raises a `CoachError` that names the cause if the file holds no song.
    """
    try:
        return take_apart(decode_stereo(data, name, MAX_SONG_S), name, lyrics, step, whole=whole)
    except (UnreadableTakeError, WrongFileError) as error:
        cause = error.plainly if isinstance(error, WrongFileError) else error
        raise CoachError(f"{name} cannot be used as the song. {cause}") from None


def take_apart(
    sound: Stereo, name: str, lyrics: str = "", step: Step | None = None, *, whole: bool = False
) -> Released:
    mix, tell = sound.samples, step or (lambda what, share: None)
    if peak(mix) < SILENT_PEAK:
        raise UnreadableTakeError("The file is silent.")
    separated = separate(mix, partial(tell, "Parting the voice from the band"))
    lead = follow_lead(separated, partial(tell, "Following the tune"))
    voice, duration_s = separated.voice, mix.shape[1] / RATE_HZ
    melody = lift_melody(name, lead, separated.band_to_voice)
    warnings, music = list(sound.warnings), None
    if whole and (folder := demucs_folder()):
        try:
            voice = voice_by_demucs(mix, folder, partial(tell, "Cleaning the backing"))
        except CoachError as error:
            warnings.append(f"The backing is the built-in one. {error}")
    alone = Take(name, voice.mean(axis=0), duration_s)
    lines, remarks = find_lines(melody, alone, lyrics, partial(tell, "Placing the words"))
    if whole:
        tell("Finding the key and the beat", 0)
        mono = mix.mean(axis=0)
        music = hear_key_and_beat(mono, mono - alone.samples, lead.midi[lead.midi > 0])
    notes = tuple(
        ChartNote(
            start_s=round(note.start_s, 3),
            end_s=round(note.end_s, 3),
            midi=round(note.midi, 2),
            bent=round(note.bent, 2),
            sure=note.sure,
        )
        for note in melody.notes
    )
    chart = SongChart(
        name=name, duration_s=duration_s, notes=notes, lines=tuple(lines), music=music
    )
    return Released(chart, mix, voice, lead.midi, (*warnings, *remarks))

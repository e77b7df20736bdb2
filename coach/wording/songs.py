"""What was found in a released song, in a sentence or two."""

from coach.notation import counted
from coach.reference.song_chart import SongChart

_OFF_PITCH_CENTS = 15  # heuristic: from here a piano or a tuner would sound wrong beside it


def song_summary(chart: SongChart) -> str:
    said = [f"Found {counted(len(chart.notes), 'note')} in {counted(len(chart.lines), 'line')}."]
    if doubted := sum(not note.sure for note in chart.notes):
        said.append(
            f"The {counted(doubted, 'note')} found with doubt will never count against you."
        )
    if music := chart.music:
        tempo = f", at about {music.tempo_bpm:.0f} beats a minute" if music.tempo_bpm else ""
        said.append(f"It is most likely in {music.key}{tempo}.")
        if abs(music.tuning_cents) >= _OFF_PITCH_CENTS:
            way = "above" if music.tuning_cents > 0 else "below"
            said.append(f"The band is tuned {abs(music.tuning_cents):.0f} cents {way} a piano.")
    return " ".join(said)

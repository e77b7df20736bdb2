"""What any review should say about the recording itself, and about health."""

from collections.abc import Iterable, Sequence
from itertools import groupby

from coach.audio.take import LIFTED
from coach.listening.analysis import Analysis
from coach.listening.backing import Backing, Placing
from coach.listening.check import Hazard
from coach.listening.scene import Source
from coach.notation import clock, counted
from coach.reference.performance import Performance
from coach.schema import Excluded

_ENOUGH_S = 10.0  # heuristic: of singing, for five cards
_MIN_EXCLUDED_S = 0.8  # heuristic: a cough or a loud breath needs no mention

# The limits are those of the NIDCD's fact sheet on hoarseness.
HEALTH_CAUTIONS = (
    "This is practice feedback, not medical advice. A good result does not show that a voice is "
    "healthy.",
    "Practise briefly, at an easy pitch and volume. Stop at pain, tightness, dizziness or new "
    "hoarseness, and rest while you are hoarse or ill. If an exercise feels worse, drop it and "
    "ask a teacher.",
    "See a doctor if hoarseness lasts three weeks. Go at once for a sudden change of voice, "
    "coughed blood, a lump in the neck, pain on speaking, or trouble breathing or swallowing.",
    "The coach is made for adults. Children's and changing voices need a teacher.",
)
_LEVEL_CLAIMS = "tone, consonants, breath noise and loudness"
# What is wrong, what it puts in doubt, and what to do.
_HAZARDS = {
    Hazard.CLIPPING: (
        "The recording clips (it is overloaded) {where}.",
        _LEVEL_CLAIMS,
        "Lower the input level, or step back from the microphone.",
    ),
    Hazard.BACKING: (
        "An accompaniment plays behind the voice {where}, which makes pitch less certain.",
        _LEVEL_CLAIMS,
        "For a full review, play the backing through headphones.",
    ),
    Hazard.CROWD: (
        "There is crowd or background noise behind the voice {where}.",
        _LEVEL_CLAIMS,
        "For a full review, record somewhere quieter or closer to the microphone.",
    ),
    Hazard.NO_TREBLE: (
        "The recording has almost no treble, as on a phone line or a Bluetooth headset.",
        "consonants and the joins between notes",
        "Record with the phone's or computer's own microphone, at a higher quality if you can.",
    ),
    Hazard.SUPPRESSION: (
        "Long notes drop in level {where}, each at the same moment after its start. That sounds "
        "like the noise suppression of a phone or a call, which takes a steady note for noise.",
        _LEVEL_CLAIMS,
        "Turn off noise suppression or voice isolation, or use a plain recorder app.",
    ),
    Hazard.DUET: (
        "Two voices seem to sing at once {where}, and they cannot be told apart.",
        "pitch, timing, tone and words",
        "Record one singer at a time.",
    ),
}
_HEARD = {"speech": "talk", "instrument": "instruments", "noise": "noise"}


def excluded(analysis: Analysis) -> list[Excluded]:
    """The stretches that were not coached. A short word counts where it is part of longer talk."""
    runs = (list(run) for _, run in groupby(analysis.stretches, lambda each: each.source))
    return [
        Excluded.model_validate(
            {
                "start_s": round(max(analysis.frames.time_s(stretch.first), analysis.start_s), 3),
                "end_s": round(min(analysis.frames.time_s(stretch.stop), analysis.end_s), 3),
                "heard": stretch.source.name.lower(),
            }
        )
        for run in runs
        for stretch in run
        if stretch.source != Source.SINGING
        and sum(each.duration_s for each in (run if stretch.source == Source.SPEECH else [stretch]))
        >= _MIN_EXCLUDED_S
    ]


def talk_in(left_out: Iterable[Excluded]) -> list[Excluded]:
    """What is silenced before a take goes to a model or into a file to pass on."""
    return [stretch for stretch in left_out if stretch.heard == "speech"]


def _about(left_out: Sequence[Excluded]) -> tuple[str, str, str]:
    kinds = " and ".join(dict.fromkeys(_HEARD[stretch.heard] for stretch in left_out))
    total_s = max(sum(stretch.end_s - stretch.start_s for stretch in left_out), 1)
    return f"{total_s:.0f} s", kinds, f"first at {clock(left_out[0].start_s)}"


def amount_of(left_out: Sequence[Excluded]) -> str:
    """For example "12 s of talk, first at 0:14"."""
    return "{} of {}, {}".format(*_about(left_out))


def _choices(backing: Backing) -> list[str]:
    """What was decided about the music on the singer's behalf."""
    said = [backing.choice] * (backing.choice not in ("", LIFTED))
    if backing.guide_sounded:
        singer = "song's own singer" if backing.choice == LIFTED else "guide singer"
        said.append(f"The {singer} can be heard in the take, and was taken out with the music.")
    if not backing.semitones:
        return said
    amount = counted(abs(backing.semitones), "semitone")
    way = "above" if backing.semitones > 0 else "below"
    if backing.placing == Placing.HEARD:
        return [
            *said,
            f"The music in the take sounds {amount} {way} the backing's file, so you were judged "
            "against that key. It could only be turned down, not taken out. To have it taken out, "
            "change the key in this app instead.",
        ]
    return [
        *said,
        f"You seem to sing {amount} {way} the backing's file. The music cannot be heard in the "
        "take, so whether you were in its key could not be judged: your player was taken to "
        "have changed the key. If it did not, you sang in another key than the music.",
    ]


def removal_warnings(backing: Backing | None) -> list[str]:
    """For a use that only takes the backing out."""
    if backing and backing.placing == Placing.SILENT:
        return ["The backing is silent, so it was not used. Check that it is the right file."]
    warnings = _choices(backing) if backing else []
    if backing and backing.short:
        warnings.append(
            f"The backing lasts only {clock(backing.duration_s)}, much shorter than the take, so "
            "the rest was heard without it. Check that it is the whole song."
        )
    if backing and backing.placing != Placing.HEARD:
        warnings.append(
            "The backing cannot be heard in the take, so nothing was taken out. Unless you wore "
            "headphones, it may be another song, or another version of it."
        )
    return warnings


def backing_warnings(heard: Analysis) -> list[str]:
    if not (backing := heard.backing) or backing.placing in (Placing.HEARD, Placing.SILENT):
        return removal_warnings(backing)
    *warnings, _ = removal_warnings(backing)
    if backing.placing == Placing.NOT_FOUND:
        return [
            *warnings,
            "The backing cannot be heard in the take, and the singing does not clearly follow it: "
            "it may be another song, or your notes may be far from it. The take was reviewed "
            "without it.",
        ]
    if Hazard.BACKING in heard.hazards:
        warnings.append(
            "What sounds behind the voice does not match the backing's file, so nothing was taken "
            "out. Your singing seems to follow the file, and was judged against it. Check that it "
            "is the version that you sang to."
        )
    if backing.placing == Placing.BY_SINGING:
        warnings.append(
            "Going by how the singing fits it, the take and the backing do not start together, so "
            "your timing against its beat was not judged. With headphones, start both at the same "
            "moment, or record in the app."
        )
    return warnings


def recording_warnings(
    analysis: Performance, *, withheld: bool = True, silenced: Sequence[Excluded] = ()
) -> list[str]:
    """A language model judges all that is not `silenced`, so nothing is `withheld` by it."""
    warnings = [*backing_warnings(analysis), *analysis.remarks]
    for hazard, touched in analysis.hazards.items():
        first_s = analysis.frames.time_s(analysis.phrases[int(touched.argmax())].first)
        some = f"in {touched.sum()} of {len(touched)} phrases, first at {clock(first_s)}"
        trouble, doubtful, remedy = _HAZARDS[hazard]
        there = "" if touched.all() else " there"
        result = (
            f"{doubtful.capitalize()} were not judged{there}."
            if withheld
            else f"Doubt any claim about {doubtful}{there}."
        )
        warnings.append(
            f"{trouble.format(where='throughout' if touched.all() else some)} {result} {remedy}"
        )
    if silenced:
        warnings.append(f"About {amount_of(silenced)}, was silenced before the model heard it.")
    if left_out := [stretch for stretch in excluded(analysis) if stretch not in silenced]:
        length, kinds, first = _about(left_out)
        most = sum(each.end_s - each.start_s for each in left_out) > analysis.sung_s
        warnings.append(
            f"About {length}, {first}, was left out: the coach could not tell it from {kinds}."
            + " If you sang there, record your voice alone and close to the microphone." * most
            if withheld
            else f"The take also holds about {amount_of(left_out)}. Choose a span to keep that "
            "from the model."
        )
    return warnings


def open_slots(analysis: Analysis, count: int) -> list[str]:
    if not analysis.without().phrases:
        return []  # the warning on two voices says why
    said = "There was little to measure, so there is less advice than usual."
    if short := analysis.sung_s < _ENOUGH_S:
        amount = counted(round(analysis.sung_s), "second")
        said += f" Only about {amount} of singing could be made out."
    if short and analysis.end_s - analysis.start_s < 2 * _ENOUGH_S:
        more = f"Sing for at least {_ENOUGH_S:g} seconds, with words and some long notes."
    elif analysis.hazards:
        more = "A recording of the voice alone, with no noise or clipping, allows more checks."
    else:
        more = "A song with words, a leap and long last notes allows more checks."
    return [f"{said} {more}"] * bool(count)

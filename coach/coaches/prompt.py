"""What we ask a language model. These are our prompts, not the benchmark's."""

from coach.coaches import refusals
from coach.coaches.catalogue import ModelSpec
from coach.issues import CATEGORY_OF
from coach.issues.finding import Finding
from coach.taxonomy import Category

_TASK = """\
You are a voice teacher. The attached recording is {duration_s:.1f} seconds of a student singing.
Judge only what you hear in it. Describe the sound, not what the body does, and make no medical
claim. Exercises must be gentle: no belting, rasp or force. If you cannot hear or judge the
singing, reply with {refusal} and the reason, and nothing else."""

_JSON = """\
Reply with one JSON object and no other text. Its keys:
- "diagnoses": five different problems, worst first. Each has "id" ("d1" to "d5"), "category",
  "issue", "severity", "text" (what you heard, in one or two sentences) and "regions" (a list of
  objects with "start_s" and "end_s", in seconds from the start of this recording; empty if you
  cannot place it). "severity" is "major", "minor", or "polish" for something that is fine but
  worth refining. Give fewer than five rather than invent one.
- "corrections": one for each diagnosis, with "diagnosis_id" and "text": an exercise that says
  what to do, for how long, and how to tell that it worked.
- "strengths": a list of one object with "category" and "text".
- "top3": the three categories that most need work, worst first.
- "score": the overall quality, a number from 0 to 5.

The categories, each with its issues. Use null for "issue" where none fits.
{vocabulary}"""

_PROSE = """\
Name the five main problems, worst first, one to a numbered line. For each, say whether it is major
or minor, what you heard and when (as m:ss-m:ss), and then an exercise in a sentence that begins
with "Try". Think of pitch, rhythm, diction, breath, tone, technique and expression.
End with a line that begins "Strength:" and a line that begins "Score:", out of 5."""


def build_prompt(
    spec: ModelSpec, duration_s: float, start_s: float, findings: list[Finding]
) -> str:
    """`findings` are measurements to pass on; `start_s` is where the clip starts on their clock."""
    vocabulary = "\n".join(
        f"{category}: {', '.join(i for i, home in CATEGORY_OF.items() if home == category)}"
        for category in Category
    )
    parts = [
        _TASK.format(duration_s=duration_s, refusal=refusals.TOKEN),
        _JSON.format(vocabulary=vocabulary) if spec.protocol == "main" else _PROSE,
    ]
    if findings:
        lines = [
            f"- {f.issue}: {f.evidence[0].name} {f.evidence[0].value:g} {f.evidence[0].unit} "
            f"({'within the normal range' if f.severity == 'polish' else f.severity}), at "
            f"{f.regions[0].start_s - start_s:.1f} to {f.regions[0].end_s - start_s:.1f} s"
            for f in findings
        ]
        parts.append("Signal analysis of this recording measured, at worst:\n" + "\n".join(lines))
    return "\n\n".join(parts)

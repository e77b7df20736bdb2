"""A review from a language model: its own claims, checked for form and never added to."""

import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial

import soxr

from coach.audio.silencing import silenced
from coach.audio.take import RATE_HZ, Samples, Take, export_gain
from coach.coaches.backend import CANCELLED, Reply
from coach.coaches.catalogue import Abilities, ModelSpec
from coach.coaches.connection import connect
from coach.coaches.draft import Draft, encodable
from coach.coaches.merge import merge
from coach.coaches.prompt import build_prompt
from coach.coaches.replies import read_reply
from coach.coaches.windows import MAX_WINDOWS, Plan, cost_usd, plan_windows
from coach.errors import CoachError, ModelError, NoSingingError, UnreachedError
from coach.issues.choice import find_faults
from coach.issues.finding import Finding, measure_faults
from coach.listening.analysis import Analysis
from coach.notation import counted, span_label
from coach.provenance import versions
from coach.reference.performance import Performance, listen
from coach.reference.song import Song
from coach.schema import Region, Review, Usage
from coach.wording.second_opinion import check_diagnoses
from coach.wording.warnings import recording_warnings


@dataclass(frozen=True)
class Prepared:
    """All that the calls need, so that the whole take need not be kept while they wait."""

    plan: Plan
    clips: list[tuple[Samples, str]]  # with the prompt for each
    ours: list[Finding]  # in the part that is heard
    blank: Review


@dataclass
class LanguageCoach:
    spec: ModelSpec
    key: str | None = field(default=None, repr=False)
    windows: int = 1
    with_measurements: bool = False
    cancel: threading.Event = field(default_factory=threading.Event)
    keep_talk: bool = False

    def __post_init__(self) -> None:
        if not 1 <= self.windows <= MAX_WINDOWS:
            raise CoachError(f"The number of windows runs from 1 to {MAX_WINDOWS}.")
        self.spec, self._backend = connect(self.spec, self.key)

    @property
    def abilities(self) -> Abilities:
        return self.spec.abilities

    def notice(self, analysis: Analysis) -> str:
        return plan_windows(self.spec, analysis, self.windows, self.keep_talk).notice()

    def prepare(self, take: Take, analysis: Performance) -> Callable[[], Review]:
        plan = plan_windows(self.spec, analysis, self.windows, self.keep_talk)
        about_sound = recording_warnings(analysis, withheld=False, silenced=plan.silenced)
        warnings = [*take.warnings, *about_sound]
        first_s, last_s = plan.windows[0].start_s, plan.windows[-1].end_s
        heard: Performance | None = analysis
        if len(plan.windows) < plan.available:
            warnings.append(
                f"The model heard only {span_label(first_s, last_s)}: it takes "
                f"{self.spec.max_audio_s:g} seconds at a time. The rest would take "
                f"{counted(plan.available - len(plan.windows), 'more window')}."
            )
            heard = _measured(take.span(first_s, last_s), analysis.song)
        clips = []
        for window in plan.windows:
            clip = take.span(window.start_s, window.end_s)
            samples = soxr.resample(
                silenced(clip, plan.silenced).samples, RATE_HZ, self.spec.rate_hz
            )
            own = None
            if self.with_measurements:
                own = heard if len(plan.windows) == 1 else _measured(clip, analysis.song)
            findings = find_faults(own) if own else []
            prompt = build_prompt(self.spec, clip.end_s - clip.start_s, clip.start_s, findings)
            clips.append((samples * export_gain(samples), prompt))
        blank = Review(
            model=self.spec.id,
            take=take.info(),
            diagnoses=[],
            corrections=[],
            strengths=[],
            top3=[],
            score=None,
            warnings=warnings,
            excluded=list(plan.silenced),
            given_measurements=self.with_measurements,
            versions=versions() | {"language_model": self.spec.model},
            melody=analysis.grade,
            words=list(analysis.words_sung),
        )
        ours = measure_faults(heard) if heard else []
        return partial(self._ask, Prepared(plan, clips, ours, blank))

    def _ask(self, prepared: Prepared) -> Review:
        began_s, warnings = time.monotonic(), list(prepared.blank.warnings)
        replies: list[Reply] = []
        raw: list[str] = []
        drafts: list[tuple[Region, Draft]] = []
        for window, (samples, prompt) in zip(prepared.plan.windows, prepared.clips, strict=True):
            try:
                if self.cancel.is_set():
                    raise UnreachedError(CANCELLED)
                replies.append(self._backend.ask(samples, prompt, self.cancel))
                raw.append(encodable(replies[-1].text))
                if not replies[-1].complete:
                    raise ModelError(
                        "The model's reply was cut off before its end. If it ran out of room, "
                        "raise max_output_tokens for this model."
                    )
                drafts.append((window, read_reply(raw[-1])))
            except ModelError as error:
                raw += map(encodable, error.raw_replies)
                if not drafts:
                    raise type(error)(encodable(str(error)), tuple(raw)) from None
                # The windows already paid for are kept.
                warnings.append(
                    f"From {span_label(window.start_s, window.end_s)} on there is no review. "
                    f"{error}"
                )
                break

        fields = merge(drafts, warnings)
        if not self.with_measurements:
            fields["diagnoses"] = check_diagnoses(fields["diagnoses"], prepared.ours)
        usage = self._usage(replies, prepared.plan, time.monotonic() - began_s)
        extra = {"raw_replies": raw, "usage": usage, "warnings": list(dict.fromkeys(warnings))}
        return Review.model_validate(dict(prepared.blank) | fields | extra)

    def _usage(self, replies: list[Reply], plan: Plan, elapsed_s: float) -> Usage:
        if any(r.input_tokens is None or r.output_tokens is None for r in replies):
            return Usage(elapsed_s=round(elapsed_s, 2), cost_usd=plan.cost_usd)
        n_input = sum(reply.input_tokens or 0 for reply in replies)
        n_output = sum(reply.output_tokens or 0 for reply in replies)
        n_audio = sum(reply.audio_tokens or 0 for reply in replies)
        audio = min(n_audio or plan.heard_s * self.spec.audio_tokens_per_s, n_input)
        return Usage(
            elapsed_s=round(elapsed_s, 2),
            input_tokens=n_input,
            output_tokens=n_output,
            cost_usd=cost_usd(self.spec, audio, n_input - audio, n_output),
        )


def _measured(take: Take, song: Song) -> Performance | None:
    """None where this part alone is too little to measure. Whisper is too slow to run again."""
    try:
        return listen(take, replace(song, lyrics=""))
    except NoSingingError:
        return None

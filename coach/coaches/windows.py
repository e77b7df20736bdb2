"""The part of a take that a language model will hear, and what hearing it will cost."""

import math
from dataclasses import dataclass

from coach.coaches.catalogue import ModelSpec
from coach.listening.analysis import Analysis
from coach.schema import Excluded, Region, Usage
from coach.wording.warnings import amount_of, excluded, talk_in

MAX_WINDOWS = 20
_LEAD_S = 0.5
_MIN_WINDOW_S = 2.0
_PROMPT_TOKENS = 600  # about the length of our prompt
_REPLY_TOKENS = 1200  # heuristic, for the estimate before a call


@dataclass(frozen=True)
class Plan:
    """`windows` are what will be sent, one call each; `available` is how many the singing fills."""

    spec: ModelSpec
    windows: tuple[Region, ...]
    available: int
    silenced: tuple[Excluded, ...] = ()  # the take's talk

    @property
    def heard_s(self) -> float:
        return sum(window.end_s - window.start_s for window in self.windows)

    @property
    def cost_usd(self) -> float | None:
        calls = len(self.windows)
        audio_tokens = self.heard_s * self.spec.audio_tokens_per_s
        return cost_usd(self.spec, audio_tokens, calls * _PROMPT_TOKENS, calls * _REPLY_TOKENS)

    def notice(self) -> str:
        """Said before anything is sent or downloaded."""
        spec = self.spec
        what = f"{self.heard_s:.0f} seconds of audio" + (
            f", in {len(self.windows)} calls," if len(self.windows) > 1 else ""
        )
        if spec.leaves_machine:
            text = (
                f"{what} will leave this machine for {spec.provider} ({spec.host}). {spec.privacy}"
            )
        elif spec.abilities.served:
            text = f"{what} will go to the server at {spec.base_url}, on this machine."
        else:
            text = f"{what} will be heard on this machine. {footprint(spec)}"
        if self.silenced:
            text = f"{text.strip()} About {amount_of(self.silenced)}, is silenced beforehand."
        if spec.hosted:
            text = f"{text.strip()} Estimated cost: {dollars(self.cost_usd)}."
        return f"{spec.name}: {text.strip()}"


def footprint(spec: ModelSpec) -> str:
    if spec.download_gb is None or spec.memory_gb is None:
        return (
            "Its size is not in the catalogue; it needs about as much memory as its weights fill."
        )
    return (
        f"It is a download of about {spec.download_gb:g} GB, once, and needs about "
        f"{spec.memory_gb:g} GB of memory."
    )


def dollars(cost: float | None) -> str:
    return "unknown" if cost is None else "under $0.001" if 0 < cost < 0.001 else f"${cost:.3f}"


def spent(usage: Usage) -> str:
    parts = [f"{usage.elapsed_s:.1f} s"]
    if usage.input_tokens is not None and usage.output_tokens is not None:
        parts.append(f"{usage.input_tokens:,} tokens in, {usage.output_tokens:,} out")
    parts.append("free" if usage.cost_usd == 0 else f"estimated cost {dollars(usage.cost_usd)}")
    return " · ".join(parts)


def cost_usd(spec: ModelSpec, audio: float, text: float, output: float) -> float | None:
    """From counts of tokens."""
    prices = spec.usd_per_million
    if prices is None or not spec.hosted:
        return 0.0 if spec.runs_here else None
    return (audio * prices.audio + text * prices.text + output * prices.output) / 1e6


def plan_windows(
    spec: ModelSpec, analysis: Analysis, count: int = 1, keep_talk: bool = False
) -> Plan:
    """A take that is too long is heard from its first sung phrase on."""
    start_s, end_s = analysis.start_s, analysis.end_s
    if end_s - start_s > spec.max_audio_s:
        start_s = max(start_s, analysis.frames.time_s(analysis.phrases[0].first) - _LEAD_S)
        end_s = min(end_s, analysis.frames.time_s(analysis.phrases[-1].stop) + _LEAD_S)
    available = max(math.ceil((end_s - start_s - _MIN_WINDOW_S) / spec.max_audio_s), 1)
    starts_s = [start_s + n * spec.max_audio_s for n in range(min(count, available, MAX_WINDOWS))]
    windows = tuple(
        Region(start_s=round(at_s, 3), end_s=round(min(at_s + spec.max_audio_s, end_s), 3))
        for at_s in starts_s
    )
    return Plan(spec, windows, available, () if keep_talk else tuple(talk_in(excluded(analysis))))

"""The order in which a score's bars are sung: repeats, endings, D.C., D.S. and codas."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from coach.errors import CoachError
from coach.notation import number
from coach.reference.melody import Way
from coach.reference.musicxml.signs import MAX_BARS, Bar

_MAX_ASKED = 8  # heuristic: repeats that a take is asked about one by one
_ALL = "all repeats"
_AGAIN = "repeats after a jump"
_JUMPS = "jumps"


def too_long(name: str) -> CoachError:
    return CoachError(
        f"{name} is too long to sing, with its repeats written out: the limit is {MAX_BARS:,} "
        "bars. Export one song's voice part, with fewer repeats."
    )


@dataclass
class _Ending:
    first: int
    last: int
    numbers: frozenset[int]


@dataclass(eq=False)
class _Repeat:
    first: int
    last: int
    times: int  # 1 for endings that a jump chooses between
    endings: list[_Ending] = field(default_factory=list)

    @property
    def about(self) -> str:
        return f"repeat {self.last}"


def _endings(bars: list[Bar], first: int) -> list[_Ending]:
    """The run of endings from this bar. A bracket is often drawn shorter than its ending."""
    found: list[_Ending] = []
    while first < len(bars) and (numbers := bars[first].ending) is not None:
        if found and min(numbers, default=0) == 1:
            break  # the next repeat's
        stop = first + 1
        while stop < len(bars) and not (
            bars[stop - 1].closes or bars[stop].opens or bars[stop].ending is not None
        ):
            stop += 1
        numbers = numbers or frozenset({len(found) + 1})
        following = bars[stop].ending if stop < len(bars) else None
        leads_on = following is not None and min(following, default=0) != 1
        if not leads_on and (found or not bars[stop - 1].closes):
            stop = next((n + 1 for n in range(first, stop) if bars[n].ending_stops), first + 1)
        found.append(_Ending(first, stop - 1, numbers))
        first = stop
    return found


def _repeats(bars: list[Bar]) -> list[_Repeat]:
    """A repeat with no opening sign goes back to the end of the one before."""
    found: list[_Repeat] = []
    opened, at = [], 0
    while at < len(bars):
        if bars[at].opens:
            opened.append(at)
        endings = _endings(bars, at)
        last = endings[-1].last if endings else at
        closing = [bar for bar in bars[at : last + 1] if bar.closes]
        if closing:
            first = opened.pop() if opened else found[-1].last + 1 if found else 0
            numbered = max((max(each.numbers) for each in endings), default=0)
            # A lone first ending leaves the last time to whatever follows it.
            numbered += bool(endings) and len(endings) == 1
            times = max(numbered, *(bar.times or 2 for bar in closing))
            found.append(_Repeat(first, last, times, endings))
        elif len(endings) > 1 and any(bar.jumps for bar in bars):
            found.append(_Repeat(at, last, 1, endings))
        opened += [n for n in range(at + 1, last + 1) if bars[n].opens]
        at = last + 1
    return found


class Form:
    def __init__(self, name: str, bars: list[Bar]) -> None:
        if len(bars) > MAX_BARS:
            raise too_long(name)
        self.name, self.bars, self._repeats = name, bars, _repeats(bars)
        self._opening = {each.first: each for each in self._repeats}
        self._ending = {e.first: (each, e) for each in self._repeats for e in each.endings}
        self._closing = {
            bar: each
            for each in self._repeats
            for bar in [e.last for e in each.endings] or [each.last]
            if bars[bar].closes
        }
        self.in_ending = {n for _, e in self._ending.values() for n in range(e.first, e.last + 1)}

    def order(self, how: Mapping[str, int]) -> list[int]:
        """After a D.C. or D.S., repeats are not taken again, and the last ending is sung."""
        bars, order, at = self.bars, list[int](), 0
        laps, used, jump, looped = dict[_Repeat, int](), set[int](), None, False

        def times(repeat: _Repeat) -> int:
            if jump is not None and not how.get(_AGAIN):
                return 1
            return how.get(repeat.about, how.get(_ALL, repeat.times))

        for _ in range(4 * MAX_BARS):  # skipped endings are steps too
            if at >= len(bars) or len(order) > MAX_BARS:
                break
            if at in self._opening and not looped:
                laps[self._opening[at]] = 1
            bar, looped = bars[at], False
            if at in self._ending:
                owner, ending = self._ending[at]
                if ending is not self._due(owner, laps.get(owner, 1), times(owner), jump):
                    at = ending.last + 1
                    continue
            order.append(at)
            repeat, fresh = self._closing.get(at), at not in used
            if repeat and laps.get(repeat, 1) < times(repeat):
                laps[repeat] = laps.get(repeat, 1) + 1
                at, looped = repeat.first, True
            elif bar.jumps and fresh and how.get(_JUMPS, 1):
                used.add(at)
                laps.clear()
                at, jump = self._segno(at), at
            elif jump is not None and bar.fine and not self._jump_awaits(jump, used):
                return order
            elif jump is not None and bar.to_coda is not None and fresh and not bars[jump].al_fine:
                used.add(at)
                at, jump = self._coda(bar.to_coda, jump), None
            else:
                at += 1
        if at < len(bars):
            raise too_long(self.name)
        return order

    def _due(self, repeat: _Repeat, lap: int, times: int, jump: int | None) -> _Ending | None:
        endings = repeat.endings
        if repeat.times == 1:
            return endings[0 if jump is None else -1]
        if lap < times:
            closed = [each for each in endings if self.bars[each.last].closes] or endings
            return next((each for each in closed if lap in each.numbers), closed[-1])
        for each in endings if jump is not None else ():
            if any(b.fine or b.to_coda is not None for b in self.bars[each.first : each.last + 1]):
                return each
        return endings[-1] if len(endings) > 1 else None

    def _jump_awaits(self, jump: int, used: set[int]) -> bool:
        """A Fine belongs to the jump that asks for it, if a later one does."""
        later = (n for n in range(jump, len(self.bars)) if n not in used)
        return not self.bars[jump].al_fine and any(self.bars[n].al_fine for n in later)

    def _segno(self, jump: int) -> int:
        name = self.bars[jump].dal_segno
        signs = [n for n in range(jump, -1, -1) if self.bars[n].segno is not None]
        named = [n for n in signs if self.bars[n].segno == name]
        return 0 if name is None else (named or signs or [0])[0]

    def _coda(self, name: str, jump: int) -> int:
        signs = [n for n in range(jump + 1, len(self.bars)) if self.bars[n].coda is not None]
        return ([n for n in signs if self.bars[n].coda == name] or signs or [jump + 1])[0]

    def ways(self, verses: Mapping[int, int]) -> list[Way]:
        """`verses` says how many lines of words each bar has."""
        real = [each for each in self._repeats if each.times > 1]
        ways = [Way(_ALL, 1, "You leave out the repeats.")] * (len(real) > 1)
        if any(bar.jumps for bar in self.bars):
            ways.append(Way(_JUMPS, 0, "You sing on past the D.C. or D.S., without going back."))
            ways += [Way(_AGAIN, 1, "You take the repeats again after going back.")] * bool(real)
        for each in real[:_MAX_ASKED]:
            first, last = (self.bars[n].number or str(n + 1) for n in (each.first, each.last))
            where = f"bar {first}" if first == last else f"bars {first} to {last}"
            written = max(verses.get(n, 0) for n in range(each.first, each.last + 1))
            for times in sorted({1, 2, each.times, max(written, 1)}):
                count = {1: "once, without the repeat", 2: "twice"}.get(times)
                remark = f"You sing {where} {count or f'{number(times)} times'}."
                ways.append(Way(each.about, times, remark))
        return ways

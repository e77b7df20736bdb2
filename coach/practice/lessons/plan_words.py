"""A practice plan as sentences."""

from datetime import date

from coach.issues import ISSUES
from coach.notation import counted, number
from coach.practice.lessons.practice_plan import GOOD_TAKES, Plan, Stretch


def _title(issue: str, is_fault: bool = True) -> str:
    return ISSUES[issue].heading if is_fault else ISSUES[issue].polish_heading


def headline(plan: Plan) -> str:
    return f"Ten minutes on: {_title(plan.issue, plan.is_fault).lower()}."


def gist(plan: Plan) -> str:
    return f"{plan.gist[0].upper()}{plan.gist[1:]}." if plan.is_fault and plan.gist else ""


def moved_on(plan: Plan) -> str:
    """Empty unless the latest take ended the work on a habit."""
    if not plan.improved or plan.improved == plan.issue:
        return ""
    return (
        f"{_title(plan.improved)}: less of a problem in {number(GOOD_TAKES)} takes in a row, so "
        "the plan has moved on."
    )


def reason(plan: Plan) -> str:
    if not plan.is_fault:
        return "The coach finds no habit to mend just now, so this is a next step."
    if plan.good_takes:
        return "Your last take was better at this. One more like it, and the plan moves on."
    takes = "your last take"
    if plan.recent > 1:
        some = "each" if plan.seen_in == plan.recent else number(plan.seen_in)
        takes = f"{some} of your last {counted(plan.recent, 'take')}"
    return (
        f"The coach heard this in {takes}. The plan moves on when {number(GOOD_TAKES)} takes in a "
        "row are better."
    )


def advice(plan: Plan) -> list[str]:
    stuck = "Two weeks have not changed this. Show a teacher, who can see what an app cannot."
    tired = "You have sung three days or more in a row. A night off would do no harm."
    return [stuck] * plan.is_stuck + [tired] * plan.needs_rest


def days_ahead(plan: Plan, today: date) -> list[str]:
    def named(day: date) -> str:
        return "Today" if day == today else f"{day:%a} {day.day} {day:%b}"

    def line(stretch: Stretch) -> str:
        days = " to ".join(dict.fromkeys(map(named, (stretch.first, stretch.last))))
        if stretch.issue is None:
            return f"{days}: rest"
        if stretch.issue == plan.issue:
            return f"{days}: {_title(plan.issue, plan.is_fault).lower()}"
        return f"{days}: {_title(stretch.issue).lower()}, if you have moved on"

    return [line(each) for each in plan.ahead(today)]

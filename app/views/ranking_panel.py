"""Several takes of one song, put in order."""

from collections.abc import Callable

import streamlit as st

from app.studio import WHOLE, Visit
from app.tasks import Task
from app.views import access, asking, intake, picker, song_panel, take_panel
from app.views.state import studio, visitor
from coach import CoachError
from coach.audio.take import Take
from coach.coaches.catalogue import ModelSpec
from coach.practice import ranking
from coach.practice.ranking import MAX_ASKED_TAKES, MIN_TAKES, Contender, Placed
from coach.reference.song import Song


def show() -> None:
    st.caption(
        f"Add up to {MAX_ASKED_TAKES} takes of one song, one after another, and see which is best."
    )
    intake.show(_add)
    take_panel.show_message()
    me, spec = visitor(), picker.choose_one()
    visits = {key: visit for key in me.takes if (visit := studio().visit(key))}
    me.takes, usable = list(visits), {}
    with st.container():
        for key, visit in visits.items():
            if take_panel.checked(visit, WHOLE).outcome:
                usable[key] = visit
            else:
                st.button("Remove it", key, on_click=_remove, args=(key,))
    with st.container():
        placed = _placed(spec, usable) if len(usable) >= MIN_TAKES else None
        if len(usable) < MIN_TAKES:
            st.info("Add another take." if usable else "Add the first take.")
    rows: list[tuple[str, Placed | None]] = [(key, None) for key in usable]
    if placed:
        rows = [
            *sorted(
                zip(usable, placed, strict=True), key=lambda row: (row[1].rank, row[1].take.name)
            )
        ]
    with st.container(key="ranking"):
        for key, result in rows:
            _row(key, usable[key], result)


def _add(load: Callable[[], Take], size_bytes: int = 0, _: str | None = None) -> None:
    me = visitor()
    try:
        if len(me.takes) >= MAX_ASKED_TAKES:
            raise CoachError(f"There is room for {MAX_ASKED_TAKES} takes. Remove one first.")
        me.takes.append(studio().admit(load, size_bytes))
    except CoachError as error:
        me.message = str(error)


def _remove(key: str) -> None:
    studio().forget(key)


def _placed(spec: ModelSpec, visits: dict[str, Visit]) -> list[Placed] | None:
    me, shared, built_in = visitor(), studio(), spec.backend == "acoustic"
    guide = Song(song_panel.guide().melody if built_in else None)
    name = (spec.model_dump_json(), guide, *visits)
    if guide.melody:
        st.text(f"Against {guide.melody.name}, as chosen on the Coach page.")

    def contender(visit: Visit) -> Contender:
        outcome = visit.jobs[WHOLE].outcome
        assert outcome
        analysis = outcome.analysis
        return shared.with_take(
            visit, WHOLE, lambda t: Contender.of(t, guide.apply(t, analysis), spec)
        )

    def start() -> None:
        if name in me.rankings and not me.rankings[name].error:
            return  # a double click must not pay twice
        try:
            key = None if built_in else access.spend(spec, len(visits) * (len(visits) - 1))
        except CoachError as error:
            me.message = str(error)
            return

        def work(task: Task[list[Placed]]) -> list[Placed]:
            contenders = [contender(visit) for visit in visits.values()]
            if built_in:
                return ranking.rank_by_measure(contenders)
            return ranking.rank_by_listening(contenders, spec, key, task.stop, task.advance)

        me.rankings[name] = Task[list[Placed]]().start(work, brief=built_in)

    if built_in and name not in me.rankings:
        start()
    task = me.rankings.get(name)
    if task and not task.future.done():
        asking.wait_for(task)
    if task and task.result:
        return task.result
    if task:
        st.text(task.error)
    if not built_in:
        st.text(ranking.notice(spec, [visit.duration_s for visit in visits.values()]))
    state = access.readiness(spec)
    st.button(
        "Rank these takes",
        type="primary",
        on_click=start,
        disabled=not (state.ready or state.downloads),
    )
    return None


def _row(key: str, visit: Visit, result: Placed | None) -> None:
    outcome = visit.jobs[WHOLE].outcome
    assert outcome
    with st.container(border=True):
        place, words, sound = st.columns([1, 8, 4], vertical_alignment="center")
        place.header(str(result.rank) if result else "?", anchor=False)
        words.text(outcome.review.take.name + (f" ({result.standing})" if result else ""))
        if result:
            words.text(
                "\n".join(
                    [
                        *(f"• {each}" for each in result.reasons),
                        *(f"Note: {each}" for each in result.warnings),
                    ]
                )
            )
        sound.audio(visit.flac, format="audio/flac")
        sound.button("Remove", key, on_click=_remove, args=(key,), type="tertiary")

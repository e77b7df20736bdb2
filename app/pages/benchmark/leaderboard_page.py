"""The Leaderboard page: the published table, and the user's own runs apart from it."""

import streamlit as st

from app.widgets.common import NO_TOOLBAR
from benchmark_bridge.leaderboard import (
    ASKED_FOR,
    CAVEATS,
    METRICS,
    RUNS_ON,
    TOP3,
    Row,
    percent,
    published,
)
from benchmark_bridge.runs import scoring
from visualizers.charts import GUESS, NOT_LISTENING, leaderboard_chart

_ALL = "All"


def for_a_room() -> None:
    """The chart alone, in large type, for a page that has said what it shows."""
    board = published()
    chart = leaderboard_chart(list(board.models.values()), TOP3)
    chart.update_layout(height=540, legend_y=0, font_size=20, legend_font_size=18, margin_t=56)
    chart.update_traces(constraintext="none", textfont_size=18, width=0.9)
    chart.update_xaxes(visible=False).update_yaxes(tickfont_size=20)
    st.plotly_chart(chart.update_annotations(font_size=20), config=NO_TOOLBAR)
    st.caption(f"{board.credit} What guessing would score is our own calculation.")


def show() -> None:
    board = published()
    with st.container(horizontal=True, vertical_alignment="bottom", key="one_screen"):
        st.title("Leaderboard", anchor=False)
        metric = st.selectbox(
            "What is scored", list(METRICS), format_func=lambda each: METRICS[each].title, width=330
        )
        runs_on = st.segmented_control(
            "Runs on", [_ALL, *RUNS_ON.values()], default=_ALL, required=True
        )
        asked_for = st.segmented_control(
            "Asked for", [_ALL, *ASKED_FOR.values()], default=_ALL, required=True
        )
    headline, figures = board.finding(metric)
    with st.container(key="finding", gap=None):
        st.header(headline, anchor=False)
        st.write(figures)
    rows = [
        row
        for row in board.models.values()
        if runs_on in (_ALL, RUNS_ON[row.access]) and asked_for in (_ALL, ASKED_FOR[row.protocol])
    ]
    if rows:
        chart = leaderboard_chart(rows, metric).update_layout(height=100 + 26 * len(rows))
        chart.update_traces(constraintext="none", textfont_size=14).update_annotations(font_size=16)
        st.plotly_chart(chart.update_yaxes(tickfont_size=16), config=NO_TOOLBAR)
        _table(rows, metric)
    else:
        st.info("No model on the leaderboard fits both filters.")
    meanings, caveats = st.columns(2, gap="large")
    meanings.subheader("What is measured", anchor=False)
    meanings.markdown(
        "\n".join(f"- **{m.title}**, of {m.out_of}. {m.meaning}" for m in METRICS.values())
    )
    caveats.subheader("Read with care", anchor=False)
    caveats.markdown("\n".join(f"- {text}" for text in CAVEATS))
    with caveats.expander("Notes on single models"):
        st.markdown("\n".join(f"- **{row.model}.** {row.note}" for row in rows if row.note))
    _own_runs()


def _table(rows: list[Row], sort_by: str) -> None:
    """Not a data frame, whose headings do not wrap."""
    board = published()
    ranked = sorted(
        [*rows, board.majority],
        key=lambda row: 1 if (value := row.metrics[sort_by]) is None else -value,
    )
    scores = {NOT_LISTENING if row is board.majority else row.model: row.metrics for row in ranked}
    scores[GUESS] = {name: metric.chance for name, metric in METRICS.items()}
    st.table(
        {
            metric.title: {who: percent(row[name]) for who, row in scores.items()}
            for name, metric in METRICS.items()
        }
    )
    st.caption(
        f"Showing {len(rows)} of {len(board.models)} models. Higher is better, and N/A was not "
        f"scored. “{NOT_LISTENING}” is the authors' one fixed answer for every singer. "
        f"{board.credit} The last row is our own calculation, and not theirs."
    )


def _own_runs() -> None:
    st.divider()
    st.subheader("Your own runs", anchor=False)
    st.caption(
        "Unverified, and kept apart from the published rows. Make one with `vocal-coach bench run "
        "--model ID`, then `vocal-coach bench score ID`."
    )
    for number, (name, result) in enumerate(scoring.kept_scores().items(), 1):
        with st.container(border=True, key=f"run_{number}"):
            st.text(f"{result.model} (folder {name})")
            st.dataframe(scoring.table(result.figures), hide_index=True, height="content")
            st.text("\n".join(result.notes))

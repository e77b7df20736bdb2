"""The Leaderboard page: the published table, and the user's own runs apart from it."""

import streamlit as st

from app.widgets.common import NO_TOOLBAR
from benchmark_bridge.leaderboard import CAVEATS, METRICS, TOP3, Row, published
from benchmark_bridge.runs import scoring
from visualizers.charts import leaderboard_chart

_OUR_CHANCE = "Chance (ours)"


def for_a_room() -> None:
    """The finding alone, in large type, for a page that has shown its headline."""
    board = published()
    with st.container(key="finding"):
        st.write(board.finding(TOP3)[1])
    chart = leaderboard_chart(list(board.models.values()), TOP3)
    chart.update_layout(
        height=540,
        legend_y=0,
        font_size=20,
        legend_font_size=18,
        margin_t=34,
    )
    chart.update_traces(constraintext="none", textfont_size=18, width=0.9)
    chart.for_each_trace(lambda bars: bars.update(name=f"{bars.name} weights"))
    chart.update_xaxes(visible=False).update_yaxes(tickfont_size=20)
    st.plotly_chart(chart.update_annotations(font_size=20), config=NO_TOOLBAR)
    st.caption(board.credit)


def show() -> None:
    board = published()
    with st.container(horizontal=True, vertical_alignment="bottom", key="one_screen"):
        st.title("Leaderboard", anchor=False)
        metric = st.selectbox(
            "Sort by", list(METRICS), format_func=lambda each: METRICS[each].title, width=280
        )
        access = st.segmented_control(
            "Weights", ["All", "Open", "Closed"], default="All", required=True
        )
        protocol = st.segmented_control(
            "Prompts", ["All", "Main", "Simple"], default="All", required=True
        )
    headline, figures = board.finding(metric)
    with st.container(key="finding", gap=None):
        st.header(headline, anchor=False)
        st.write(figures)
    rows = [
        row
        for row in board.models.values()
        if access in ("All", row.access.title()) and protocol in ("All", row.protocol.title())
    ]
    if rows:
        chart = leaderboard_chart(rows, metric).update_layout(height=80 + 26 * len(rows))
        chart.update_traces(constraintext="none", textfont_size=14).update_annotations(font_size=16)
        st.plotly_chart(chart.update_yaxes(tickfont_size=16), config=NO_TOOLBAR)
        _table(rows, metric)
    else:
        st.info("No model on the leaderboard fits both filters.")
    meanings, caveats = st.columns(2, gap="large")
    meanings.subheader("What is measured", anchor=False)
    meanings.markdown(
        "\n".join(f"- **{m.short}**, of {m.out_of}. {m.meaning}" for m in METRICS.values())
    )
    caveats.subheader("Read with care", anchor=False)
    caveats.markdown("\n".join(f"- {text}" for text in CAVEATS))
    with caveats.expander("Notes on single models"):
        st.markdown("\n".join(f"- **{row.model}.** {row.note}" for row in rows if row.note))
    _own_runs()


def _table(rows: list[Row], sort_by: str) -> None:
    def cells(values: dict[str, float | None]) -> dict[str, float | None]:
        return {name: None if value is None else 100 * value for name, value in values.items()}

    chance = {name: metric.chance for name, metric in METRICS.items()}
    ours = published().majority.model_copy(update={"model": _OUR_CHANCE, "metrics": chance})
    ranked = sorted(
        [*rows, published().majority, ours],
        key=lambda row: 1 if (value := row.metrics[sort_by]) is None else -value,
    )
    st.dataframe(
        [
            {"Model": row.model, "Weights": row.access, "Prompts": row.protocol}
            | cells(row.metrics)
            for row in ranked
        ],
        hide_index=True,
        height="content",
        placeholder="N/A",
        column_config={"Model": st.column_config.TextColumn(pinned=True, width=165)}
        | {
            name: st.column_config.NumberColumn(
                metric.short,
                help=f"{metric.title}, of {metric.out_of}. {metric.meaning}",
                format="%.1f%%",
            )
            for name, metric in METRICS.items()
        },
    )
    st.caption(
        f"Showing {len(rows)} of {len(published().models)} models. {published().credit} "
        f"The row “{_OUR_CHANCE}” is our own calculation, and not theirs."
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

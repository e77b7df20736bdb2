"""The Leaderboard page: the published table, and the user's own runs apart from it."""

import streamlit as st

from app.views.widgets import NO_TOOLBAR
from benchmark_bridge.leaderboard import CAVEATS, METRICS, Row, percent, published
from benchmark_bridge.runs import scoring
from visualizers.charts import leaderboard_chart


def show() -> None:
    board = published()
    st.title("Leaderboard", anchor=False)
    st.caption(
        f"How 13 audio-language models did against professional vocal trainers. {board.credit}"
    )
    with st.container(horizontal=True):
        access = st.segmented_control(
            "Weights", ["All", "Open", "Closed"], default="All", required=True
        )
        protocol = st.segmented_control(
            "Prompts", ["All", "Main", "Simple"], default="All", required=True
        )
    rows = [
        row
        for row in board.models.values()
        if access in ("All", row.access.title()) and protocol in ("All", row.protocol.title())
    ]
    if rows:
        _published(rows)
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


def _published(rows: list[Row]) -> None:
    def cells(values: dict[str, float | None]) -> dict[str, float | None]:
        return {name: None if value is None else 100 * value for name, value in values.items()}

    table = [
        {"Model": row.model, "Weights": row.access, "Prompts": row.protocol} | cells(row.metrics)
        for row in [*rows, published().majority]
    ]
    chance = cells({name: metric.chance for name, metric in METRICS.items()})
    table.append({"Model": "Chance", "Weights": "reference", "Prompts": "reference"} | chance)
    st.dataframe(
        table,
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
        f"Showing {len(rows)} of {len(published().models)} models. Press a heading to sort by it."
    )
    name = st.selectbox(
        "Chart", list(METRICS), format_func=lambda each: METRICS[each].title, width=380
    )
    beaten = (
        f" Chance, at {percent(METRICS[name].chance)}, beats every model."
        if METRICS[name].chance
        else ""
    )
    st.caption(f"{METRICS[name].meaning}{beaten}")
    st.plotly_chart(leaderboard_chart(rows, name), config=NO_TOOLBAR)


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

"""Plotly figures for results: data in, a figure out."""

from collections.abc import Sequence
from datetime import datetime
from importlib import import_module
from typing import Any

import plotly.graph_objects as go

from benchmark_bridge.ear.results import EarResult
from benchmark_bridge.leaderboard import METRICS, RUNS_ON, Row, percent, published
from coach.practice.journal.progress import Line

NOT_LISTENING, GUESS = "Not listening", "Guessing (our figure)"

_MAX_TICKS = 4  # heuristic: as many dates as fit a phone
_COLOURS = {"open": "#5b54e0", "closed": "#c8327c"}
_LINE = {"color": "#8a8f9c", "width": 2}
_LAYOUT = {"margin": {"l": 0, "r": 0, "t": 10, "b": 0}, "legend": {"orientation": "h"}}


def _figure() -> Any:
    import_module("pandas")  # Plotly fails if it finds another thread halfway through this import
    return go.Figure()


def leaderboard_chart(rows: Sequence[Row], metric: str) -> Any:
    """A model that was not evaluated keeps its place, with N/A and no bar."""
    ranked = sorted(rows, key=lambda row: -1 if (v := row.metrics[metric]) is None else v)
    figure = _figure()
    for access, colour in _COLOURS.items():
        own = [row for row in ranked if row.access == access]
        values = [row.metrics[metric] for row in own]
        figure.add_bar(
            x=values,
            y=[row.model for row in own],
            name=f"Runs on: {RUNS_ON[access].lower()}",
            orientation="h",
            marker_color=colour,
            text=[percent(value) for value in values],
            textposition="auto",
            insidetextanchor="start",
            hoverinfo="skip",
        )
    for row in ranked:
        if row.metrics[metric] is None:
            figure.add_annotation(x=0, y=row.model, text="N/A", showarrow=False, xanchor="left")
    baselines = {NOT_LISTENING: published().majority.metrics[metric], GUESS: METRICS[metric].chance}
    for name, level in baselines.items():
        if level is not None:
            figure.add_vline(
                level,
                line=_LINE,
                line_dash="dot" if name == GUESS else "dash",
                annotation_text=f"{name}: {percent(level)}",
                annotation_position="top",
                annotation_xanchor="right",
                annotation_yshift=24 * (name == GUESS),  # on a phone the two would overlap
            )
    top = max(v or 0 for v in [*baselines.values(), *(row.metrics[metric] for row in ranked)])
    return figure.update_layout(
        _LAYOUT | {"margin": {"l": 0, "r": 0, "t": 50, "b": 0}},
        barmode="overlay",
        height=110 + 30 * len(rows),
        xaxis={"tickformat": ".0%", "range": [0, 1.12 * top or 0.1], "fixedrange": True},
        yaxis={
            "categoryarray": [row.model for row in ranked],
            "categoryorder": "array",
            "fixedrange": True,
        },
    )


def ear_chart(result: EarResult) -> Any:
    figure, names = _figure(), [category.area for category in result.by_category]
    rates = result.by_category.values()
    for title, colour, values in (
        ("Named when planted", _COLOURS["open"], [each.hit_rate for each in rates]),
        ("Named on the control", _LINE["color"], [each.control_rate for each in rates]),
    ):
        text = [f"{value or 0:.0%}" for value in values]
        figure.add_bar(
            x=names,
            y=values,
            name=title,
            marker_color=colour,
            text=text,
            textposition="outside",
            hoverinfo="skip",
        )
    return figure.update_layout(
        _LAYOUT,
        height=320,
        xaxis={"fixedrange": True},
        yaxis={"tickformat": ".0%", "range": [0, 1.12], "fixedrange": True},
    )


def progress_chart(times: Sequence[datetime], line: Line) -> Any:
    """Takes stand evenly, in the order kept. One that lacks the measure leaves a gap."""
    numbers = list(range(1, len(times) + 1))
    days = [f"{time.day} {time:%b}" for time in times]
    amounts = ["" if value is None else line.amount(value) for value in line.values]
    figure = _figure().add_scatter(
        x=numbers,
        y=line.values,
        mode="lines+markers",
        marker={"size": 9, "color": _COLOURS["open"]},
        cliponaxis=False,
        hovertext=[f"{t:%d %b %Y, %H:%M}: {a}" for t, a in zip(times, amounts, strict=True)],
        hoverinfo="text",
    )
    figure.add_hrect(
        *line.ordinary, fillcolor=_LINE["color"], opacity=0.2, line_width=0, layer="below"
    )
    ticks = slice(None, None, -(1 + (len(times) - 1) // _MAX_TICKS))  # the latest always has one
    return figure.update_layout(
        _LAYOUT,
        height=190,
        dragmode=False,
        xaxis={
            "tickvals": numbers[ticks],
            "ticktext": days[ticks],
            "range": [0.5, len(times) + 0.5],
            "fixedrange": True,
        },
        yaxis={"range": [0, line.top], "ticksuffix": "%" * line.is_share, "fixedrange": True},
    )

"""Stated confidence against how often the verdict held, as a table and as a plot."""

from collections.abc import Iterator

from benchmarks.figures import Figure
from coach.issues.finding import Finding

_COLOURS = {"fault": "#c8327c", "polish": "#5b54e0"}
_MIN_CASES = 15  # heuristic: a bin with fewer is too noisy to draw
_LEFT = 56  # pixels, for the axis's labels
_TOP = 16  # pixels of margin
_SIDE = 300  # pixels of the square plot


def row_of(finding: Finding) -> str:
    kind = "polish" if finding.severity == "polish" else "fault"
    return f"held {kind} {int(finding.confidence * 10 + 1e-9)}"


def _points(figures: dict[str, Figure]) -> Iterator[tuple[str, float, Figure]]:
    for kind in _COLOURS:
        for tenth in range(10):
            figure = figures.get(f"held {kind} {tenth}")
            if figure and int(figure.count.partition("/")[2]) >= _MIN_CASES:
                yield kind, (tenth + 0.5) / 10, figure


def table(figures: dict[str, Figure]) -> str:
    return "\n".join(
        f"{kind}, said about {said:.0%}: held {f}" for kind, said, f in _points(figures)
    )


def plot(figures: dict[str, Figure]) -> str:
    def x(share: float) -> float:
        return round(_LEFT + _SIDE * share, 1)

    def y(share: float) -> float:
        return round(_TOP + _SIDE * (1 - share), 1)

    parts = [f'<path d="M{x(0)} {y(1)}V{y(0)}H{x(1)}M{x(0)} {y(0)}L{x(1)} {y(1)}" stroke="#999"/>']
    for tick in (0, 0.25, 0.5, 0.75, 1):
        parts.append(f'<text x="{x(tick)}" y="{y(0) + 16}" fill="#333">{tick:.0%}</text>')
        parts.append(f'<text x="{x(0) - 18}" y="{y(tick) + 4}" fill="#333">{tick:.0%}</text>')
    for kind, said, f in _points(figures):
        at, colour = x(said) + (3 if kind == "polish" else -3), _COLOURS[kind]
        parts.append(f'<path d="M{at} {y(f.low)}V{y(f.high)}" stroke="{colour}"/>')
        parts.append(f'<circle cx="{at}" cy="{y(f.value)}" r="4" fill="{colour}"/>')
    for line, (kind, colour) in enumerate(_COLOURS.items()):
        parts.append(
            f'<text x="{x(0.85)}" y="{y(0.15) + 16 * line}" fill="{colour}">● {kind}</text>'
        )
    parts.append(f'<text x="{x(0.5)}" y="{y(0) + 36}" fill="#333">Stated confidence</text>')
    parts.append(
        f'<text transform="translate(14 {y(0.5)}) rotate(-90)" fill="#333">Verdict held</text>'
    )
    head = (
        '<svg xmlns="http://www.w3.org/2000/svg" width="380" height="362" fill="none" '
        'font-family="sans-serif" font-size="12" text-anchor="middle">'
    )
    return "\n".join([head, '<rect width="380" height="362" fill="#fff"/>', *parts, "</svg>\n"])

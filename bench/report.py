"""Remakes the main tables of docs/performance.md, and its chart, from the benchmark's TSV."""

import csv
import itertools
import math
import sys
from dataclasses import dataclass
from html import escape
from pathlib import Path

DOCS = Path(__file__).resolve().parent.parent / "docs"
BEGIN = "<!-- ./dev report writes the {} from here -->"
END = "<!-- to here -->"
WHOLE_OPERATIONS = ("groth16/", "fhe/", "columns/", "lde/", "lderows/")

WIDTH, LEFT, RIGHT, TOP, ROW_HEIGHT, GROUP_GAP = 860, 230, 250, 84, 17, 9
OURS, PEER, INK, FAINT = "#1769c2", "#c8cdd4", "#1f2328", "#59636e"

Row = dict[str, str]


@dataclass
class Case:
    """A size and field, with its rows by operation."""

    name: str
    rows: dict[str, Row]

    @property
    def group(self) -> list[str]:
        return self.name.split("/")[:2]


def number(row: Row, column: str) -> float | None:
    return None if row[column] == "-" else float(row[column])


def figure(value: float | None) -> str:
    if value is None:
        return ""
    return f"{value:,.0f}" if value >= 100 else f"{value:.1f}"


def ratio(above: float | None, below: float | None) -> str:
    return f"{above / below:.2f}" if above and below else ""


def transforms(rows: list[Row]) -> list[Case]:
    """Those that ran both ways and have a floor, which is to say that they ran on a GPU."""
    cases: dict[str, Case] = {}
    for row in rows:
        name, _, operation = row.get("case", "").rpartition("/")
        if operation in ("fwd", "inv") and row.get("floor_us", "-") != "-":
            cases.setdefault(name, Case(name, {})).rows[operation] = row
    return [case for case in cases.values() if len(case.rows) == 2]


def best_peers(rows: list[Row]) -> str:
    """As in "sppark 254 / 265", or "Airbender 196 / sppark 224" where two share the lead."""
    timed = [row for row in rows if row["peer"] != "-"]
    return " / ".join(
        f"{peer} " + " / ".join(figure(number(row, "peer_us")) for row in own)
        for peer, own in itertools.groupby(timed, lambda row: row["peer"])
    )


def transform_table(cases: list[Case]) -> list[str]:
    lines = [
        "| Case | Forward | Inverse | Floor | Forward / floor | Best peer | Speed-up |",
        "|---|--:|--:|--:|--:|---|--:|",
    ]
    for case in cases:
        forward = case.rows["fwd"]
        both = [forward, case.rows["inv"]]
        times = [figure(number(row, "us")) for row in both]
        floor, peer = number(forward, "floor_us"), number(forward, "peer_us")
        cells = [f"`{case.name}`", *times, figure(floor), ratio(number(forward, "us"), floor)]
        cells += [best_peers(both), ratio(peer, number(forward, "us"))]
        lines.append("| " + " | ".join(cells) + " |")
    return lines


def operation_table(rows: list[Row]) -> list[str]:
    lines = ["| Case | Time | Best peer | Speed-up |", "|---|--:|---|--:|"]
    for row in rows:
        if row["case"].startswith(WHOLE_OPERATIONS):
            time = number(row, "us")
            cells = [figure(time), best_peers([row]), ratio(number(row, "peer_us"), time)]
            lines.append(f"| `{row['case']}` | " + " | ".join(cells) + " |")
    return lines


def text(x: float, y: float, words: str, anchor: str = "start", fill: str = INK) -> str:
    return f'<text x="{x:.0f}" y="{y}" text-anchor="{anchor}" fill="{fill}">{escape(words)}</text>'


def bar(x: float, y: float, width: float, height: int, fill: str) -> str:
    return f'<rect x="{x:.0f}" y="{y}" width="{width:.1f}" height="{height}" fill="{fill}"/>'


def over_floor(case: Case, column: str) -> float:
    row = case.rows["fwd"]
    return (number(row, column) or 0) / float(row["floor_us"])


def chart(cases: list[Case], device: str) -> list[str]:
    most = math.ceil(max(over_floor(case, key) for case in cases for key in ("us", "peer_us")))
    scale = (WIDTH - LEFT - RIGHT) / most
    shapes, y = [], TOP
    for _, group in itertools.groupby(cases, lambda case: case.group):
        for case in group:
            row = case.rows["fwd"]
            label = f"{figure(number(row, 'us'))} µs"
            if peer := number(row, "peer_us"):
                label += f"; {row['peer']} {figure(peer)}"
                shapes.append(bar(LEFT, y, over_floor(case, "peer_us") * scale, 13, PEER))
            shapes.append(bar(LEFT, y + 3, over_floor(case, "us") * scale, 7, OURS))
            shapes.append(text(LEFT - 8, y + 11, case.name, "end"))
            shapes.append(text(WIDTH - RIGHT + 12, y + 11, label, fill=FAINT))
            y += ROW_HEIGHT
        y += GROUP_GAP
    for multiple in range(1, most + 1, 1 + most // 12):
        x = LEFT + multiple * scale
        line = f'stroke="{INK}" stroke-opacity="{0.8 if multiple == 1 else 0.12}"'
        shapes.append(f'<path d="M{x:.0f} {TOP - 6}V{y}" {line}/>')
        shapes.append(text(x, TOP - 11, "floor" if multiple == 1 else f"{multiple}×", "middle"))
    return [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {y + 10}"'
        ' font-family="sans-serif" font-size="12">',
        bar(0, 0, WIDTH, y + 10, "#fff"),
        '<g font-size="15" font-weight="bold">',
        text(20, 26, f"Forward NTT on one {device}: time over the card's floor (less is better)"),
        "</g>",
        bar(LEFT, 42, 24, 7, OURS),
        text(LEFT + 30, 50, "libmgpu"),
        bar(LEFT + 100, 39, 24, 13, PEER),
        text(LEFT + 130, 50, "the fastest peer, on an H200"),
        *shapes,
        "</svg>",
    ]


def replace_part(page: str, part: str, lines: list[str]) -> str:
    begin = BEGIN.format(part)
    before, _, rest = page.partition(begin)
    _, found, after = rest.partition(END)
    if not found:
        sys.exit(f"performance.md has lost its markers, {begin} and {END}")
    return "\n".join([before + begin, *lines, END + after])


def main(tsv: Path) -> None:
    with tsv.open(newline="") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    cases = transforms(rows)
    if not cases:
        sys.exit(f"{tsv} has no transforms timed on a GPU; make it with ./dev bench --tsv")
    device = cases[0].rows["fwd"]["device"]
    caption = [f"Microseconds on one {device}.", ""]
    image = ["![Time over the card's floor, for libmgpu and the fastest peer](performance.svg)", ""]
    page = (DOCS / "performance.md").read_text()
    page = replace_part(page, "transforms", image + caption + transform_table(cases))
    page = replace_part(page, "operations", caption + operation_table(rows))
    (DOCS / "performance.md").write_text(page)
    (DOCS / "performance.svg").write_text("\n".join(chart(cases, device)) + "\n")


if __name__ == "__main__":
    try:
        main(Path(sys.argv[1]))
    except OSError as error:
        sys.exit(str(error))

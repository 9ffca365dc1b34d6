"""Draws the first table of docs/performance.md as docs/performance.svg: `python bench/chart.py`."""

from pathlib import Path

DOCS = Path(__file__).resolve().parent.parent / "docs"
COLOURS = {"crawlbox": "#0b6e4f", "spider-rs": "#8d99ae", "wget2": "#c9ada7"}
LEFT, WIDTH, BAR = 270, 380, 16


def groups() -> dict[str, dict[str, float]]:
    """CPU per page by crawler, for each site and job."""
    table = (DOCS / "performance.md").read_text().split("### HTTP/1.1")[1].split("###")[0]
    found: dict[str, dict[str, float]] = {}
    for cells in (line.split(" | ") for line in table.splitlines()):
        if len(cells) > 4 and cells[2] in COLOURS:
            found.setdefault(f"{cells[0][2:].split(' (')[0]}, {cells[1]}", {})[cells[2]] = float(
                cells[4].replace(",", "")
            )
    return found


def draw() -> str:
    marks = [
        '<text x="10" y="20" font-weight="bold">CPU per page in µs (shorter is better; each group has its own scale)</text>'
    ]
    y = 36
    for title, costs in groups().items():
        marks.append(f'<text x="10" y="{y + 12}">{title}</text>')
        for crawler, cost in costs.items():
            width = WIDTH * cost / max(costs.values())
            marks.append(f'<text x="{LEFT - 6}" y="{y + 12}" text-anchor="end">{crawler}</text>')
            marks.append(
                f'<rect x="{LEFT}" y="{y}" width="{width:.0f}" height="{BAR - 2}" fill="{COLOURS[crawler]}"/>'
            )
            marks.append(f'<text x="{LEFT + width + 6:.0f}" y="{y + 12}">{cost:,.0f}</text>')
            y += BAR
        y += BAR // 2
    frame = f'<svg xmlns="http://www.w3.org/2000/svg" width="{LEFT + WIDTH + 60}" height="{y}" font-family="sans-serif" font-size="13">'
    return "\n".join([frame, '<rect width="100%" height="100%" fill="white"/>', *marks, "</svg>\n"])


if __name__ == "__main__":
    (DOCS / "performance.svg").write_text(draw())

"""Write a report: figures, CSV files, Markdown, and one HTML page that holds it all."""

from __future__ import annotations

import base64
import math
from collections.abc import Sequence
from dataclasses import dataclass
from html import escape
from pathlib import Path

from aal.experiment.report import figures, tables
from aal.experiment.report.arms import Comparison
from aal.experiment.report.tables import Sheet
from aal.experiment.run_folder import write_csv
from aal.files import write_text

APART = (
    "These runs differ in their data, split or unit of cost, so each kind is compared on its own and none is pooled."
)
STYLE = """
body { max-width: 76rem; margin: 2rem auto; padding: 0 1rem; font: 15px/1.5 system-ui, sans-serif; color: #1c1e21 }
img { max-width: 100% } div { overflow-x: auto } p { color: #555 } h2 { margin-top: 3rem }
table { border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { padding: .3rem .8rem; border-bottom: 1px solid #ddd; text-align: left; white-space: nowrap }
"""


@dataclass(frozen=True)
class Section:
    title: str
    notes: list[str]
    figures: list[Path]
    results: Sheet
    questions: Sheet
    tests: Sheet


def write_report(comparisons: Sequence[Comparison], folder: Path, metric: str, target: float | None) -> str:
    """Return the main tables as Markdown."""
    sections = [
        Section(
            comparison.title,
            comparison.notes,
            figures.draw(comparison, folder, f"_{number}" if len(comparisons) > 1 else ""),
            tables.results(comparison, metric, target),
            tables.questions(comparison),
            tables.tests(comparison, metric),
        )
        for number, comparison in enumerate(comparisons, start=1)
    ]
    preface = [APART] if len(sections) > 1 else []
    _write_numbers(folder / "table.csv", [(section.title, section.results) for section in sections])
    _write_numbers(folder / "tests.csv", [(section.title, section.tests) for section in sections])
    write_text(folder / "report.md", "\n\n".join([*preface, *map(_markdown_section, sections)]) + "\n")
    body = "\n".join([*(f"<p>{line}</p>" for line in preface), *map(_html_section, sections)])
    head = f'<meta charset="utf-8"><meta name="viewport" content="width=device-width"><style>{STYLE}</style>'
    page = f'<!doctype html>\n<html lang="en">{head}<title>aal report</title><h1>aal report</h1>\n{body}\n</html>\n'
    write_text(folder / "report.html", page)
    parts = ([section.title, *section.notes, _markdown(section.results)] for section in sections)
    return "\n\n".join([*preface, *(line for part in parts for line in part)])


def _write_numbers(path: Path, sheets: list[tuple[str, Sheet]]) -> None:
    rows = [{"data": title, **row} for title, sheet in sheets for row in sheet.exact]
    rows = [{key: None if isinstance(v, float) and math.isnan(v) else v for key, v in row.items()} for row in rows]
    write_csv(path, list(rows[0]) if rows else ["data"], rows)


def _markdown_section(section: Section) -> str:
    filled = [sheet for sheet in (section.results, section.questions, section.tests) if sheet.shown]
    sheets = [f"{_markdown(sheet)}\n\n{sheet.caption}" for sheet in filled]
    pictures = [f"![{path.stem}]({path.name})" for path in section.figures]
    return "\n\n".join([f"## {section.title}", *section.notes, *pictures, *sheets])


def _markdown(sheet: Sheet) -> str:
    rows = [list(sheet.shown[0]), *([cell.replace("|", r"\|") for cell in row.values()] for row in sheet.shown)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    rows.insert(1, ["-" * width for width in widths])
    return "\n".join(f"| {' | '.join(map(str.ljust, row, widths))} |" for row in rows)


def _html_section(section: Section) -> str:
    pictures = [
        f'<img alt="{path.stem}" src="data:image/png;base64,{base64.b64encode(path.read_bytes()).decode()}">'
        for path in section.figures
    ]
    notes = [f"<p>{escape(note)}</p>" for note in section.notes]
    parts = [*notes, pictures[0], _html(section.results), *pictures[1:], _html(section.questions), _html(section.tests)]
    return "\n".join([f"<h2>{escape(section.title)}</h2>", *parts])


def _html(sheet: Sheet) -> str:
    if not sheet.shown:
        return ""
    head = "".join(f"<th>{escape(name)}</th>" for name in sheet.shown[0])
    rows = "".join(f"<tr>{''.join(f'<td>{escape(cell)}</td>' for cell in row.values())}</tr>" for row in sheet.shown)
    return f"<div><table><tr>{head}</tr>{rows}</table></div><p>{escape(sheet.caption)}</p>"

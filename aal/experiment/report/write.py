"""Write a report: figures, CSV files, Markdown, and one HTML page that holds it all."""

from __future__ import annotations

import base64
import html
import math
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from jinja2 import Template
from tabulate import tabulate

from aal.experiment.report import figures, tables
from aal.experiment.report.arms import Comparison
from aal.experiment.report.tables import Sheet
from aal.experiment.run_folder import write_csv
from aal.files import write_text

APART = (
    "These runs differ in their data, split or unit of cost, so each kind is compared on its own and none is pooled."
)
MARKUP = re.compile(r"[\\`*\[\]|~$]|(?<![^\W_])_|_(?![^\W_])|^[#+-](?!\d)|:(?=//)")
PAGE = Path(__file__).with_name("report.html.jinja")


@dataclass(frozen=True)
class Section:
    title: str
    notes: list[str]
    figures: list[Path]
    results: Sheet
    outcomes: Sheet
    questions: Sheet
    tests: Sheet


def write_report(comparisons: Sequence[Comparison], folder: Path, metric: str, target: float | None) -> str:
    """Return the main tables as Markdown."""
    sections = [
        Section(
            comparison.title,
            comparison.notes,
            figures.draw(comparison, folder, f"_{number}" if len(comparisons) > 1 else ""),
            tables.results(comparison, _metric(comparison, metric), target),
            tables.outcomes(comparison),
            tables.questions(comparison),
            tables.tests(comparison, _metric(comparison, metric)),
        )
        for number, comparison in enumerate(comparisons, start=1)
    ]
    preface = [APART] if len(sections) > 1 else []
    _write_numbers(folder / "table.csv", [(section.title, section.results) for section in sections])
    _write_numbers(folder / "outcomes.csv", [(section.title, section.outcomes) for section in sections])
    _write_numbers(folder / "tests.csv", [(section.title, section.tests) for section in sections])
    write_text(folder / "report.md", "\n\n".join([*preface, *map(_markdown_section, sections)]) + "\n")
    page = Template(PAGE.read_text(encoding="utf-8"), autoescape=True, trim_blocks=True)
    write_text(folder / "report.html", page.render(preface=preface, sections=sections, encoded=_encoded))
    parts = ([section.title, *section.notes, _table(section.results, str)] for section in sections)
    return "\n\n".join([*preface, *(line for part in parts for line in part)])


def _metric(comparison: Comparison, wanted: str) -> str:
    """Runs without a test part have only their goal's score."""
    return wanted if wanted in comparison.scores else comparison.scores[0]


def _write_numbers(path: Path, sheets: list[tuple[str, Sheet]]) -> None:
    rows = [{"data": title, **row} for title, sheet in sheets for row in sheet.exact]
    rows = [{key: None if isinstance(v, float) and math.isnan(v) else v for key, v in row.items()} for row in rows]
    write_csv(path, list({key: 0 for row in rows for key in row}) or ["data"], rows)


def _markdown_section(section: Section) -> str:
    filled = [sheet for sheet in (section.results, section.outcomes, section.questions, section.tests) if sheet.shown]
    sheets = [f"{_table(sheet, _as_text)}\n\n{_as_text(sheet.caption)}" for sheet in filled]
    pictures = [f"![{path.stem}]({path.name})" for path in section.figures]
    return "\n\n".join([f"## {_as_text(section.title)}", *map(_as_text, section.notes), *pictures, *sheets])


def _table(sheet: Sheet, written: Callable[[str], str]) -> str:
    rows = [{written(name): written(cell) for name, cell in row.items()} for row in sheet.shown]
    return tabulate(rows, headers="keys", tablefmt="github", disable_numparse=True)


def _as_text(text: str) -> str:
    r"""Names come from users' files, and Markdown must show them as they are.

    >>> print(_as_text("<b>a|b</b> ![x](y) _c_ dynamic_unc"))
    &lt;b&gt;a\|b&lt;/b&gt; !\[x\](y) \_c\_ dynamic_unc
    """
    return html.escape(MARKUP.sub(r"\\\g<0>", " ".join(text.splitlines())), quote=False)


def _encoded(picture: Path) -> str:
    return base64.b64encode(picture.read_bytes()).decode()

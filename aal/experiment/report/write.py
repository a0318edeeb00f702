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

from aal.errors import AalError
from aal.experiment.plots import in_a_sentence
from aal.experiment.report import figures, savings, tables
from aal.experiment.report.arms import Arm, Comparison
from aal.experiment.report.differences import Differences, differences, every_setting
from aal.experiment.report.sheet import Sheet
from aal.experiment.report.target import choose_target, to_target
from aal.experiment.run_folder import write_csv
from aal.utils.files import write_text

APART = "These runs differ in their data, split or unit of cost, so each kind is compared on its own."
MARKUP = re.compile(r"[\\`*\[\]|~$]|(?<![^\W_])_|_(?![^\W_])|^[#+-](?!\d)|:(?=//)")
PAGE = Path(__file__).with_name("report.html.jinja")


@dataclass(frozen=True)
class Section:
    title: str
    notes: list[str]
    differences: Differences | None
    pictures: list[figures.Picture]
    results: Sheet
    to_target: Sheet
    tests: Sheet
    outcomes: Sheet
    questions: Sheet
    settings: Sheet

    @property
    def leading(self) -> list[Sheet]:
        """These come before the figures, and are also printed."""
        return [self.results, self.to_target]

    @property
    def following(self) -> list[Sheet]:
        return [sheet for sheet in (self.tests, self.outcomes, self.questions, self.settings) if sheet.shown]


def write_report(
    comparisons: Sequence[Comparison], folder: Path, metric: str | None, target: float | None, baseline: str | None
) -> str:
    """Return what differs between the runs, and the main tables, for a terminal."""
    plans = [(it, _metric(it, metric), None if baseline is None else it.named(baseline)) for it in comparisons]
    sections = [
        _section(*plan, target, folder, f"_{number}" if len(plans) > 1 else "") for number, plan in enumerate(plans, 1)
    ]
    preface, overviews = [APART] if len(sections) > 1 else [], []
    if baseline is not None:
        found = [(it, savings.ratios(it, measure, arm, target)) for it, measure, arm in plans if arm]
        measures = " or ".join(dict.fromkeys(in_a_sentence(measure) for _, measure, _ in plans))
        aim = f"the {measures} at which {baseline} ends" if target is None else f"{target:g} in {measures}"
        overviews = [savings.overview(found, baseline, aim)]
        _write_numbers(folder / "savings.csv", [("", overviews[0])])
    _write_numbers(folder / "table.csv", [(section.title, section.results) for section in sections])
    _write_numbers(folder / "outcomes.csv", [(section.title, section.outcomes) for section in sections])
    _write_numbers(folder / "tests.csv", [(section.title, section.tests) for section in sections])
    parts = [*preface, *map(_markdown_section, sections), *(_sheet(it, _as_text, "##") for it in overviews)]
    write_text(folder / "report.md", "\n\n".join(parts) + "\n")
    page = Template(PAGE.read_text(encoding="utf-8"), autoescape=True, trim_blocks=True)
    html_page = page.render(preface=preface, sections=sections, overviews=overviews, encoded=_encoded)
    write_text(folder / "report.html", html_page)
    openings = (part for section in sections for part in _opening(section, str))
    return "\n\n".join([*preface, *openings, *(_sheet(it, str, "##") for it in overviews)])


def _section(
    comparison: Comparison, metric: str, baseline: Arm | None, wanted: float | None, folder: Path, suffix: str
) -> Section:
    target = choose_target(comparison, metric, wanted, baseline)
    return Section(
        comparison.title,
        comparison.notes,
        differences(comparison),
        figures.draw(comparison, metric, folder, suffix),
        tables.results(comparison, metric, target),
        to_target(comparison, metric, target),
        tables.tests(comparison, metric, baseline),
        tables.outcomes(comparison),
        tables.questions(comparison),
        every_setting(comparison),
    )


def _metric(comparison: Comparison, wanted: str | None) -> str:
    """Runs without a test part have only their goal's score."""
    if wanted not in (None, *comparison.scores):
        offered = ", ".join(comparison.scores)
        raise AalError(f"These runs have no {wanted}: {comparison.title}. Leave out --metric. They have: {offered}.")
    return wanted or comparison.scores[0]


def _write_numbers(path: Path, sheets: list[tuple[str, Sheet]]) -> None:
    rows = [{"data": title, **row} for title, sheet in sheets for row in sheet.exact]
    rows = [{key: None if isinstance(v, float) and math.isnan(v) else v for key, v in row.items()} for row in rows]
    write_csv(path, list({key: 0 for row in rows for key in row}) or ["data"], rows)


def _markdown_section(section: Section) -> str:
    pictures = [f"![{picture.description}]({picture.path.name})" for picture in section.pictures]
    sheets = [_sheet(sheet, _as_text) for sheet in section.following]
    return "\n\n".join([*_opening(section, _as_text), "### Figures", *pictures, *sheets])


def _opening(section: Section, written: Callable[[str], str]) -> list[str]:
    parts = [f"## {written(section.title)}", *map(written, section.notes)]
    if differ := section.differences:
        items = [(f"{it.topic} ({it.key})" if it.key else it.topic, it.values) for it in differ.found]
        parts += ["### What differs between the runs", written(differ.verdict)]
        parts += [f"    {' '.join(differ.command.split())}"] if differ.command else []
        parts += ["\n".join(f"- {written(topic)}: {written(values)}." for topic, values in items)] if items else []
    return [*parts, *(_sheet(sheet, written) for sheet in section.leading)]


def _sheet(sheet: Sheet, written: Callable[[str], str], level: str = "###") -> str:
    rows = [{written(name): written(cell) for name, cell in row.items()} for row in sheet.shown]
    table = [tabulate(rows, headers="keys", tablefmt="github", disable_numparse=True)] if rows else []
    return "\n\n".join([f"{level} {written(sheet.title)}", *table, written(sheet.caption)])


def _as_text(text: str) -> str:
    r"""Names come from users' files, and Markdown must show them as they are.

    >>> print(_as_text("<b>a|b</b> ![x](y) _c_ dynamic_unc"))
    &lt;b&gt;a\|b&lt;/b&gt; !\[x\](y) \_c\_ dynamic_unc
    """
    return html.escape(MARKUP.sub(r"\\\g<0>", " ".join(text.splitlines())), quote=False)


def _encoded(picture: Path) -> str:
    return base64.b64encode(picture.read_bytes()).decode()

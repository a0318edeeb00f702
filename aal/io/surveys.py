"""Survey tools put further rows of headings under the header, and facts of their own beside the answers."""

from __future__ import annotations

from dataclasses import replace
from itertools import islice

from aal.io.table import Table, as_text, counted, plain
from aal.utils.spool import spooled

OWN_COLUMNS = {
    *("startdate", "enddate", "status", "ipaddress", "progress", "duration(inseconds)", "finished", "recordeddate"),
    *("responseid", "recipientlastname", "recipientfirstname", "recipientemail", "externalreference", "userlanguage"),
    *("locationlatitude", "locationlongitude", "distributionchannel"),
    *("respondentid", "collectorid", "emailaddress", "firstname", "lastname", "customdata1"),
}


def without_further_headings(table: Table) -> Table:
    count, tool = max((_qualtrics(table), "Qualtrics"), (_surveymonkey(table), "SurveyMonkey"))
    if not count:
        return table
    table.notes.append(f"Skipped {counted(count, 'more row')} of headings, as {tool} writes them.")
    columns = table.columns
    if tool == "SurveyMonkey":  # A question that has several columns is named only above the first.
        below = map(as_text, table.rows[0])
        columns = [(it.startswith("column_") and sub.strip()) or it for it, sub in zip(columns, below, strict=True)]
    rows, lines = (spooled(islice(it, count, None)) for it in (table.rows, table.lines))
    return replace(table, columns=columns, rows=rows, lines=lines)


def own_columns(table: Table) -> list[int]:
    names = list(map(_squeezed, table.columns))
    is_survey = {"responseid", "startdate"} <= set(names) or {"respondentid", "collectorid"} <= set(names)
    return [column for column, name in enumerate(names) if is_survey and name in OWN_COLUMNS]


def _qualtrics(table: Table) -> int:
    """The questions' wording comes next, and in a CSV file then a row of JSON."""
    for count, row in enumerate(table.rows[:2], start=1):
        if any(as_text(cell).startswith('{"ImportId"') for cell in row):
            return count
    restated = zip(map(_squeezed, table.columns), map(as_text, table.rows[0]), strict=True)
    return int(any(name in ("startdate", "responseid") and name == _squeezed(cell) for name, cell in restated))


def _surveymonkey(table: Table) -> int:
    """The next row has the kinds of answer, and no respondent."""
    first = dict(zip(map(_squeezed, table.columns), map(as_text, table.rows[0]), strict=True))
    return int(first.get("respondentid") == "" and first.get("collectorid", "") == "")


def _squeezed(name: str) -> str:
    return plain(name[:100]).replace(" ", "").replace("_", "")

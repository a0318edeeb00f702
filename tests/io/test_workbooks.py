import re
import zipfile
from datetime import datetime, time

import openpyxl
import pytest
from openpyxl.worksheet.formula import ArrayFormula

from aal import AalError
from aal.io.read import read_table
from aal.io.table import Table
from aal.io.write import write_table


def workbook(path, rows, **cells):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    for name, value in cells.items():
        book.active[name] = value
    book.save(path)
    return book


def with_results(path, results):
    """openpyxl stores no results, so put them in as a spreadsheet does."""
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    sheet = members["xl/worksheets/sheet1.xml"].decode()
    for cell, result in results.items():
        sheet = re.sub(rf'<c r="{cell}">(<f.*?</f>)<v ?/>', rf'<c r="{cell}" t="str">\1<v>{result}</v>', sheet)
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in (members | {"xl/worksheets/sheet1.xml": sheet}).items():
            archive.writestr(name, content)


def test_formulas_are_their_results(tmp_path):
    rows = [["text", "label"], ["a", "plain"], ["b", "=C1"], ["c", "=C2"], ["d"], ["e", "=C3"], ["f"]]
    workbook(path := tmp_path / "a.xlsx", rows, B5=ArrayFormula("B5", "=C4"), B7=ArrayFormula("B7", "=C5"))
    with_results(path, {"B3": "late", "B4": "", "B5": "lost"})
    table = read_table(path)
    assert table.texts(1) == ["plain", "late", "", "lost", "=C3", "=C5"] and "2 formulas" in table.notes[0]


@pytest.mark.parametrize("stray, rows", [(" ", [["a", "x"]]), ("oops", [["a", "x", None], [None, None, "oops"]])])
def test_a_far_cell_costs_nothing(tmp_path, stray, rows):
    workbook(tmp_path / "a.xlsx", [["text", "label"], ["a", "x"]], XFD90000=stray)
    assert read_table(tmp_path / "a.xlsx").rows == rows


def test_dates_and_ids_come_back_as_they_were(tmp_path):
    row = [datetime(2025, 2, 3), datetime(2025, 2, 3, 4, 5), time(6, 7), 0.25, True, "1294030472427835393", 42]
    book = workbook(path := tmp_path / "a.xlsx", [["day", "when", "at", "share", "new", "id", "zip"], row])
    book.active["A2"].number_format, book.active["D2"].number_format, book.active["G2"].number_format = (
        "d/m/yy",
        "0%",
        "0000",
    )
    book.save(path)
    table = read_table(path)
    assert table.rows[0][:2] == ["2025-02-03", "2025-02-03 04:05:00"]
    write_table(tmp_path / "out.xlsx", table, {})
    cells = openpyxl.load_workbook(tmp_path / "out.xlsx").active[2]
    assert [cell.value for cell in cells] == [*row[:-1], "0042"]
    assert (cells[0].number_format, cells[3].number_format) == ("d/m/yy", "0%")


def test_a_databases_empty_date_stays_a_date(tmp_path):
    workbook(path := tmp_path / "a.xlsx", [["text", "closed"], ["a", datetime(1900, 1, 1)]])
    write_table(tmp_path / "out.xlsx", read_table(path), {})
    assert openpyxl.load_workbook(tmp_path / "out.xlsx").active["B2"].value == datetime(1900, 1, 1)


@pytest.mark.parametrize("letter", ["x", "😀", "\x07"])
def test_a_long_cell_is_cut_with_a_note(tmp_path, letter):
    notes = write_table(tmp_path / "a.xlsx", Table("t", ["text"], [["short"], [letter * 40_000]], []), {})
    text = read_table(tmp_path / "a.xlsx").rows[1][0]
    assert set(text) == {letter} and 4_000 < len(text.encode("utf-16-le")) // 2 <= 32_767
    assert "1 cell" in notes[0] and "row 3" in notes[0]


def test_too_many_columns_are_refused_and_the_old_file_stays(tmp_path):
    (path := tmp_path / "out.xlsx").write_text("old")
    with pytest.raises(AalError, match="at most 16,384 columns"):
        write_table(path, Table("t", ["x"] * 16_384, [[1] * 16_384], []), {"aal_label": ["a"]})
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]

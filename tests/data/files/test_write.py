import openpyxl
import pytest

from aal import AalError
from aal.data.files.read import read_table
from aal.data.files.table import Table
from aal.data.files.write import write_table
from tests.helpers import read_csv


def table(*texts):
    return Table("t", ["text"], [[text] for text in texts], [])


@pytest.mark.parametrize("suffix", ["csv", "tsv", "jsonl", "xlsx"])
def test_what_is_written_reads_back(tmp_path, suffix):
    texts = ['a "quote", a\ttab\r\nand a line', "bell \x07 and 天气", "007"]
    write_table(path := tmp_path / f"out.{suffix}", table(*texts), {"aal_label": ["NA", None, "-1"]})
    found = read_table(path)
    assert (found.columns, found.texts(0), found.texts(1)) == (["text", "aal_label"], texts, ["NA", "", "-1"])


def test_formulas_stay_text(tmp_path):
    formulas = ["=1+1", "+A1", "-A1", "@SUM(A1)", "\t=1"]
    for suffix in ("csv", "xlsx"):
        write_table(tmp_path / f"out.{suffix}", table(*formulas), {"aal_label": formulas})
    assert [row["aal_label"] for row in read_csv(tmp_path / "out.csv")] == [f"'{text}" for text in formulas]
    cells = openpyxl.load_workbook(tmp_path / "out.xlsx").active["A"][1:]
    assert [(cell.value, cell.data_type) for cell in cells] == [(text, "s") for text in formulas]


def test_a_failed_write_leaves_the_old_file(tmp_path):
    (path := tmp_path / "out.xlsx").write_text("old")
    with pytest.raises(AalError, match="too long for xlsx"):
        write_table(path, table("x" * 40_000), {})
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]

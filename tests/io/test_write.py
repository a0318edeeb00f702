import gc
import json
import os
import subprocess
import sys
from pathlib import Path

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from aal import AalError
from aal.io.read import read_table
from aal.io.table import Hints, Table
from aal.io.write import write_table
from aal.utils.files import atomic_path, remove_scratch
from tests.helpers import read_csv


def table(*texts):
    return Table("t", ["text"], [[text] for text in texts], [])


@pytest.mark.parametrize("suffix", ["csv", "tsv", "jsonl", "xlsx"])
def test_what_is_written_reads_back(tmp_path, suffix):
    texts = ['a "quote", a\ttab\r\nand a line', "bell \x07, \uffff, _x0007_ and 天气", "007"]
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


@given(texts=st.lists(st.text(st.sampled_from("'=+-@1a \t"), min_size=1).map("{}x".format), min_size=1))
def test_protected_cells_read_back_without_their_apostrophes(tmp_path_factory, texts):
    write_table(path := tmp_path_factory.mktemp("csv") / "out.csv", table(*texts), {"aal_label": texts})
    assert read_table(path).rows == [[text, text] for text in texts]
    assert not any(row["text"].lstrip().startswith(tuple("=+-@")) for row in read_csv(path))


def test_verbatim_and_another_programs_apostrophes(tmp_path):
    write_table(path := tmp_path / "out.csv", table("=1+1", "'=2"), {}, verbatim=True)
    assert [row["text"] for row in read_csv(path)] == read_table(path).texts(0) == ["=1+1", "'=2"]


@pytest.mark.parametrize(
    "source, written",
    [
        ("text;sum\nCafé fermé;1,5\n".encode("utf-8-sig"), "\ufefftext;sum;p\r\nCafé fermé;1,5;0,25\r\n"),
        ("text;sum\nCafé fermé;1.5\n".encode("cp1252"), "\ufefftext;sum;p\r\nCafé fermé;1.5;0.25\r\n"),
        ("text;sum\nCafé fermé;2\n".encode("utf-8-sig"), "\ufefftext;sum;p\r\nCafé fermé;2;0,25\r\n"),
        ("text,sum\nCafé fermé,1.5\n".encode(), "text,sum,p\r\nCafé fermé,1.5,0.25\r\n"),
    ],
)
def test_a_csv_file_is_written_for_the_spreadsheet_that_it_came_from(tmp_path, source, written):
    (tmp_path / "in.csv").write_bytes(source)
    hints = Hints(encoding="cp1252" if b"\xe9" in source else None)
    write_table(tmp_path / "out.csv", read_table(tmp_path / "in.csv", hints), {"p": [0.25]})
    assert (tmp_path / "out.csv").read_bytes().decode() == written


def test_nested_records_are_written_as_they_came(tmp_path):
    record = {"data": {"text": "a", "by": {"id": 2**70}}, "seen": [1, None]}
    (tmp_path / "in.jsonl").write_text(json.dumps(record))
    write_table(tmp_path / "out.jsonl", read_table(tmp_path / "in.jsonl"), {"aal_label": ["x"]})
    assert json.loads((tmp_path / "out.jsonl").read_text()) == record | {"aal_label": "x"}


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
@pytest.mark.parametrize("suffix", ["csv", "jsonl", "xlsx", "ris"])
@pytest.mark.filterwarnings("error")
def test_a_full_disk_gets_a_message_and_the_old_file_stays(tmp_path, monkeypatch, suffix):
    (path := tmp_path / f"out.{suffix}").write_text("old")
    (scratch := tmp_path / "scratch").symlink_to("/dev/full")
    monkeypatch.setattr(Path, "with_name", lambda *_: scratch)
    with pytest.raises(AalError, match="No space left"):
        write_table(path, table("x" * 9_000), {})
    gc.collect(0)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


def test_what_a_killed_writer_left_is_removed_and_a_living_ones_is_not(tmp_path):
    with atomic_path(tmp_path / "slow.csv") as living:
        living.touch()
        with subprocess.Popen([sys.executable, "-Sc", ""]) as ended:
            living.with_name(living.name.replace(f"-{os.getpid()}.", f"-{ended.pid}.")).touch()
        (tmp_path / ".my.partial.notes").touch()
        remove_scratch(tmp_path, patience=0)
        assert set(tmp_path.iterdir()) == {living, tmp_path / ".my.partial.notes"}

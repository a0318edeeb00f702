import csv
import gzip
import io
import json
import zipfile

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from aal import AalError
from aal.io import json_records
from aal.io.read import read_table
from aal.io.source import File
from aal.io.table import Hints
from aal.utils import limits
from tests.helpers import write_csv

LABELS = ["N/A", "None", "0", "-1", "007", "neutral"]
ROWS = [[f'Le café {n} était "très" bon, vraiment; merci.\nÀ bientôt', LABELS[n % 6]] for n in range(24)]
NUMBERS = [[f"{n}.5", f"-{n}.25", "ab"[n % 2]] for n in range(12)]


def as_csv(rows=ROWS, header=("text", "label"), **dialect):
    out = io.StringIO()
    csv.writer(out, **{"lineterminator": "\n", **dialect}).writerows([header, *rows] if header else rows)
    return out.getvalue()


def zipped(name, data):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w") as archive:
        archive.writestr(name, data)
        archive.writestr(f"__MACOSX/._{name}", "junk")
    return out.getvalue()


def load(folder, name, data, **options):
    (folder / name).write_bytes(data if isinstance(data, bytes) else data.encode())
    return File(str(folder / name), **options).load()


def pairs(dataset):
    return [[text, dataset.classes[target]] for text, target in zip(dataset.items, dataset.targets, strict=True)]


RECORDS = [{"text": text, "label": label} for text, label in ROWS]
SAVED = {
    "clean.csv": as_csv(),
    "semicolons.csv": as_csv(delimiter=";"),
    "tabs.csv": as_csv(delimiter="\t"),
    "tabs.tsv": as_csv(delimiter="\t"),
    "excel_hint.csv": "sep=;\n" + as_csv(delimiter=";"),
    "mark.csv": as_csv().encode("utf-8-sig"),
    "utf16.csv": as_csv().encode("utf-16"),
    "utf16_unmarked.csv": as_csv().encode("utf-16-le"),
    "excel_unicode.txt": as_csv(delimiter="\t").encode("utf-16"),
    "cp1252.csv": as_csv().encode("cp1252"),
    "crlf.csv": as_csv().replace("\n", "\r\n"),
    "hard_spaces.csv": as_csv().replace(" ", "\u00a0"),
    "title.csv": "Tickets of March\n\n" + as_csv(),
    "fenced.csv": f"```csv\n{as_csv()}```\n",
    "padded_title.csv": "Tickets,\n,\n" + as_csv(),
    "empty_rows.csv": as_csv([*ROWS[:3], [], ["", ""], *ROWS[3:], []]),
    "header_case.csv": as_csv(header=(" TEXT", "Label ")),
    "label_case.csv": as_csv([*ROWS[:-1], [ROWS[-1][0], " Neutral "]]),
    "other_names.csv": as_csv(header=("Beschreibung", "Art")),
    "no_header.csv": as_csv(header=None),
    "repeated_header.csv": as_csv([*ROWS[:5], ["text", "label"], *ROWS[5:]]),
    "trailing_commas.csv": as_csv([[*row, ""] for row in ROWS], ("text", "label", "")),
    "pandas_index.csv": pd.DataFrame(RECORDS).to_csv(),
    "packed.csv.gz": gzip.compress(as_csv().encode()),
    "old_pandas.csv.zip": zipped("old_pandas.csv.zip", as_csv()),
    "packed.zip": zipped("data.csv", as_csv()),
    "lines.jsonl": "\n\n".join(map(json.dumps, RECORDS)),
    "array.json": json.dumps(RECORDS, indent=1),
    "wrapped.json": json.dumps({"version": 1, "data": RECORDS}),
    "single_quotes.csv": as_csv(quotechar="'", quoting=csv.QUOTE_ALL),
    "single_quotes_no_header.csv": as_csv(header=None, quotechar="'", delimiter=";"),
    "backslashes.csv": as_csv(doublequote=False, escapechar="\\"),
    "tabs_no_header.txt": as_csv(header=None, delimiter="\t").replace(".\nÀ", ". À"),
    "nested.jsonl": "\n".join(json.dumps({"id": 1, "doc": {"body": a}, "meta": {"label": b}}) for a, b in ROWS),
    "deep_wrapper.json": json.dumps({"status": "ok", "result": {"errors": [], "hits": RECORDS}}),
    "lists.json": json.dumps(pd.DataFrame(RECORDS).to_dict("list")),
    "named_index.json": pd.DataFrame(RECORDS).rename(index="row{}".format).to_json(),
    **{
        f"{it}.json": pd.DataFrame(RECORDS).to_json(orient=it)
        for it in ("columns", "split", "index", "table", "values")
    },
    "nested.parquet": pd.DataFrame(
        {"data": [{"text": a} for a, _ in ROWS], "label": [b for _, b in ROWS]}
    ).to_parquet(),
    "columns.parquet": pd.DataFrame(RECORDS).to_parquet(),
}


@pytest.mark.parametrize("name", SAVED)
def test_files_as_people_save_them(tmp_path, name, either_size):
    expected = [[text.replace("\n", " "), label] for text, label in ROWS] if name == "tabs_no_header.txt" else ROWS
    assert pairs(load(tmp_path, name, SAVED[name])) == expected


@given(chunk=st.integers(3, 90), name=st.sampled_from(["lines.jsonl", "array.json", "wrapped.json"]))
def test_json_is_the_same_wherever_its_reading_pauses(chunk, name):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(json_records, "CHUNK", chunk)
        assert json_records.read_json(io.StringIO(SAVED[name]), name, Hints()).rows == ROWS


@pytest.mark.parametrize("form", ["[{},\n{}]", "{}\n{}"])
def test_json_keeps_long_ids_mixed_types_nan_and_the_rest_of_a_cut_text(form):
    records = {"text": "cut \ud83d", "id": 2**70 + 1, "x": np.nan}, {"text": "whole", "id": "b", "x": 0.5}
    table = json_records.read_json(io.StringIO(form.format(*map(json.dumps, records))), "a", Hints())
    assert [table.texts(it) for it in range(3)] == [["cut \ufffd", "whole"], [str(2**70 + 1), "b"], ["", "0.5"]]


def test_one_column_is_not_split_at_its_semicolons(tmp_path):
    (tmp_path / "a.csv").write_text("text\nfine; good\nbad; ugly\nso so\n")
    assert read_table(tmp_path / "a.csv").rows == [["fine; good"], ["bad; ugly"], ["so so"]]


def test_a_folder_of_parts_is_one_table(tmp_path):
    (tmp_path / "a.csv").write_text(as_csv(ROWS[:9]), "utf-8")
    (tmp_path / "b.csv.gz").write_bytes(
        gzip.compress(as_csv([row[::-1] for row in ROWS[9:]], ("Label", "text")).encode())
    )
    (tmp_path / "empty.csv").touch()
    (tmp_path / "_SUCCESS").touch()
    assert pairs(File(str(tmp_path)).load()) == ROWS


def test_rows_that_end_early_are_unlabelled(tmp_path, caplog):
    caplog.set_level("INFO")
    dataset = load(tmp_path, "a.csv", "id,text,label\n1,fine,a\n2,short\n3,more,b\n4\n")
    assert (dataset.items, dataset.targets.tolist()) == (["fine", "short", "more", ""], [0, -1, 1, -1])
    assert "2 rows as empty, first on line 3" in caplog.text


def test_a_guessed_encoding_is_shown_on_a_line_and_can_be_overruled(tmp_path, caplog):
    caplog.set_level("INFO")
    rows = [[f"The parcel number {n} never came", "ab"[n % 2]] for n in range(9)] + [["Sent to Омск", "a"]]
    guessed = load(tmp_path, "a.csv", as_csv(rows).encode("cp1251")).items[-1]
    assert f"{guessed},a" in caplog.text and "--encoding" in caplog.text
    assert pairs(load(tmp_path, "a.csv", as_csv(rows).encode("cp1251"), encoding="cp1251")) == rows
    with pytest.raises(AalError, match="line 11, is not valid utf-8"):
        load(tmp_path, "a.csv", as_csv(rows).encode("cp1251"), encoding="utf-8")


def test_a_workbook_with_a_cover_sheet_a_title_and_an_offset(tmp_path):
    with pd.ExcelWriter(tmp_path / "book.xlsx") as book:
        pd.DataFrame({"Read me": ["See the next sheet"]}).to_excel(book, sheet_name="Cover", index=False)
        pd.DataFrame(RECORDS).to_excel(book, sheet_name="Data", index=False, startrow=2, startcol=1)
        book.sheets["Data"]["A1"] = "Tickets"
    assert pairs(File(str(tmp_path / "book.xlsx")).load()) == ROWS


def test_a_folder_and_a_text_file(tmp_path):
    for name in ("spam/1.txt", "ham/deep/2.txt", "loose.txt", "ham/.DS_Store", "ham/photo.png"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text("one, two\n\nthree\n")
    table = read_table(tmp_path)
    assert (table.texts(2), "photo.png" in table.notes[0]) == (["ham", "", "spam"], True)
    assert read_table(tmp_path / "loose.txt").rows == [["one, two"], [""], ["three"]]


@pytest.mark.parametrize(
    "text",
    [
        as_csv(NUMBERS, ("x", "z", "class")),
        as_csv(NUMBERS, None),
        as_csv(NUMBERS, ("x", "z", "class"), delimiter=";").replace(".", ","),
        as_csv(NUMBERS, None, delimiter=";").replace(".", ","),
        as_csv([[cell.replace(".", ",") for cell in row] for row in NUMBERS], ("x", "z", "kind")),
        as_csv([[n, *row] for n, row in enumerate(NUMBERS)], ("ID", "x", "z", "class")).replace("-", "−"),
        as_csv([[x, f"({z[1:]})", label] for x, z, label in NUMBERS], ("x", "z", "class")),
        as_csv([[x, f"{z[1:]}-", label] for x, z, label in NUMBERS], ("x", "z", "class")),
    ],
)
def test_numbers_as_people_write_them(tmp_path, text, either_size):
    assert load(tmp_path, "n.csv", text).items.tolist() == [[n + 0.5, -n - 0.25] for n in range(12)]


def test_missing_numbers_and_thousands(tmp_path):
    items = load(tmp_path, "n.csv", 'x,z,label\n"1,234",0.5,a\nNA,,b\n7,2,a\n').items
    np.testing.assert_array_equal(items, [[1234, 0.5], [np.nan, np.nan], [7, 2]])


@pytest.mark.parametrize(
    "name, data, message",
    [
        ("a.csv", 'text,label\nfine,a\n"never closed,b\nmore,a\n', "line 3.*quote"),
        ("a.csv", 'text,label\nfine,a\nlast,"never closed\nmore,a\n', "line 3.*quote"),
        ("a.csv", 'text,label\n"never closed,b\n"more, text",a\n', "line 2.*quote"),
        ("a.csv", "text,label\nfine,a\nbare, comma,b\nmore,a\n", "line 3, has 3 cells"),
        ("a.csv", "1,2,a\n3,4,b\n5\n6,7,a\n", "line 3, has 1 cell"),
        ("a.tsv", 'text\tlabel\n"two\nlines"\ta\n"a" b\tb\n', "line 4.*quote"),
        ("a.ris", "Title: not a reference", "has no references"),
        ("a.json", '[{"text": "a"}\n{"text": "b"}]', "line 2.*Expecting ','"),
        ("a.json", '[{"text": "a"},\n{"text": "b"}', "line 2, is not valid JSON"),
        ("a.jsonl", "".join(f'{{"text": "a", "key{n}": 1}}\n' for n in range(3_000)), "different keys"),
        ("a.csv", "x,z,label\n1,2,a\n3,oops,b\n5,6,a\n", "line 3, column 'z': 'oops' is not a number"),
        ("a.csv", 'x,label\n"1,234",a\n5,b\n', "line 2.*decimals or thousands"),
        ("a.csv", "", "empty"),
        ("a.csv", "text,label\n", "no rows"),
        ("a.csv", "text,label\n" + "".join(f"some words,{n}\n" for n in range(30)), "wrong column"),
        ("a.csv", "text,label\n" + "".join(f"some words,{n // 3}\n" for n in range(3_300)), "limit is 1,000"),
        ("a.csv", as_csv([[row[0], *row] for row in ROWS], ("one", "two", "label")), "columns are: one, two, label"),
        ("a.csv", "text,text,label\na,b,c\n", "may be in 'text' or 'text'"),
        ("a.jsonl", '{"text": "a"}\n{"text": \n', "line 2"),
        ("a.jsonl", '{"text": "a", "text": "b"}', "'text' occurs twice"),
        ("a.jsonl", '{"text": "a", "label": ["x", "y"]}', "one label a row"),
        ("a.json", "[" * 101 + "]" * 101, "nested"),
        ("a.json", "[" * 100_000, "nested"),
        ("a.csv.gz", gzip.compress(as_csv().encode(), mtime=0)[:-20], "cannot be unpacked"),
        ("a.xlsx", b"not a workbook", "not a readable xlsx"),
        ("a.parquet", b"not a table", "not a readable Parquet"),
        ("a.xls", b"old", "Save a.xls as CSV"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_a_broken_or_ambiguous_file_is_refused_with_its_cause(tmp_path, name, data, message):
    with pytest.raises(AalError, match=message):
        load(tmp_path, name, data)


@pytest.mark.parametrize(
    "name, pack", [("a.csv", bytes), ("a.csv.gz", gzip.compress), ("a.zip", lambda data: zipped("a.csv", data))]
)
def test_the_unpacked_size_is_limited(tmp_path, monkeypatch, name, pack):
    monkeypatch.setattr(limits, "BYTES", limits.Limit(1_000, "bytes"))
    with pytest.raises(AalError, match="limit"):
        load(tmp_path, name, pack(as_csv().encode()))
    monkeypatch.setenv("AAL_MEMORY", "16")
    assert pairs(load(tmp_path, name, pack(as_csv().encode()))) == ROWS


@pytest.mark.parametrize(
    "limit, name, data",
    [
        ("ROWS", "a.csv", as_csv()),
        ("ROWS", "a.parquet", SAVED["columns.parquet"]),
        ("RECORD", "a.csv", as_csv()),
        ("RECORD", "a.json", SAVED["wrapped.json"]),
        ("COLUMNS", "a.csv", as_csv([range(30)], [f"x{n}" for n in range(30)])),
        ("NUMBERS", "a.csv", as_csv(NUMBERS, ("x", "z", "class"))),
        ("MIXED_CELLS", "a.csv", as_csv([[x, label, label] for x, _, label in NUMBERS], ("x", "z", "class"))),
        ("SIMULATED", "a.csv", as_csv()),
    ],
    ids=lambda value: str(value)[:12],
)
def test_each_limit_is_kept(tmp_path, monkeypatch, limit, name, data):
    monkeypatch.setattr(limits, limit, limits.Limit(20, "things"))
    monkeypatch.setattr(json_records, "CHUNK", 16)
    with pytest.raises(AalError, match=r"more than 20 things.*AAL_MEMORY"):
        load(tmp_path, name, data)


def test_joined_columns_empty_documents_and_a_5_mb_one(tmp_path, caplog):
    caplog.set_level("INFO")
    rows = [["Title", "word " * 1_000_000, "a"], ["Only a title", "", "b"], ["", "", "b"], ["Unlabelled", "", ""]]
    dataset = load(tmp_path, "a.csv", as_csv(rows, ("title", "abstract", "label")), text=["title", "abstract"])
    assert dataset.items[0].startswith("Title\n\nword") and len(dataset.items[0]) > 5_000_000
    assert dataset.targets.tolist() == [0, 1, -1, -1]
    assert "1 empty document" in caplog.text


@given(
    rows=st.lists(st.lists(st.text(st.sampled_from("ab1 ,;|\t\"'\r\né天=")), min_size=3, max_size=3), min_size=1),
    width=st.integers(1, 3),
    delimiter=st.sampled_from(",;\t"),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_what_the_csv_module_writes_reads_back_the_same(tmp_path_factory, rows, width, delimiter, quoting):
    header, rows = ["text", "b", "c"][:width], [[f"{row[0]}x", *row[1:width]] for row in rows]
    path = tmp_path_factory.mktemp("csv") / "a.csv"
    table = read_table(write_csv(path, [header, *rows], delimiter=delimiter if width > 1 else ",", quoting=quoting))
    assert (table.columns, table.rows) == (header, rows)


@pytest.mark.parametrize(
    "encoding, text",
    [
        ("cp1250", "Przesyłka dotarła późno, a opakowanie było całkowicie zniszczone."),
        ("cp1250", "Zásilka přišla pozdě a balení bylo úplně zničené, žádám vrácení peněz."),
        ("cp1250", "A csomag későn érkezett, és a dobozból hiányzott a töltő, kérem küldjék el újra."),
        ("cp1254", "Kargo çok geç geldi ve ürünün ambalajı tamamen yırtılmıştı, değişim istiyorum."),
        ("cp1251", "Посылка пришла поздно, и упаковка была полностью повреждена."),
        ("shift_jis", "荷物の到着が遅く、箱がひどく壊れていました。"),
    ],
)
def test_other_languages_code_pages(tmp_path, encoding, text):
    rows = [[f"{text} {number}", "ab"[number % 2]] for number in range(8)]
    assert pairs(load(tmp_path, "a.csv", as_csv(rows).encode(encoding))) == rows


def test_one_broken_byte_is_named_and_does_not_garble_the_rest(tmp_path):
    (path := tmp_path / "in.csv").write_bytes("text\nun café\nnaïve\n".encode() + b"it\x92s\n")
    with pytest.raises(AalError, match="line 4, is not valid utf-8"):
        read_table(path)

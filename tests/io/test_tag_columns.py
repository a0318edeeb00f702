"""Tags, as people and programs write them."""

import json

import pytest

from aal import AalError
from aal.io.extract import Wanted, labelled_items
from aal.io.read import read_table
from aal.records import Tags
from tests.helpers import write_csv

TEXTS = [f"message number {n} of these" for n in range(4)]
EXPECTED = [Tags.among("ab", "abc"), Tags.among("c", "abc"), Tags.among("", "abc"), None]


def read(path, **wanted):
    return labelled_items(read_table(path), Wanted(**{"multi_label": True} | wanted))


def written(tmp_path, header, rows):
    return write_csv(
        tmp_path / "in.csv", [["text", *header], *([text, *row] for text, row in zip(TEXTS, rows, strict=True))]
    )


@pytest.mark.parametrize("first", ["a|b", "a; b;", "b,a", "a\nb", '["a", "b"]', "['a', 'b']", "['a' 'b']", "a | b | a"])
def test_tags_in_one_cell(tmp_path, first):
    assert read(written(tmp_path, ["tags"], [[first], [" c"], ["[]"], [""]])).labels == EXPECTED


def test_lists_in_json(tmp_path):
    lines = (
        json.dumps({"text": text, "labels": own}) for text, own in zip(TEXTS, [["a", "b"], "c", [], None], strict=True)
    )
    (tmp_path / "in.jsonl").write_text("\n".join(lines))
    assert read(tmp_path / "in.jsonl").labels == EXPECTED


@pytest.mark.parametrize("wanted", [{}, {"label": "a, b,c"}, {"classes": list("abc")}])
def test_a_column_for_each_tag(tmp_path, wanted):
    rows = [[1, "TRUE", 0], [0, "FALSE", "yes"], [0, 0, "no"], ["", "", ""]]
    found = read(written(tmp_path, "abc", rows), **wanted)
    assert (found.labels, found.items.columns) == (EXPECTED, ("text",))


def test_an_empty_cell_is_unknown_beside_noes_and_absent_beside_ticks_alone(tmp_path):
    def first(rows):
        return read(written(tmp_path, "ab", rows * 2)).labels[0]

    assert first([[1, ""], [0, 1]]) == Tags.among("a", "a")
    assert first([["x", ""], ["", "x"]]) == Tags.among("a", "ab")


def test_a_class_with_a_comma_stays_whole_and_one_that_the_file_lacks_is_unknown(tmp_path):
    found = read(written(tmp_path, ["tags"], [["Fees, taxes"], ["a,b"], [""], [""]]), classes=["fees, taxes", "new"])
    assert found.labels[0] == Tags.among(["fees, taxes"], "ab")


def test_a_broken_list_is_refused_with_its_place(tmp_path):
    with pytest.raises(AalError, match="line 3, column 'tags'"):
        read(written(tmp_path, ["tags"], [["a"], ['["a", b]'], [""], [""]]))


@pytest.mark.parametrize(
    "labels, warns",
    [(["8", "20", "8,20", "8"], True), (["['a']"] * 4, True), (["Paris, TX", "Rome", "a|b", "Rome"], False)],
)
def test_labels_that_look_like_joined_tags_get_a_warning(tmp_path, labels, warns):
    found = read(written(tmp_path, ["label"], [[label] for label in labels]), multi_label=False)
    assert any("--multi-label" in note for note in found.table.notes) == warns

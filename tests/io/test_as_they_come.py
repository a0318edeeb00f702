"""Files as other programs and people write them."""

import csv
import io
import json
from datetime import date

import numpy as np
import openpyxl
import pandas as pd
import pytest
from PIL import Image

import aal
from aal.cli.main import main
from aal.errors import AalError
from aal.io.extract import Wanted, labelled_items
from aal.io.read import read_table
from aal.io.write import write_table
from tests.helpers import read_csv, write_csv
from tests.io.test_read import as_csv

TEXTS = [f"The {thing} {fault} again this week" for thing in ("kettle", "lamp", "door") for fault in ("leaks", "hums")]
LABELS = ["leak", "noise"] * 3
ROWS = list(map(list, zip(TEXTS, LABELS, strict=True)))


def with_labels(labels, header=("text", "label")):
    return as_csv(
        [[text, *(it if isinstance(it, list) else [it])] for text, it in zip(TEXTS, labels, strict=False)], header
    )


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        list(map(book.create_sheet(name).append, rows))
    return book


@pytest.mark.parametrize("null", ["NA", "NULL", r"\N", "#N/A", "#REF!", "nan", "#NV", "(null)"])
def test_a_null_is_no_label_and_no_text_unless_it_is_named_as_a_class(inspected, null):
    content = with_labels(["leak", null, "None"])
    assert inspected("a.csv", content)[1] == ["leak", None, "None"]
    assert inspected("a.csv", content, "--multi-label")[1] == [["leak"], None, ["None"]]
    assert inspected("a.csv", content, "--classes", f"leak,{null},None")[1] == ["leak", null, "None"]
    assert inspected("a.csv", as_csv([["Owls", null], [null, null]], ("title", "abstract")))[0] == ["Owls", ""]


@pytest.mark.parametrize("mark", ["N/A", "None", ".", "?"])
def test_a_placeholder_is_no_label_where_the_classes_leave_it_out(inspected, mark):
    content = with_labels(["leak", mark, "rust"])
    _, labels, notes = inspected("a.csv", content, "--classes", "leak,noise")
    assert labels == ["leak", None, "rust"] and f"Took {mark} as no label" in notes
    assert inspected("a.csv", content)[1] == inspected("a.csv", content, "--classes", f"leak,{mark}")[1]


@pytest.mark.parametrize(
    "name, head, row, foot",
    [
        ("r.tsv", '"text"\t"label"\n', '"{number}"\t"{text}"\t"{label}"\n', ""),
        ("markdown.txt", "| text | label |\n|:---|---|\n", "| {text} | {label} |\n", ""),
        ("sqlcmd.csv", "text,label\n----,-----\n", "{text},{label}\n", "\n(6 rows affected)\n"),
        ("psql.txt", "text|label\n", "{text}|{label}\n", "(6 rows)\n"),
    ],
)
def test_tables_as_r_markdown_and_databases_print_them(inspected, name, head, row, foot):
    rows = [row.format(number=number, text=text, label=label) for number, (text, label) in enumerate(ROWS, start=1)]
    assert inspected(name, head + "".join(rows) + foot)[:2] == (TEXTS, LABELS)


def test_a_first_text_that_starts_with_a_long_line_of_dashes_is_a_row(inspected):
    texts = ["-" * 200 + " Forwarded message", *TEXTS[1:]]
    assert inspected("a.csv", as_csv(list(map(list, zip(texts, LABELS, strict=True))), ("text", "label")))[0] == texts


def test_a_comma_in_every_text_is_not_taken_for_row_numbers(tmp_path):
    (tmp_path / "a.csv").write_text("text,label\n" + "".join(f"{text}, sadly,{label}\n" for text, label in ROWS))
    with pytest.raises(AalError, match="line 2, has 3 cells"):
        read_table(tmp_path / "a.csv")


@pytest.mark.parametrize("speaker, said", [("role", "content"), ("from", "value")])
def test_a_conversation_is_shown_turn_by_turn(inspected, speaker, said):
    turns = [[("user", text), ("bot", None), ("bot", [{"type": "text", "text": "Sorry"}])] for text in TEXTS]
    rows = [{"id": n, "chat": [{speaker: who, said: it} for who, it in own]} for n, own in enumerate(turns)]
    shown = [f"user: {text}\nbot: Sorry" for text in TEXTS]
    assert inspected("a.json", json.dumps(rows))[0] == shown
    assert inspected("a.csv", as_csv([[json.dumps(row["chat"]), "a"] for row in rows], ("chat", "label")))[0] == shown


@pytest.mark.parametrize(
    "header, cells, options",
    [
        (["label"], {"leak": ["leak"], "noise": ["noise"]}, []),
        (["outcome"], {"leak": [1], "noise": [0]}, ["--label", "outcome"]),
        (["leak", "noise"], {"leak": [1, 0], "noise": [0, 1]}, ["--label", "leak,noise"]),
        (["faults"], {"leak": ["leak;wet"], "noise": ["noise"]}, ["--label", "faults", "--multi-label"]),
    ],
)
def test_an_export_of_rows_does_not_learn_from_the_column_that_its_labels_came_from(
    inspected, tmp_path, serve, header, cells, options
):
    rows = [[n / 2, n % 3, *(cells[label] if n < 20 else [""] * len(header))] for n, label in enumerate(LABELS * 5)]
    first = inspected("a.csv", as_csv(rows, ["size", "age", *header]), *options)
    server = serve("label", "a.csv", "--workspace", "w", *options)
    assert inspected("out.csv", server.client.get("/api/export?format=csv").content, *options[2:])[:2] == first[:2]


def test_spacys_categories_and_githubs_labels(inspected):
    rows = [{"text": text, "cats": {it: float(it == label) for it in LABELS}} for text, label in ROWS]
    assert inspected("a.json", json.dumps(rows))[1] == LABELS
    rows = [{"body": text, "labels": [{"id": 7, "name": label}]} for text, label in ROWS]
    assert inspected("a.json", json.dumps(rows), "--multi-label")[1] == [[label] for label in LABELS]


@pytest.mark.parametrize(
    "name, content",
    [("a.xml", "<xml><records></records></xml>"), ("a.txt", "1. Sleep. 2019;28:1.\n\nOwls.\n\nPMID: 123\n\n")],
)
def test_references_in_a_form_that_cannot_be_read_are_not_taken_line_by_line(tmp_path, name, content):
    (tmp_path / name).write_text(content)
    with pytest.raises(AalError, match="again, as RIS"):
        read_table(tmp_path / name)


def test_a_class_called_na_comes_back_from_an_export(inspected):
    assert inspected("a.csv", with_labels(["NA", "EU"], ("text", "aal_label")))[1] == ["NA", "EU"]


def test_a_full_stop_and_wide_letters_make_no_new_class(inspected):
    typed = ["leak", "leak.", "ｌｅａｋ", "leak", "C", "C#"]
    assert inspected("a.csv", with_labels(typed))[1] == ["leak"] * 4 + ["C", "C#"]


def test_stray_quotes_swallow_no_row_and_real_ones_still_hold_a_line_break(inspected):
    texts = ['"The kettle leaks', 'The 5" pipe hums', 'It says "no"', '"It hums', "A lamp", 'The gap is 2"']
    assert inspected("a.tsv", "text\tlabel\n" + "".join(f"{it}\tleak\n" for it in texts))[0] == texts
    csv.writer(quoted := io.StringIO(), delimiter="\t").writerows(
        [["text", "label"], ["One\n\ttwo\nthree", "a"], *ROWS]
    )
    assert inspected("a.tsv", quoted.getvalue())[0] == ["One\n\ttwo\nthree", *TEXTS]


def test_stray_quotes_among_commas_are_undone_or_warned_of(inspected):
    content = as_csv(ROWS, ("text", "label")).replace(TEXTS[0], f'"{TEXTS[0]}').replace(TEXTS[1], f'{TEXTS[1]}"')
    assert inspected("a.csv", content)[1] == LABELS
    assert "quotes on line 2" in inspected("a.csv", content + '"Wet, and loud",leak\n')[2]


def test_a_column_for_each_annotator(inspected):
    content = with_labels([["leak", "Leak", "noise"], ["leak", "", "noise"]], ("text", "ann", "bo", "cy"))
    assert inspected("a.csv", content, "--label", "ann,bo,cy")[1] == ["leak", None]


def test_a_short_first_row_is_no_header_if_its_label_comes_again_and_a_doubt_is_said(inspected):
    assert inspected("a.csv", as_csv(ROWS, ("Help", "leak")))[:2] == (["Help", *TEXTS], ["leak", *LABELS])
    assert inspected("a.csv", with_labels([0, 1] * 3, ("Help", 1)))[0] == ["Help", *TEXTS]
    assert "--no-header" in inspected("a.csv", as_csv(ROWS, ("Help", "other")))[2]
    assert "--no-header" in inspected("a.csv", "fig\npear\nplum\nlime\n")[2]


@pytest.mark.parametrize("last", [["Total", 21, 210], ["TOTAL:", 21, None], [None, 21, 210], ["Summe", "=SUM(B2:B7)"]])
def test_a_row_of_totals_is_no_item(tmp_path, last):
    rows = [["name", "count", "price"], *([text, number, 10 * number] for number, text in enumerate(TEXTS, 1))]
    workbook(one=[*rows, last]).save(tmp_path / "a.xlsx")
    assert (table := read_table(tmp_path / "a.xlsx")).texts(0) == TEXTS and "totals on line 8" in " ".join(table.notes)


def test_somebody_may_have_written_total(inspected):
    assert inspected("a.csv", with_labels([0, 1] * 3) + "total,1\n")[0] == [*TEXTS, "total"]


def test_sheets_with_the_same_columns_are_joined_and_the_others_are_named(inspected, tmp_path):
    flipped = [row[::-1] for row in [["Text", "Label"], *ROWS[2:]]]
    workbook(May=[["text", "label"], *ROWS[:2]], About=[["Made in June"]], June=flipped).save(tmp_path / "a.xlsx")
    texts, labels, notes = inspected("a.xlsx", None)
    assert (texts, labels) == (TEXTS, LABELS) and "the sheets 'About'" in notes
    assert inspected("a.xlsx", None, "--sheet", "may")[0] == TEXTS[:2]


def test_a_merged_cell_fills_its_rows_and_a_hidden_column_waits_to_be_named(inspected, tmp_path):
    rows = [["age", "score", "label"], *([20 + it, it % 2, "old" if it in (0, 4) else None] for it in range(6))]
    book = workbook(one=rows)
    book["one"].merge_cells("C2:C4")
    book["one"].column_dimensions["B"].hidden = True
    book.save(tmp_path / "a.xlsx")
    texts, labels, notes = inspected("a.xlsx", None)
    assert labels == ["old"] * 3 + [None, "old", None] and texts[0] == "age: 20" and "from: 'score'" in notes
    assert inspected("a.xlsx", None, "--use", "age,score")[0][0] == "age: 20\nscore: 0"


def test_one_hot_columns(inspected, tmp_path):
    ticks = [[1, 0], [0, 1], [0, 0], ["", ""]]
    wanted = ["leak", "noise", None, None]
    assert inspected("a.csv", with_labels(ticks, ("text", "Leak", "noise")), "--classes", "leak,noise")[1] == wanted
    assert inspected("a.csv", with_labels(ticks, ("text", "leak", "noise")), "--label", "leak,noise")[1] == wanted
    assert (
        inspected("a.csv", pd.get_dummies(pd.DataFrame({"text": TEXTS, "label": LABELS}), columns=["label"]).to_csv())[
            1
        ]
        == LABELS
    )
    (tmp_path / "a.csv").write_text(with_labels([[1, 0], [1, 1]], ("text", "leak", "noise")))
    with pytest.raises(AalError, match=r"line 3, has both leak and noise.*--multi-label"):
        labelled_items(read_table(tmp_path / "a.csv"), Wanted(classes=["leak", "noise"]))


def test_rows_of_one_text_are_votes_and_a_tie_is_no_label(inspected):
    votes = [(0, "leak"), (0, "leak"), (0, "noise"), (1, "leak"), (1, "noise")]
    content = as_csv([[TEXTS[item], label, who] for who, (item, label) in enumerate(votes)], ("text", "label", "rater"))
    assert inspected("a.csv", content)[1] == ["leak"] * 3 + [None] * 2
    tags = as_csv([[TEXTS[0], it] for it in ("a|b", "a", "a|b|c")], ("text", "tags"))
    assert inspected("a.csv", tags, "--multi-label")[1] == [["a", "b"]] * 3


def test_equal_rows_of_numbers_keep_their_own_outcomes(inspected):
    assert inspected("a.csv", "x,y,label\n1,2,a\n1,2,b\n1,2,b\n3,4,a\n")[1] == ["a", "b", "b", "a"]


@pytest.mark.parametrize("is_flat", [False, True])
def test_argillas_responses_are_labels_and_its_suggestions_and_drafts_are_not(inspected, is_flat):
    said = [[("leak", "submitted"), ("noise", "submitted"), ("leak", "submitted")], [("leak", "discarded")], []]
    records = [
        {
            "text": text,
            "kind.responses": [it for it, _ in own],
            "kind.responses.status": [it for _, it in own],
            "kind.suggestion": "noise",
        }
        if is_flat
        else {
            "fields": {"text": text},
            "suggestions": {"kind": {"value": "noise"}},
            "responses": {"kind": [{"value": it, "status": status} for it, status in own]},
        }
        for text, own in zip(TEXTS, said, strict=False)
    ]
    assert inspected("a.jsonl", "\n".join(map(json.dumps, records)))[:2] == (TEXTS[:3], ["leak", None, None])


@pytest.mark.parametrize(
    ("cells", "tags", "options"),
    [
        (["a#b", "a", "C##b"], [["a", "b"], ["a"], ["C#", "b"]], ()),
        (["C#", "#news"], [["C#"], ["#news"]], ()),
        (['{"choices": ["a", "b"]}', "a"], [["a", "b"], ["a"]], ()),
        (["Price, Help (mail, phone)", "Price"], [["Help (mail, phone)", "Price"], ["Price"]], ()),
        (["Yes, at times, Never", "Never"], [["Never", "Yes, at times"], ["Never"]], ()),
        (["Rome, Italy, Oslo", "Oslo"], [["Oslo", "Rome, Italy"], ["Oslo"]], ("--classes", '"Rome, Italy",Oslo')),
        (["a, b", "a, b", "c"], [["a", "b"], ["a", "b"], ["c"]], ()),
    ],
)
def test_tags_in_one_cell(inspected, cells, tags, options):
    assert inspected("a.csv", with_labels(cells), "--multi-label", *options)[1] == tags


def test_jiras_repeated_columns_all_count_and_its_summary_is_the_title(inspected):
    content = as_csv(
        [["Lamp", "A-1", "It hums", "a", "b"], ["Door", "A-2", "", "a", ""]],
        ("Summary", "Issue key", "Description", "Labels", "Labels"),
    )
    for options in ([], ["--label", "Labels"]):
        assert inspected("a.csv", content, "--multi-label", *options)[:2] == (
            ["Lamp\n\nIt hums", "Door"],
            [["a", "b"], ["a"]],
        )


def test_a_chats_pieces_are_joined(inspected):
    pieces = [
        ["See ", {"type": "link", "text": "the help"}, "!"],
        [{"type": "text", "text": "Look"}, {"type": "image"}],
        "Hi",
    ]
    assert inspected("a.json", json.dumps({"messages": [{"text": it} for it in pieces]}))[0] == [
        "See the help!",
        "Look",
        "Hi",
    ]


def test_train_and_test_are_no_classes(inspected, tmp_path):
    for shade, name in enumerate(["test/cat/a.png", "test/b.png", "train/cat/c.png", "train/train/d.png"]):
        (tmp_path / "pets" / name).parent.mkdir(parents=True, exist_ok=True)
        Image.new("RGB", (40, 40), (shade, 0, 0)).save(tmp_path / "pets" / name)
    assert inspected("pets", None)[1] == [None, "cat", "cat", "train"]
    assert inspected("pets/train", None, str(tmp_path / "pets/test"))[1] == ["cat", "train", None, "cat"]


def test_a_point_marks_thousands_in_a_file_with_decimal_commas(tmp_path):
    def rent(content):
        (tmp_path / "a.csv").write_text(content)
        return labelled_items(read_table(tmp_path / "a.csv"), Wanted(use=["rent"])).items.values[:, 0].tolist()

    assert rent("rent;size\n1.200;45,5\n950;30\n") == [1200, 950] and rent("rent,size\n1.200,4\n950,3\n") == [1.2, 950]
    with pytest.raises(AalError, match=r"line 2.*--decimal"):
        rent("rent;size\n1.200;45\n950;30\n")


def test_dates_go_by_their_whole_column_also_in_a_file_to_predict(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    days = [date(2024, month, day) for month in range(1, 13) for day in (1, 2, 11, 12, 25)]
    labels = ["early" if it.month < 7 else "late" for it in days]
    for name, form in (("us.csv", "%m/%d/%Y"), ("uk.csv", "%d/%m/%Y")):
        (tmp_path / name).write_text(
            "desk, day, label\n" + "".join(f"A, {it:{form}}, {label}\n" for it, label in zip(days, labels, strict=True))
        )
    rows = labelled_items(read_table("us.csv"), Wanted()).items.values
    aal.pool_learner(rows, labels=labels).save("m.aal")
    assert main(["predict", "m.aal", "uk.csv", "--out", "out.csv"]) == 0
    assert np.mean([row["aal_prediction"] for row in read_csv(tmp_path / "out.csv")] == np.array(labels)) > 0.95


def test_parquet_is_written_with_its_types(tmp_path):
    frame = pd.DataFrame(
        {"text": TEXTS[:2], "n": [1, 2], "day": [date(2024, 1, 2)] * 2, "deep": [{"a": 1.5}, {"a": None}]}
    )
    frame.to_parquet(tmp_path / "a.parquet")
    added = {"aal_label": [["a"], None], "mixed": [1, "x"], "none": [None, None]}
    write_table(tmp_path / "b.parquet", read_table(tmp_path / "a.parquet"), added)
    back = pd.read_parquet(tmp_path / "b.parquet")
    pd.testing.assert_frame_equal(back[frame.columns], pd.read_parquet(tmp_path / "a.parquet"))
    assert list(back["aal_label"][0]) == ["a"] and list(back["mixed"]) == ["1", "x"] and back["none"].isna().all()


def test_several_files_are_one_table_and_each_row_keeps_its_source(inspected, tmp_path, capsys):
    write_csv(tmp_path / "b.csv", [["label", "body"], *(row[::-1] for row in ROWS[3:])])
    assert inspected("a.csv", as_csv(ROWS[:3], ("text", "label")), str(tmp_path / "b.csv"))[:2] == (TEXTS, LABELS)
    assert (table := read_table(tmp_path)).texts(table.find("aal_file")) == ["a.csv"] * 3 + ["b.csv"] * 3
    write_csv(tmp_path / "c.csv", [["x", "y"], [1, 2]])
    assert main(["inspect", str(tmp_path)]) == 2 and "c.csv shares no column with a.csv" in capsys.readouterr().err

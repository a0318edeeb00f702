import io
import json

import pandas as pd
import pyarrow
import pytest
from pyarrow import parquet

from aal.cli.main import main
from tests.io.test_read import as_csv

TEXTS = [f"The kettle on shelf {n} leaks at the lid" for n in range(6)]


def lines(*records):
    return "\n".join(json.dumps({"text": text, **record}) for text, record in zip(TEXTS, records, strict=False))


def task(text, *annotations):
    def annotation(choices):
        results = [{"from_name": name, "type": "choices", "value": {"choices": it}} for name, it in choices.items()]
        return {"result": results, "was_cancelled": "skipped" in choices}

    said = list(map(annotation, annotations))
    return {"id": 7, "annotations": said, "file_upload": "a long name.csv", "data": {"complaint": text}, "inner_id": 3}


STUDIO = [
    task(TEXTS[0], {"mood": ["sad"], "part": ["lid"]}),
    task(TEXTS[1], {"mood": ["glad"]}, {"mood": ["sad"]}, {"mood": ["glad"]}),
    task(TEXTS[2], {"mood": ["sad"], "skipped": []}),
    task(TEXTS[3]),
]


@pytest.mark.parametrize(
    "options, labels",
    [
        ((), ["sad", "glad", None, None]),
        (("--label", "part"), ["lid", None, None, None]),
        (("--classes", "lid,base"), ["lid", None, None, None]),
        (("--multi-label",), [["sad"], ["glad"], None, None]),
        (("--label", "none"), [None] * 4),
    ],
)
def test_label_studio(inspected, options, labels):
    assert inspected("a.json", json.dumps(STUDIO), *options)[:2] == (TEXTS[:4], labels)


@pytest.mark.parametrize(
    "proposed, options, labels",
    [
        ("LEAK LEAK LEAK", (), ["LEAK", "not LEAK", None]),
        ("LEAK LEAK LEAK", ("--label", "label", "--classes", "LEAK,FINE"), ["LEAK", "FINE", None]),
        ("LEAK LEAK LEAK", ("--classes", "LEAK,FINE,RUST"), ["LEAK", None, None]),
        ("LEAK RUST LEAK", (), ["LEAK", None, None]),
    ],
)
def test_prodigy_proposals(inspected, proposed, options, labels):
    answered = zip(proposed.split(), ("accept", "reject", "ignore"), strict=True)
    assert inspected("a.jsonl", lines(*({"label": a, "answer": b} for a, b in answered)), *options)[1] == labels


def test_prodigy_choices_and_a_file_that_only_has_an_answer_column(inspected):
    chosen = [{"accept": ["leak"], "answer": answer} for answer in ("accept", "ignore")]
    assert inspected("a.jsonl", lines(*chosen))[1] == ["leak", None]
    assert inspected("a.jsonl", lines({"label": "a", "answer": "reject"}, {"label": "b", "answer": "Tea"}))[1] == [
        "a",
        "b",
    ]


def test_doccano(inspected):
    file = lines({"label": ["leak"]}, {"label": []}, {"label": ["rust"]})
    for options in ((), ("--classes", "leak,rust")):
        assert inspected("a.jsonl", file, *options)[1] == ["leak", None, "rust"]
    assert inspected("a.csv", pd.read_json(io.StringIO(file), lines=True).to_csv())[1] == ["leak", None, "rust"]
    tags = lines({"label": ["leak", "rust"], "Comments": []}, {"label": [], "Comments": []})
    assert inspected("a.jsonl", tags, "--multi-label")[1] == [["leak", "rust"], None]


def test_a_nested_name_does_not_outrank_the_records_own_prose(tmp_path, capsys):
    records = [
        {"said": text, "user": {"description": f"I like tea and {n} long walks"}} for n, text in enumerate(TEXTS)
    ]
    (tmp_path / "a.json").write_text(json.dumps(records))
    assert main(["inspect", str(tmp_path / "a.json")]) == 2
    assert "may be in 'said' or 'user.description'" in capsys.readouterr().err


@pytest.mark.parametrize(
    "given, options, labels",
    [
        ([-1, -1], (), [None, None]),
        ([-1, 1], (), ["-1", "1"]),
        ([-1, 1], ("--classes", "0,1"), [None, "1"]),
        ([-1, -1], ("--classes=-1,1",), ["-1", "-1"]),
    ],
)
def test_minus_one(inspected, given, options, labels):
    _, found, notes = inspected("a.jsonl", lines(*({"label": it} for it in given)), *options)
    assert (found, "-1 as no label" in notes) == (labels, None in labels)


def test_class_names_in_a_parquet_files_metadata(inspected, tmp_path):
    facts = {"info": {"features": {"label": {"names": ["fine", "leak"], "_type": "ClassLabel"}}}}
    table = pyarrow.table({"text": TEXTS[:3], "label": [1, -1, 0]}, metadata={"huggingface": json.dumps(facts)})
    parquet.write_table(table, tmp_path / "a.parquet")
    assert inspected("a.parquet", None)[1] == ["leak", None, "fine"]
    assert inspected("a.parquet", None, "--classes", "0,1")[1] == ["1", None, "0"]


def test_whole_numbers_that_pandas_wrote_with_a_point(inspected):
    file = pd.DataFrame({"text": TEXTS[:4], "class": [2, None, -1, 10]}).to_csv()
    assert inspected("a.csv", file, "--classes", "2,10")[1] == ["2", None, None, "10"]


def test_a_path_through_a_list(inspected):
    file = "\n".join(json.dumps({"turns": [{"said": "Hello"}, {"said": text}], "by": {"a.b": "x"}}) for text in TEXTS)
    assert inspected("a.jsonl", file, "--text", "turns.1.said", "--label", "by.a.b")[:2] == (TEXTS, ["x"] * 6)


ANSWERS = [
    [f"2025-01-0{n + 1} 09:00:00", f"R_{n}x", "10.0.0.1", ["Yes", "No"][n % 2], it] for n, it in enumerate(TEXTS)
]
QUESTIONS = ["Would you buy from our shop again some day?", "Please describe in your own words what went wrong."]
IMPORT_IDS = [json.dumps({"ImportId": name}, separators=",:") for name in "abcde"]
CODES, WORDING = ["StartDate", "ResponseId", "IPAddress", "Q1", "Q2"], ["Start Date", "Response ID", "IP Address"]


@pytest.mark.parametrize(
    "headings",
    [
        [CODES, [*WORDING, *QUESTIONS], IMPORT_IDS],
        [CODES, [*WORDING, *QUESTIONS]],
        [["Start Date", "Respondent ID", "Collector ID", *QUESTIONS], ["", "", "", "Response", "Open-Ended Response"]],
        [["Zeitstempel", "Which of our shops did you go to?", "From where did you fill in this form?", *QUESTIONS]],
    ],
)
def test_surveys(inspected, headings, either_size):
    assert inspected("a.csv", as_csv([*headings, *ANSWERS], None), "--label", "4")[:2] == (TEXTS, ["Yes", "No"] * 3)


def test_two_columns_without_names_are_a_text_and_its_label(inspected):
    assert inspected("a.csv", as_csv([row[3:] for row in ANSWERS], None))[:2] == (TEXTS, ["Yes", "No"] * 3)


def test_the_summary_says_what_was_done_and_nothing_is_written(tmp_path, caplog):
    rows = [[n, f"\x1b[2J{text}", "leak" * (n < 2)] for n, text in enumerate(TEXTS)]
    (tmp_path / "a.csv").write_text("Kettles\n" + as_csv(rows, ("ref", "body", "label"), delimiter=";"), "utf-16")
    assert main(["inspect", str(tmp_path / "a.csv")]) == 0
    for part in ("6 rows", "semicolons", "utf-16", "1 row above", "in 'body'", "from: 'ref'", "'leak' 2", TEXTS[2]):
        assert part in caplog.text
    assert "\x1b" not in caplog.text and len(list(tmp_path.iterdir())) == 1

import pytest

from aal import AalError
from aal.io.descriptions import read_descriptions

MEANT = {"no": "Says no, politely: déjà vu", "2": "Both"}


@pytest.mark.parametrize(
    "name, content",
    [
        ("a.txt", "\ufeffno : Says no, politely: déjà vu\r\n\r\n2: Both\r\n"),
        ("a.txt", "no\tSays no, politely: déjà vu\n2\tBoth"),
        ("a.yaml", "no: 'Says no, politely: déjà vu'\n2: Both\n"),
        ("a.json", '{"no": "Says no, politely: déjà vu", "2": "Both"}'),
        ("a.csv", 'class,Description\nno,"Says no, politely: déjà vu"\n2,Both\n'),
        ("a.csv", "no;Says no, politely: déjà vu\n2;Both\n"),
        (
            "a.jsonl",
            '{"class": "no", "description": "Says no, politely: déjà vu"}\n{"class": 2, "description": "Both"}',
        ),
    ],
)
def test_each_way_to_write_them(tmp_path, name, content):
    (tmp_path / name).write_bytes(content.encode())
    assert read_descriptions(tmp_path / name) == MEANT


@pytest.mark.parametrize(
    "name, content, cause",
    [
        ("a.txt", "a: one\ntwo", "line 2, has no colon"),
        ("a.txt", "a: one\nA: two", "twice"),
        ("a.txt", "", "does not name a class"),
        ("a.json", '{"a": ', "Cannot read"),
        ("a.yaml", "- a\n- b", "does not map"),
        ("a.csv", "a,b,c\n1,2,3", "3 columns"),
    ],
)
def test_a_fault_is_named(tmp_path, name, content, cause):
    (tmp_path / name).write_text(content)
    with pytest.raises(AalError, match=cause):
        read_descriptions(tmp_path / name)

import re

import pytest

from tests.helpers import ROOT, photos

PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted(ROOT.glob("docs/*.md"))]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files(page):
    targets = re.findall(r"\]\((?!http|#)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_examples_of_each_kind_run(tmp_path, monkeypatch, image_model):
    monkeypatch.chdir(tmp_path)
    photos(tmp_path / "photos", 6, in_class_folders=False)
    examples = re.findall(r"```python\n(.*?)```", (ROOT / "docs/kinds.md").read_text(encoding="utf-8"), re.DOTALL)
    for example in examples:
        exec(example.replace('["features.name=facebook/dinov2-small"]', repr(image_model)), {})
    assert len(examples) == 4


def test_the_python_examples_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    examples = re.findall(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text(encoding="utf-8"), re.DOTALL)
    for example in examples:
        exec(example, {})
    assert len(examples) == 5 and (tmp_path / "model.aal").exists()

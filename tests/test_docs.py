import re

import numpy as np
import pytest

from aal.costs.learned import LearnedCost
from aal.records import Query
from tests.helpers import ROOT, photos, read_csv

PAGES = [*sorted(ROOT.glob("*.md")), *sorted(ROOT.glob("docs/*.md"))]


def python_examples(page):
    return re.findall(r"```python\n(.*?)```", (ROOT / page).read_text(encoding="utf-8"), re.DOTALL)


def anchors(page):
    prose = re.sub(r"```.*?```", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)
    return {re.sub(r"[^\w -]", "", it.lower()).replace(" ", "-") for it in re.findall(r"^#+ (.*)", prose, re.MULTILINE)}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files(page):
    targets = re.findall(r"\]\((?!http|#)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_headings(page):
    links = re.findall(r"\]\((?!http)([^)#]*)#([^)]+)\)", page.read_text(encoding="utf-8"))
    assert [(file, name) for file, name in links if name not in anchors(page.parent / (file or page.name))] == []


def test_the_readmes_example_runs(tmp_path, monkeypatch, default_encoder):
    monkeypatch.chdir(tmp_path)
    (example,) = python_examples("README.md")
    exec(example, {})
    assert (tmp_path / "model.aal").exists()


def test_the_examples_of_each_kind_run(tmp_path, monkeypatch, image_model):
    monkeypatch.chdir(tmp_path)
    photos(tmp_path / "photos", 6, in_class_folders=False)
    examples = python_examples("docs/kinds.md")
    for example in examples:
        exec(example.replace('["features.name=facebook/dinov2-small"]', repr(image_model)), {})
    assert len(examples) == 4


def test_the_python_examples_run(tmp_path, monkeypatch, default_encoder):
    monkeypatch.chdir(tmp_path)
    examples = python_examples("docs/python.md")
    for example in examples:
        exec(example, {})
    assert len(examples) == 5 and (tmp_path / "model.aal").exists()


def test_the_figures_on_timed_answers(real_data):
    rows = read_csv(real_data("human-timings.csv"))
    queries = [Query(0, "first", int(row["words"]), row["snippet"]) for row in rows]
    seconds, learned = np.array([float(row["seconds"]) for row in rows]), LearnedCost()
    learned.fit_times(queries[:200], seconds[:200])
    forecasts = {
        "`cost=learned`": learned.seconds_for(queries[200:]),
        "The reading speed that it starts from": LearnedCost().seconds_for(queries[200:]),
        "The median time": np.median(seconds[:200]),
    }
    page = (ROOT / "docs/recommended.md").read_text(encoding="utf-8")
    for name, forecast in forecasts.items():
        assert f"| {name} | {np.abs(forecast - seconds[200:]).mean():.1f} s |" in page

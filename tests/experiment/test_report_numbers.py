"""Targets, intervals and figures, mostly on made-up curves."""

import json
import re
import shutil

import numpy as np
import pytest
from matplotlib.text import Text

from aal.cli.main import main
from aal.config.compose import compose
from aal.experiment.report.people import people_behind
from tests.helpers import SAMPLES, read_csv, simulate, write_csv

PHONE = 358  # The pixels that a screen of 390 leaves for a figure.


def made_up(folder, name, ends, budget=100, spent=100, final=None, **facts):
    """Write a run of three classes, each of whose trials rises in a straight line from 0.2 to its end."""
    summary = json.loads((SAMPLES / "run_1/summary.json").read_text()) | {"budget": budget, "oracle": [], **facts}
    summary["settings"]["choices"]["strategy"] = name
    summary["final"] = {"spent": [spent] * len(ends), **(final or {})}
    (folder / name).mkdir()
    (folder / name / "summary.json").write_text(json.dumps(summary))
    rows = [
        [trial, *row] for trial, end in enumerate(ends) for row in ([0, 0, 0, *[0.2] * 3], [spent, 1, 1, *[end] * 3])
    ]
    header = ["trial", "spent", "queries", "labels", "auc", "accuracy", "balanced_accuracy"]
    write_csv(folder / name / "curve.csv", [header, *rows])
    write_csv(folder / name / "queries.csv", [["trial", "size", "seconds"], *([n, 9, spent] for n in range(len(ends)))])


@pytest.fixture
def figures(monkeypatch):
    """Collect figures by their file's name, and leave them undrawn."""
    found = {}

    def keep(figure, path):
        found[path.name] = figure
        path.parent.mkdir(exist_ok=True)
        path.touch()

    for module in ("plots", "report.figures"):
        monkeypatch.setattr(f"aal.experiment.{module}.save", keep)
    return found


@pytest.fixture
def report(tmp_path, figures):
    def write(*options):
        assert main(["report", str(tmp_path), *options]) == 0
        return read_csv(tmp_path / "report/table.csv"), (tmp_path / "report/report.md").read_text(encoding="utf-8")

    return write


@pytest.mark.parametrize(
    "metric, facts, weakest, target",
    [
        ("auc", {}, 0.625, "0.625"),
        ("auc", {}, 0.505, "0.875"),
        ("accuracy", {}, 0.345, "0.345"),
        ("accuracy", {}, 0.335, "0.875"),
        ("accuracy", {"chance": {"accuracy": 0.8}}, 0.75, "0.875"),
        ("accuracy", {"chance": {"accuracy": 0.9}}, 0.75, ""),
    ],
)
def test_the_default_target_is_above_chance(tmp_path, report, metric, facts, weakest, target):
    made_up(tmp_path, "weak", [weakest], **facts)
    made_up(tmp_path, "strong", [0.875])
    table, page = report("--metric", metric)
    assert {row["target"] for row in table} == {target}
    assert ("there is no target" in page) == (not target)


def test_the_default_target_is_not_rounded_down_to_the_start(tmp_path, report):
    made_up(tmp_path, "slow", [0.2065], chance={"accuracy": 0.1})
    assert report("--metric", "accuracy")[0][0]["target"] == "0.2065"


def test_a_target_of_ones_own_is_kept_with_a_warning(tmp_path, report):
    made_up(tmp_path, "one", [0.9])
    table, page = report("--target", "0.4")
    assert table[0]["target"] == "0.4" and "no better than chance" in page


def test_a_trial_that_never_reaches_the_target_counts_as_the_slowest(tmp_path, report):
    made_up(tmp_path, "most", [1.0, 0.7, 0.3])
    made_up(tmp_path, "rare", [1.0, 0.3, 0.3])
    table, page = report("--target", "0.6")
    assert re.search(r"most +\| 2 of 3 +\| 80 +\| 50 +\| not reached", page)
    assert re.search(r"rare +\| 1 of 3 +\| not reached +\| 50 +\| not reached", page)
    assert float(table[0]["to_target_median"]) == pytest.approx(80) and table[1]["to_target_median"] == ""


def test_no_interval_has_an_impossible_end(tmp_path, report):
    made_up(tmp_path, "wide", [0.99, 0.9, 0.6], final={"answers_at_stop": [350, 500, None]})
    made_up(tmp_path, "calm", [0.6, 0.61, 0.62], final={"answers_at_stop": [20, 21, 22]})
    _, page = report()
    assert "0.830 (0.323 to 1.000)" in page and "425.0 (0.0 to 1378.0) in 2 of 3 trials" in page
    assert "21.0 ± 2.5" in page
    for mean, margin in re.findall(r" (0\.\d+) ± ([\d.]+)", page):
        assert float(mean) - float(margin) >= 0 and float(mean) + float(margin) <= 1


def test_each_curve_ends_at_its_budget(tmp_path, report, figures):
    made_up(tmp_path, "over", [0.8], budget=100, spent=150)
    made_up(tmp_path, "under", [0.8], budget=60, spent=30)
    report()
    over, under = figures["curves.png"].axes[0].get_lines()
    assert over.get_xydata()[-1] == pytest.approx([100, 0.6]) and under.get_xydata()[-1] == pytest.approx([60, 0.8])
    assert [line.get_xdata()[-1] for line in figures["questions.png"].axes[0].get_lines()] == [100, 30]


def test_a_runs_own_plot_ends_at_the_budget_and_its_log_names_the_people(tmp_path, figures, caplog):
    caplog.set_level("INFO")
    assert simulate(tmp_path, "dataset.documents=200", "default_seconds=20", plots=True)["final"]["spent"][0] > 20
    assert {axes.get_xlim() for axes in figures["curve.png"].axes} == {(0, 20)}
    assert "People in the IMDB study: 53% at 10 words" in caplog.text and "only stand in" in caplog.text


@pytest.mark.parametrize(
    "words, name, stands_in",
    [
        ("dataset=imdb", "People in the IMDB study", False),
        ("dataset=sraa", "People in the SRAA study", False),
        ("dataset=newsgroups", "People in the IMDB study", True),
        ("dataset=imdb oracle.rates={10:0.9}", "Your own rates", False),
    ],
)
def test_whose_rates_they_are(words, name, stands_in):
    settings = compose(words.split())
    rates = settings.components["oracle"]["rates"]
    people = people_behind({"sizes": list(rates), "target": list(rates.values())}, settings.choices["dataset"])
    assert (people.name, "stand in" in people.source) == (name, stands_in)


def test_figures_name_the_people_and_are_legible_on_a_phone(tmp_path, report, figures):
    summary = json.loads((shutil.copytree(SAMPLES / "run_1", tmp_path / "run") / "summary.json").read_text())
    summary["settings"]["choices"]["strategy"] = "a_long_name " * 6
    (shutil.copytree(tmp_path / "run", tmp_path / "long") / "summary.json").write_text(json.dumps(summary))
    assert "| People in the IMDB study" in report()[1]
    assert "People in the IMDB study" in [text.get_text() for text in figures["sizes.png"].legends[0].get_texts()]
    for name in ("curves.png", "sizes.png", "sizes_shown.png"):
        figure = figures[name]
        smallest = min(text.get_fontsize() for text in figure.findobj(Text) if text.get_text())
        assert smallest / 72 * PHONE / figure.get_figwidth() >= 11
        figure.draw_without_rendering()
        drawn = figure.get_tightbbox()
        assert np.all(drawn.min >= 0) and np.all(drawn.max <= figure.get_size_inches())


def test_a_baseline_sets_the_target_the_ratios_and_the_tests(tmp_path, report):
    """From 0.2, a line that ends at 0.8 passes 0.5 halfway."""
    for data, fast in (("one", 0.8), ("two", 1.4)):
        (tmp_path / data).mkdir()
        facts = {"data": {"description": data, "classes": list("abc"), "fingerprint": data}}
        for name, end in (("random", 0.5), ("fast", fast), ("slow", 0.4)):
            made_up(tmp_path / data, name, [end - 0.01, end, end + 0.01], **facts)
    table, page = report("--baseline", "random")
    assert {row["target"] for row in table} == {"0.5"} and "reaches 0.500" in page
    found = {(row["data"].split(":")[0], row["run"]): row for row in read_csv(tmp_path / "report/savings.csv")}
    for data, ratio in {"one": 0.5, "two": 0.25, "Geometric mean of 2": 0.125**0.5}.items():
        low, value, high = (float(found[data, "fast"][key]) for key in ("low", "ratio", "high"))
        assert value == pytest.approx(ratio) and 0.95 * ratio < low < value < high < 1.05 * ratio
        assert found[data, "slow"]["reached"] == "False"
    assert "&gt;1.00" in page
    tests = read_csv(tmp_path / "report/tests.csv")
    assert len(tests) == 8 and {row["second"] for row in tests} == {"random"}


def test_a_baseline_that_is_not_there_is_refused_with_the_names_that_are(tmp_path, capsys):
    made_up(tmp_path, "fast", [0.8])
    assert main(["report", str(tmp_path), "--baseline", "radnom"]) == 2
    assert "has 'fast'" in capsys.readouterr().err and not (tmp_path / "report").exists()

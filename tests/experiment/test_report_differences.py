"""What a report says of the settings behind its runs."""

import json
import shutil

import pytest

from aal.cli.main import main
from aal.config.compose import compose
from aal.config.kinds import for_kind
from tests.helpers import RELEASE_1, ROOT, read_csv, simulate

SMALL = ("dataset.documents=60", "oracle=perfect", "budget=40")
DIGITS = ("dataset=digits", "limit=100", "budget=4")


def pages(folder):
    assert main(["report", str(folder)]) == 0
    return [(folder / "report" / name).read_text(encoding="utf-8") for name in ("report.md", "report.html")]


def opening(folder):
    return pages(folder)[0].partition("### Results")[0]


def test_different_students_are_named_before_the_results_with_a_command_that_mends_it(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for strategy in ("recommended", "uncertainty"):
        simulate(tmp_path / "mixed" / strategy, *SMALL, f"strategy={strategy}")
    for page in pages(tmp_path / "mixed"):
        before = page.partition("Results")[0]
        assert "different students" in before and "experiment=one_student" in before
        assert "(stacking) for recommended; L1 logistic regression (l1_logistic) for uncertainty" in before
        assert "(lsa) for recommended; word n-grams (ngrams) for uncertainty" in before
        assert "features.min_documents" in page

    (command,) = (line.split() for line in opening(tmp_path / "mixed").splitlines() if line.startswith("    aal "))
    assert main([*command[1:], *SMALL, "trials=1", "checkpoints=1", "logger=none", "hydra.sweep.dir=same"]) == 0
    said = opening(tmp_path / "same")
    assert "All runs have the same student" in said and "Model" not in said and "one_student" not in said


@pytest.mark.parametrize(
    "kind, typed, strategies",
    [
        ("text", [], "recommended uncertainty static_unc comb"),
        ("table", ["model=naive_bayes"], "feedback stream_recommended"),
        ("text", [], "stream_random stream_recommended"),
    ],
)
def test_one_student_is_one_student(kind, typed, strategies):
    def student(*words):
        tree = for_kind(compose([*words, *typed]), kind).tree()
        return [tree[key] for key in ("model", "features", "polish", "reducer", "names")], tree["stream"]["drift"]

    words = [f"strategy={name}" for name in strategies.split()]
    assert student(words[0]) != student(words[1])
    assert all(student("experiment=one_student", word) == student("experiment=one_student", words[0]) for word in words)


def test_a_strategy_is_said_to_show_what_it_shows(tmp_path):
    for strategy in ("short_first", "random", "static_unc"):
        simulate(tmp_path / strategy, *SMALL, f"strategy={strategy}", config_dir=ROOT / "docs/example")
    assert "all (whole) for random, short_first; its first words (first) for static_unc" in opening(tmp_path)


def test_every_strategy_with_every_model_needs_no_warning(tmp_path):
    for strategy in ("random", "uncertainty"):
        for C in (1, 5):
            simulate(tmp_path / f"{strategy}{C}", *DIGITS, f"strategy={strategy}", f"model.C={C}")
    said = opening(tmp_path)
    assert "(model.C): 1 or 5, as the runs' names say" in said and "one_student" not in said


def test_a_setting_parts_runs_only_by_its_value(tmp_path):
    for number, more in enumerate([["seed=1"], ["model.C=1"], ["calibrate=false", "checkpoints=3"]]):
        simulate(tmp_path / str(number), *DIGITS, "strategy=random", *more)
    said = opening(tmp_path)
    assert [row["trials"] for row in read_csv(tmp_path / "report/table.csv")] == ["2", "1"]
    assert "(calibrate): yes or no" in said and "(checkpoints): 2 for random calibrate=True; 3 for" in said


def test_a_released_run_had_no_tails_and_pools_with_one_that_says_so(tmp_path):
    shutil.copytree(RELEASE_1 / "sweep/2", tmp_path / "old")
    old = json.loads((tmp_path / "old/summary.json").read_text())["settings"]
    assert "tails" not in old["features"]
    same = [*old["overrides"], *(f"strategy.{key}={old['strategy'][key]}" for key in old["strategy"] if key[0] != "_")]
    simulate(tmp_path / "new", *same, "seed=1", "trials=1")
    summary = json.loads((tmp_path / "new/summary.json").read_text())
    summary["settings"]["features"]["tails"] = False  # For documents, keys under features cannot be typed.
    summary["settings"]["seed"] = 2
    (shutil.copytree(tmp_path / "new", tmp_path / "other") / "summary.json").write_text(json.dumps(summary))
    said = opening(tmp_path)
    table = {row["run"]: row["trials"] for row in read_csv(tmp_path / "report/table.csv")}
    assert table == {"feedback features.tails=True": "1", "feedback features.tails=False": "3"}
    assert "(features.tails): yes or no" in said and said.count("\n- ") == 1


def test_a_key_that_two_strategies_share_is_named_before_the_results(tmp_path):
    for strategy in ("uncertainty", "entropy"):
        simulate(tmp_path / strategy, *DIGITS, f"strategy={strategy}", "model=naive_bayes")
    assert "for each question (strategy.subsample): all for entropy; 250 for uncertainty" in opening(tmp_path)

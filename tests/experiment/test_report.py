import json
import re

import numpy as np
import pytest
from markdown_it import MarkdownIt
from scipy import stats

from aal.cli.main import main
from tests.helpers import read_csv, simulate, write_csv

DIGITS = ("dataset=digits", "budget=20", "trials=3", "model=l2_logistic")


def report(folder):
    assert main(["report", str(folder)]) == 0
    return read_csv(folder / "report/table.csv"), read_csv(folder / "report/tests.csv")


def test_seeds_are_pooled_once_and_paired(tmp_path):
    aucs = {"random": [], "uncertainty": []}
    for strategy, found in aucs.items():
        for seed in (0, 1):
            found += simulate(tmp_path / f"{strategy}{seed}", *DIGITS, f"strategy={strategy}", f"seed={seed}")["final"][
                "auc"
            ]
    simulate(tmp_path / "repeat", *DIGITS, "strategy=random")
    table, tests = report(tmp_path)
    assert [(row["run"], row["trials"]) for row in table] == [("random", "6"), ("uncertainty", "6")]
    interval = stats.ttest_1samp(aucs["random"], 0).confidence_interval()
    assert float(table[0]["auc"]) + float(table[0]["auc_margin"]) == pytest.approx(interval.high)
    assert float(tests[0]["p"]) == pytest.approx(stats.ttest_rel(*aucs.values()).pvalue)
    p_values = np.array([[float(test["p"]), float(test["p_holm"])] for test in tests])
    assert p_values[:, 1].min() == pytest.approx(min(1, 2 * p_values[:, 0].min()))
    page = (tmp_path / "report/report.html").read_text()
    assert {source[:10] for source in re.findall(r'(?:src|href)="(.*?)"', page)} == {"data:image"}


def test_runs_are_named_by_what_differs_and_other_data_is_kept_apart(tmp_path):
    for number, more in enumerate(["model.C=1", "model.C=5", "limit=300"]):
        simulate(tmp_path / str(number), *DIGITS, "strategy=random", more)
    table, tests = report(tmp_path)
    assert [row["run"] for row in table] == ["random model.C=1", "random model.C=5", "random"]
    assert "limit=300" in table[2]["data"]
    assert {(test["first"], test["second"]) for test in tests} == {("random model.C=1", "random model.C=5")}


def test_a_part_that_is_left_out_is_named_once(tmp_path):
    for number, more in enumerate(["seed=0", "model.base.kernel=null"]):
        simulate(tmp_path / str(number), "experiment=one_student", "strategy=random", "limit=100", "budget=60", more)
    assert [row["run"] for row in report(tmp_path)[0]] == ["random", "random model.base.kernel=None"]


@pytest.mark.parametrize(
    "summary, message", [(None, "no finished run"), ("{", "damaged"), (json.dumps({"format": 99}), "Upgrade")]
)
def test_what_cannot_be_read_is_named(tmp_path, capsys, summary, message):
    if summary:
        (tmp_path / "summary.json").write_text(summary)
    assert main(["report", str(tmp_path)]) == 2
    assert message in capsys.readouterr().err


def test_formulas_and_markup_from_a_users_file_stay_text(tmp_path):
    rows = [[number, ["=1+1", "@b"][number % 2]] for number in range(20)]
    file = write_csv(tmp_path / "=x <img src=y> [z](w).csv", [["x", "label"], *rows])
    simulate(tmp_path / "run", "dataset=file", f"dataset.path={file}", "strategy=random", "budget=6")
    assert {row["answer"] for row in read_csv(tmp_path / "run/queries.csv")} == {"'=1+1", "'@b"}
    assert report(tmp_path)[0][0]["data"].startswith("'=x <img")
    page = MarkdownIt().render((tmp_path / "report/report.md").read_text())
    assert "=x &lt;img src=y&gt; [z](w).csv" in page and "<a " not in page


def test_a_metric_that_the_runs_lack_is_refused_and_a_long_name_is_cut(tmp_path, capsys):
    for number in (0, 1):
        simulate(tmp_path / str(number), *DIGITS, "trials=1", "strategy=random", f"model.max_steps={'9' * 200}{number}")
    assert main(["report", str(tmp_path), "--metric", "micro_f1"]) == 2
    assert "have no micro_f1" in capsys.readouterr().err
    assert all(len(row["run"]) > 200 for row in report(tmp_path)[0])
    rows = [line for line in (tmp_path / "report/report.md").read_text().splitlines() if line.startswith("| random")]
    assert rows and all(line.index("|", 1) < 70 for line in rows)

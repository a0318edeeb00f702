import json
import os
import subprocess
import sys

import pytest
from omegaconf import OmegaConf

from aal.cli.main import main
from aal.config.settings import options
from tests.helpers import ROOT, command, fresh_command, read_csv, write_csv

QUICK = ("dataset.documents=200", "budget=100", "trials=1", "logger=none")


@pytest.mark.parametrize(
    "arguments, message",
    [
        ("strategy=dynamic_unk", "Did you mean dynamic_unc?"),
        ("sed=1", "no setting 'sed'"),
        ("+sed=1", "Did you mean seed?"),
        ("budget=-5", "budget must be a number above 0"),
        ("strategy=static_unc strategy.k=0", "strategy.k must be a whole number"),
        ("strategy=static_unc strategy.k=abc", "strategy.k must be a whole number"),
        ("dataset=digits strategy=dynamic_unc", "Use strategy=uncertainty"),
        ("dataset=imdb dataset.path=nowhere", "There is no file"),
        ("dataset=file", "dataset.path needs a value"),
        ("dataset=file dataset.path=a(1).csv", "no file or folder a(1).csv"),
        ("dataset=file dataset.path=a.csv dataset.text=é", "Quote the value"),
        ("strategy=feedback model=forest", "needs model=naive_bayes"),
        ("strategy=feedback goal=finish", "needs a pool"),
        ("lable", "neither a command"),
        ("predict nowhere.aal a.csv --out b.csv", "no model file"),
        ("predict m.aal a.csv --out a.csv", "would be overwritten"),
        ("export nowhere --out b.csv", "not a workspace"),
        ("label a.csv", "--workspace"),
    ],
)
def test_a_mistake_ends_in_one_line(tmp_path, monkeypatch, capsys, arguments, message):
    monkeypatch.chdir(tmp_path)
    assert main(arguments.split()) == 2
    printed = capsys.readouterr().err
    assert message in printed.splitlines()[-1] and "Traceback" not in printed


def imported_by(*arguments, cwd):
    script = "import atexit, sys; atexit.register(lambda: print(*sys.modules)); from aal.cli.main import main; "
    words = [sys.executable, "-c", f"{script}sys.exit(main())", *arguments]
    return subprocess.run(words, cwd=cwd, capture_output=True, text=True)


@pytest.mark.parametrize("arguments", ["--help", "strategy=unknown", "label --help", "report --help"])
def test_help_and_mistakes_do_not_import_torch(tmp_path, arguments):
    modules = imported_by(*arguments.split(), cwd=tmp_path).stdout.split()
    assert "aal.cli.main" in modules and "torch" not in modules


def test_the_bare_command_runs_the_demo_without_lightning_also_on_an_ascii_terminal(tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "ascii")
    done = imported_by(cwd=tmp_path)
    assert (done.returncode, done.stderr) == (0, "") and "\\xb1" in (printed := done.stdout)
    assert "Generated" in printed and "python -m aal strategy=dynamic_unc dataset=imdb" in printed
    assert "torch" in printed.split() and "lightning" not in printed.split()
    assert len(list(tmp_path.glob("outputs/*/*/.hydra/config.yaml"))) == 1


def test_a_sweep_is_the_same_serially_and_in_parallel_and_outlives_a_failure(tmp_path):
    sweep = ("-m", "--config-dir", ROOT / "docs/example", *QUICK, "strategy=dynamic_unc,short_first", "batch_size=0,2")
    for name, launcher in (("serial", []), ("parallel", ["hydra/launcher=joblib", "hydra.launcher.n_jobs=2"])):
        run = fresh_command if launcher else command  # Workers are stopped by exit handlers, which a fork skips.
        done = run(*sweep, *launcher, f"hydra.sweep.dir={name}", cwd=tmp_path)
        assert done.returncode == 2 and "batch_size must be" in done.stderr and "Traceback" not in done.stderr
    for job in ("1", "3"):
        assert read_csv(tmp_path / "serial" / job / "queries.csv") == read_csv(
            tmp_path / "parallel" / job / "queries.csv"
        )
    again = command(*sweep, "hydra.sweep.dir=serial", "skip_finished=true", cwd=tmp_path)
    assert again.stdout.count("Skipping") == 2


@pytest.mark.parametrize("preset", options("experiment"))
def test_a_preset_sweeps_valid_settings(tmp_path, monkeypatch, preset):
    from aal.config import job
    from aal.config.build import Builder

    built = []
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(job, "run_job", lambda settings, folder, request: built.append(Builder(settings)("strategy")))
    narrowed = {"streams_baselines": ["dataset=ecoli", "split=cv2"], "streams_pools": ["dataset=ecoli"]}
    narrowed["one_student"] = ["-m", "strategy=recommended,uncertainty"]  # It leaves the strategies to the user.
    if preset == "suite":  # Each strategy on one task, and then each task, since all 70 pairs take half a minute.
        assert main(["experiment=suite", "dataset=suite/stance"]) == 0
        narrowed["suite"] = ["strategy=random"]
    assert main([f"experiment={preset}", *narrowed.get(preset, [])]) == 0
    assert len(built) >= 2


def test_a_runs_model_classifies_a_table_by_column_name(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_csv(
        tmp_path / "train.csv",
        [["x", "z", "class"], *([n, n * 7 % 5, "big" if n >= 50 else "007"] for n in range(100))],
    )
    assert main(["dataset=file", "dataset.path=train.csv", "trials=1", "hydra.run.dir=run"]) == 0
    (tmp_path / "new.csv").write_text("Z;note;X\n1,5;a;95\n4;b;2,5\n")
    assert main(["predict", "run/model.aal", "new.csv", "--out", "out.jsonl"]) == 0
    rows = [json.loads(line) for line in (tmp_path / "out.jsonl").read_text().splitlines()]
    assert [(row["note"], row["aal_prediction"]) for row in rows] == [("a", "big"), ("b", "007")]


def test_a_wheel_runs_from_another_folder(tmp_path):
    install = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--no-build-isolation", "--target"]
    subprocess.run([*install, tmp_path / "site", ROOT], check=True)
    assert (tmp_path / "site/aal/app/page/app.js").is_file()
    script = "import aal.config.settings as c; from aal.cli.main import main; print(c.CONF); raise SystemExit(main())"
    environment = {**os.environ, "PYTHONPATH": str(tmp_path / "site")}
    done = subprocess.run(
        [sys.executable, "-c", script, *QUICK], cwd=tmp_path, env=environment, capture_output=True, text=True
    )
    assert done.returncode == 0 and done.stdout.startswith(str(tmp_path / "site/aal/conf"))


def test_a_sweep_takes_one_value_for_a_key_that_only_the_swept_options_have(tmp_path):
    swept = ("-m", "strategy=feedback,low_likelihood", "trials=1", "budget=5", "logger=none", "hydra.sweep.dir=sweep")
    result = command(*swept, "strategy.threshold=0.25", "model.forget=1e-2", cwd=tmp_path)
    assert result.returncode == 0, result.stderr
    for job in "01":
        config = OmegaConf.load(tmp_path / "sweep" / job / ".hydra/config.yaml")
        assert (config.strategy.threshold, config.model.forget) == (0.25, 0.01)
    assert "no setting 'strategy.treshold'" in command(*swept[:-1], "strategy.treshold=0.25", cwd=tmp_path).stderr

import gzip
import json

import pytest

import aal
from aal.cli.main import main
from tests.helpers import command, read_csv, topical, write_csv

TEXTS, LABELS = topical(90)


@pytest.fixture(scope="module")
def model():
    return aal.Classifier().fit(TEXTS, LABELS).predictor_


@pytest.fixture
def parts(tmp_path, monkeypatch, model):
    monkeypatch.chdir(tmp_path)
    model.save("m.aal")
    (folder := tmp_path / "parts/day=1").mkdir(parents=True)
    write_csv(folder / "a.csv", [["text"], *([text] for text in TEXTS[:40])])
    (folder / "b.jsonl.gz").write_bytes(gzip.compress("\n".join(map(json.dumps, TEXTS[40:])).encode()))
    (folder / "empty.csv").write_text("text\n")
    return folder


def predictions(folder):
    second = map(json.loads, (folder / "day=1/b.jsonl").read_text().splitlines())
    return [row["aal_prediction"] for row in [*read_csv(folder / "day=1/a.csv"), *second]]


def test_a_rerun_does_only_what_is_unfinished_or_has_changed(parts, tmp_path, model, caplog, capsys, on_disk):
    def rerun(status=0):
        caplog.clear()
        assert main(["predict", "m.aal", "parts", "--out", "out"]) == status
        return sorted(line.splitlines()[0].rpartition("/")[2] for line in caplog.messages if line.startswith("Wrote"))

    (parts / "0.csv").write_text('text\n"never closed')
    assert rerun(status=2) == ["a.csv.", "b.jsonl."] and "1 of 4 parts failed" in capsys.readouterr().err
    assert predictions(tmp_path / "out") == model.predict(TEXTS)
    (parts / "0.csv").write_text("text\nmended")
    assert (rerun(), rerun()) == (["0.csv."], [])
    (tmp_path / "out/day=1/a.csv").write_text("text")
    assert rerun() == ["a.csv."]
    model.save("m.aal", light=True)
    assert len(rerun()) == 3


def test_parts_may_go_into_one_file_but_not_among_themselves(parts, tmp_path, model, capsys):
    assert main(["predict", "m.aal", "parts", "--out", "all.csv"]) == 0
    assert [row["aal_prediction"] for row in read_csv(tmp_path / "all.csv")] == model.predict(TEXTS)
    assert main(["predict", "m.aal", "parts", "--out", "parts/out"]) == 2 and "mix" in capsys.readouterr().err


def test_several_processes_give_the_same(parts, tmp_path, model):
    done = command("predict", "m.aal", "parts", "--out", "out", "--jobs", "2", cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    assert predictions(tmp_path / "out") == model.predict(TEXTS)


def test_slurm_jobs_share_the_parts(parts, tmp_path, model, monkeypatch, capsys):
    """scripts/check-slurm has a real Slurm run them."""
    import submitit

    def run_here(executor, *work):
        asked.append((executor.parameters["partition"], len(work[1])))
        return submitit.DebugExecutor(tmp_path).map_array(*work)

    asked, words = [], ["predict", "m.aal", "parts", "--out", "out", "--jobs", "2", "--slurm"]
    monkeypatch.setattr("shutil.which", str)
    monkeypatch.setattr(submitit.SlurmExecutor, "map_array", run_here)
    assert main([*words, "partiton=short"]) == 2 and "partiton" in capsys.readouterr().err
    assert main([*words, "partition=short"]) == main([*words, "partition=short"]) == 0
    assert (asked, predictions(tmp_path / "out")) == ([("short", 2)], model.predict(TEXTS))


def test_a_decimal_mark_holds_for_the_whole_file(tmp_path, monkeypatch, on_disk):
    monkeypatch.chdir(tmp_path)
    aal.Classifier().fit([[1.0], [2.0], [1_000.0], [2_000.0]], ["low", "low", "high", "high"]).save("m.aal")
    (tmp_path / "in.txt").write_text("1.500\n" * 20 + "1,5\n")
    assert main(["predict", "m.aal", "in.txt", "--out", "out.jsonl"]) == 0
    rows = map(json.loads, (tmp_path / "out.jsonl").read_text().splitlines())
    assert [row["aal_prediction"] for row in rows] == ["high"] * 20 + ["low"]

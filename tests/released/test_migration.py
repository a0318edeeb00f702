"""A workspace of format 1 stored only its overrides. It keeps the settings that they meant then."""

import shutil
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from aal.app import server
from aal.cli.main import main
from aal.config import compose, hydra_internals
from aal.config.settings import CONF
from aal.storage.journal import FORMAT, Journal
from tests.helpers import RELEASE_1
from tests.released.test_stored import WORKSPACES, assert_exports_as_it_did, copied

# The process kills itself at the given SQL statement.
KILLED = """
import itertools, os, signal, sqlite3, sys
from pathlib import Path
from aal.storage.journal import FORMAT, Journal

connect, calls = sqlite3.connect, itertools.count()

def die(*_):
    if next(calls) == int(sys.argv[2]):
        os.kill(os.getpid(), signal.SIGKILL)

def watched(*arguments, **options):
    database = connect(*arguments, **options)
    database.execute("PRAGMA cache_size = 1")  # So that the file itself is written before the commit.
    database.set_trace_callback(die)
    return database

sqlite3.connect = watched
Journal(Path(sys.argv[1])).append("settings", "", {"learner": "x" * 200_000})
"""


def format_of(folder):
    with closing(sqlite3.connect(folder / "journal.sqlite")) as database:
        return database.execute("PRAGMA user_version").fetchone()[0]


@pytest.fixture
def later_defaults(tmp_path, monkeypatch):
    """Stand in for a later release, by changing the defaults under conf/."""
    conf, load = shutil.copytree(CONF, tmp_path / "conf"), hydra_internals.load
    for name, old, new in [
        ("strategy/recommended.yaml", "features: pretrained", "features: ngrams"),
        ("features/lsa.yaml", "longest: 2", "longest: 1"),
        ("features/ngrams.yaml", "longest: 3", "longest: 1"),
        ("model/l2_logistic.yaml", "balanced: true", "balanced: false"),
        ("model/naive_bayes.yaml", "alpha: 0.5", "alpha: 9"),
    ]:
        text = (conf / name).read_text()
        assert old in text
        (conf / name).write_text(text.replace(old, new))
    monkeypatch.setattr(hydra_internals, "load", lambda given, *rest: load(conf if given == CONF else given, *rest))
    assert compose.compose(["strategy=recommended"]).choices["features"] == "ngrams"


@pytest.fixture
def start(monkeypatch):
    """Run a command up to the point where it would serve."""
    monkeypatch.setattr(server, "serve", lambda service, *_: service.close())
    return lambda *arguments: main([*map(str, arguments), "--port", "0"])


@pytest.mark.parametrize("name", WORKSPACES)
def test_a_changed_default_changes_no_workspace_before_or_after_its_migration(tmp_path, request, start, name):
    folder, expected = copied(name, tmp_path)
    before, rows = Journal(folder / "journal.sqlite").read(), assert_exports_as_it_did(folder, expected)
    request.getfixturevalue("later_defaults")
    assert assert_exports_as_it_did(folder, expected) == rows
    command = ["study"] if name == "study" else ["label", "logger=none", "--config-dir", RELEASE_1 / "own"]
    assert (start(*command, "--workspace", folder), format_of(folder)) == (0, FORMAT)
    assert Journal(folder / "journal.sqlite").read()[: len(before)] == before
    assert assert_exports_as_it_did(folder, expected) == rows


def test_starting_again_with_the_same_words_stores_nothing(tmp_path, start):
    folder, _ = copied("paper", tmp_path)
    counts = []
    for _ in range(2):
        assert start("label", "--workspace", folder, "cost=study_imdb", "logger=none") == 0
        counts.append(sum(entry.kind == "settings" for entry in Journal(folder / "journal.sqlite").read()))
    assert counts == [2, 2]


@pytest.mark.parametrize("mistake", ["model.C=-1", "features=nope", "features.stemmer=klingon"])
def test_a_refused_start_leaves_format_1_as_it_was(tmp_path, start, mistake):
    folder, _ = copied("default", tmp_path)
    before = (folder / "journal.sqlite").read_bytes()
    assert start("label", "--workspace", folder, mistake) == 2
    assert (folder / "journal.sqlite").read_bytes() == before


def test_a_kill_at_any_step_of_the_migration_leaves_one_format_or_the_other(tmp_path):
    folder, expected = copied("default", tmp_path)
    journal = Journal(folder / "journal.sqlite")
    before, steps, half_written = journal.read(), 0, 0
    while (code := subprocess.run([sys.executable, "-c", KILLED, journal.path, str(steps)]).returncode) != 0:
        half_written += (folder / "journal.sqlite-journal").exists()
        assert (code, journal.read(), format_of(folder)) == (-signal.SIGKILL, before, 1)
        steps += 1
        if half_written == 2:
            assert_exports_as_it_did(folder, expected)
    assert half_written >= 2 and format_of(folder) == FORMAT and journal.read()[:-1] == before

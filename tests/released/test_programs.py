"""Programs that were written against the first release keep working."""

import pytest

from aal import conformance
from tests.helpers import RELEASE_1, read_csv, simulate

OWN = RELEASE_1 / "own"
GROUPS = ["strategy", "model", "features", "dataset", "cost", "view", "neutrality", "oracle", "split", "polish"]


def test_a_run_made_only_of_a_users_options_gives_what_it_gave(tmp_path):
    simulate(tmp_path, *(f"{group}=own" for group in [*GROUPS, "logger"]), "budget=24", config_dir=OWN)
    for name in ("queries.csv", "diagnostics.csv"):
        assert read_csv(tmp_path / name) == read_csv(RELEASE_1 / "own_run" / name)
    for name in ("trial.json", "run.json"):
        assert (tmp_path / name).read_text() == (RELEASE_1 / "own_run" / name).read_text()


@pytest.mark.parametrize(
    "group, option",
    [*((group, "own") for group in GROUPS), ("strategy", "own_stream"), ("model", "svm"), ("model", "net")],
)
def test_a_users_option_works_beside_the_built_in_ones(group, option):
    conformance.check(group, option, OWN, ["features=own"] if (group, option) == ("model", "own") else [])

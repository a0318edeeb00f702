import numpy as np
import pytest

from aal.config.build import Builder
from aal.config.compose import compose
from aal.costs.learned import LearnedCost
from aal.records import Query
from tests.helpers import read_csv


@pytest.mark.parametrize(
    "option, expected",
    [
        ("study_imdb", [5.7, 8.2, 9.55, 16.7, 16.7 + 11]),
        ("study_sraa", [5.2, 6.5, 7.05, 10.3, 10.3 + 5.1]),
        ("reading", [6.23, 8.075, 9.6125, 17.3, 28.37]),
        ("unit", [1] * 5),
    ],
)
def test_table_1_interpolated_and_extended(option, expected):
    cost = Builder(compose([f"cost={option}"]))("cost")
    assert cost.expected(np.array([10, 25, 37.5, 100, 190])) == pytest.approx(expected)


@pytest.mark.parametrize("per_question, per_word", [(1.0, 0.02), (3.0, 0.4), (20.0, 0.1)])
def test_a_reading_speed_is_learned_through_coffee_breaks(per_question, per_word):
    rng = np.random.default_rng(0)
    sizes = rng.choice([10, 25, 50, 100], 150)
    seconds = (per_question + per_word * sizes) * rng.lognormal(0, 0.2, 150)
    seconds[::25] = 900
    cost = LearnedCost()
    cost.fit_times([Query(0, "first", size, "word " * size) for size in sizes], seconds)
    found = cost.seconds_for([Query(0, "first", size, "word " * size) for size in (10, 100)])
    assert found == pytest.approx(per_question + per_word * np.array([10, 100]), rel=0.15)


def test_it_predicts_a_real_persons_later_times_better_than_their_median(real_data):
    rows = read_csv(real_data("human-timings.csv"))
    queries = [Query(0, "first", int(row["words"]), row["snippet"]) for row in rows]
    seconds, cost = np.array([float(row["seconds"]) for row in rows]), LearnedCost()
    cost.fit_times(queries[:200], seconds[:200])
    error = np.abs(cost.seconds_for(queries[200:]) - seconds[200:]).mean()
    assert error < np.abs(np.median(seconds[:200]) - seconds[200:]).mean()

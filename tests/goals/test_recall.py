"""The recall test, against the hypergeometric distribution and against known truths."""

import numpy as np
import pytest
from scipy.stats import hypergeom

from aal.goals.recall import ALL_RESOLVED, RecallTest


def after(is_hit, size, known, target=0.8, alpha=0.05):
    """Return the test after these random checks, among `size` unread items."""
    later, unread = is_hit[::-1].cumsum()[::-1], size - len(is_hit)
    return RecallTest(target, alpha, known + int(is_hit.sum()), 0, unread, size - np.arange(len(is_hit)), later, is_hit)


@pytest.mark.parametrize(("found", "too_many"), [(5, 1), (40, 3), (280, 15)])
def test_with_no_hit_among_the_checks_it_is_the_hypergeometric_test(found, too_many):
    needed = np.argmax(hypergeom.pmf(0, 500, too_many, np.arange(501)) <= 0.05 * ALL_RESOLVED)
    assert after(np.zeros(0, bool), 500, found, 0.95).checks_to_pass() == needed
    assert [after(np.zeros(count, bool), 500, found, 0.95).passes() for count in (needed - 1, needed)] == [False, True]


@pytest.mark.parametrize(("known", "hidden", "size"), [(0, 40, 300), (31, 9, 120), (10, 30, 150)])
def test_it_keeps_its_level_when_looked_at_after_every_answer(known, hidden, size):
    """The second case is the worst: the ranking finds just too few, and is blind to the rest."""
    rng, short = np.random.default_rng(0), []
    for _ in range(200):
        is_hit = rng.permutation(size) < hidden
        # Evidence grows with each miss, so the looks just before a hit stand for all.
        tests = (after(is_hit[:count], size, known) for count in np.flatnonzero(is_hit))
        short.append(any(test.passes() and test.found < 0.8 * (known + hidden) for test in tests))
    assert np.mean(short) <= 0.05


def test_a_bound_on_the_way_holds_too():
    rng, broken = np.random.default_rng(0), []
    for _ in range(200):
        is_hit = rng.permutation(200) < 20
        tests = (after(is_hit[:count], 200, 20) for count in np.flatnonzero(is_hit))
        broken.append(any(test.recall_at_least() > test.found / 40 for test in tests))
    assert np.mean(broken) <= 0.05

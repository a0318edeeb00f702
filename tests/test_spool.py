import pickle

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from aal.utils.spool import Spool, batches, spooled

CELLS = st.none() | st.integers() | st.floats(allow_nan=False) | st.text()


@settings(max_examples=20)
@given(rows=st.lists(st.lists(CELLS, max_size=3), min_size=4), more=st.lists(st.lists(CELLS)), where=st.slices(9))
def test_a_spool_reads_like_a_list(rows, more, where):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("aal.utils.spool.MOST_VALUES", 3)
        patch.setattr("aal.utils.spool.BLOCK_SIZE", 30)
        spool, same = spooled(rows) + more, rows + more
    places = np.random.default_rng(0).integers(len(same), size=5)
    assert isinstance(spool, Spool) and len(spool) == len(same)
    assert (list(spool), spool[where], spool[-1]) == (same, same[where], same[-1])
    assert spool[places] == [same[place] for place in places] and pickle.loads(pickle.dumps(spool)) == same


def test_a_batch_holds_few_long_documents_or_many_short_ones():
    assert list(map(len, batches(["x" * 1_500_000] * 3 + ["x"] * 6_000))) == [2, 5_000, 1_001]

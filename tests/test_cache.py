import os
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from aal.storage.cache import cache_folder, cached, fingerprint


@pytest.mark.parametrize(
    "damage", [lambda data: data[:-9], lambda data: data[:300] + b"x" + data[301:], lambda data: b""]
)
def test_a_damaged_entry_is_rebuilt(damage):
    key = os.urandom(4).hex()
    cached("test", key, lambda: {"numbers": np.arange(100)})
    path = cache_folder() / "test" / f"{key}.safetensors"
    path.write_bytes(damage(path.read_bytes()))
    assert cached("test", key, lambda: {"numbers": "rebuilt"}) == {"numbers": "rebuilt"}


def test_of_two_at_once_one_computes():
    calls = []

    def compute():
        calls.append(time.sleep(0.2))
        return {"value": 1}

    with ThreadPoolExecutor(2) as threads:
        assert list(threads.map(lambda _: cached("test", "shared", compute), range(2))) == [{"value": 1}] * 2
    assert len(calls) == 1


def test_the_key_follows_content_and_settings():
    keys = [fingerprint(["ab", "c"], 1), fingerprint(["a", "bc"], 1), fingerprint(["ab", "c"], 2)]
    assert len(set(keys)) == 3

import os
from pathlib import Path

import pytest
import torch
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")
torch.set_num_threads(1)


@pytest.fixture(scope="session", autouse=True)
def scratch_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("AAL_CACHE", str(tmp_path_factory.mktemp("cache")))
        patch.setenv("OMP_NUM_THREADS", "1")
        if os.environ.get("AAL_DATA"):
            patch.setenv("AAL_DATA", str(Path(os.environ["AAL_DATA"]).resolve()))
        yield


@pytest.fixture(scope="session")
def real_data(scratch_cache):
    """Return a function that finds a file in AAL_DATA. Without the file a test is skipped, but in CI it fails."""

    def find(name):
        path = Path(os.environ.get("AAL_DATA", "")) / name
        if not path.is_file():
            (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {name} in the folder that AAL_DATA names")
        return path

    return find

"""Pretrained models by name or folder: where one is, and why it cannot be had."""

from __future__ import annotations

import logging
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

HUB_SECONDS = 20
REVISIONS = {
    "intfloat/e5-small-v2": "ffb93f3bd4047442299a41ebb6fa998a38507c52",
    "facebook/dinov2-small": "ed25f3a31f01632728cabb09d1542f84ab7b0056",
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2": "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
}
"""Of the models that aal chooses or recommends, so that a change on the hub reaches nobody unasked."""
DOWNLOADING: set[str] = set()


def located(name: object) -> str:
    """Return a folder's whole path, which holds wherever the user goes next, or else the name."""
    folder = Path(str(name)).expanduser()
    return str(folder.resolve()) if folder.is_dir() else str(name)


def downloaded_bytes(name: str) -> int:
    """Return how much of a hub's model is on this machine, with the files that are still arriving."""
    from huggingface_hub.constants import HF_HUB_CACHE

    with suppress(OSError):  # A file is renamed when it is whole.
        return sum(
            file.stat().st_size for file in Path(HF_HUB_CACHE, f"models--{name.replace('/', '--')}/blobs").iterdir()
        )
    return 0


def fetched(load: Callable[..., Any], name: str, **options: Any) -> Any:
    """Call one of the libraries' loaders. No code that comes with a model is run."""
    from huggingface_hub import constants, get_session
    from transformers.utils.logging import disable_progress_bar

    disable_progress_bar()
    for library in ("huggingface_hub", "sentence_transformers"):  # A failure is reported once, and not at each retry.
        logging.getLogger(library).setLevel(logging.ERROR)
    options |= {"trust_remote_code": False, "revision": REVISIONS.get(name)}
    try:
        # A copy on this machine keeps a workspace's vectors the same, and spares the wait for the hub.
        return load(name, local_files_only=True, **options)
    except Exception:  # Half a download fails in many ways.
        if Path(name).is_dir():
            raise
    try:
        get_session().head(constants.ENDPOINT, timeout=HUB_SECONDS)  # The download would retry for over a minute.
    except Exception as error:
        raise ConnectionError(f"{constants.ENDPOINT} cannot be reached") from error
    DOWNLOADING.add(name)
    try:
        return load(name, **options)
    finally:
        DOWNLOADING.discard(name)


def reason_for(name: str, error: Exception) -> str:
    from safetensors import SafetensorError

    said = (str(error).strip().splitlines() or [type(error).__name__])[0].rstrip(".")
    if isinstance(error, SafetensorError):
        return f"its weights are damaged ({said}); replace them, or delete the model so that it is downloaded again"
    if isinstance(error, OSError) and not Path(name).is_dir():
        return f"it is not on this machine, and could not be downloaded ({said})"
    return said

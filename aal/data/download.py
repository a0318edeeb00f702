"""Find a data set's file on this machine, or download it."""

from __future__ import annotations

import logging
import os
import sys
from pathlib import Path

from filelock import FileLock

from aal.errors import AalError
from aal.storage.cache import cache_folder
from aal.utils.files import private_folder

log = logging.getLogger(__name__)

TIMEOUT_SECONDS = 30


def locate(name: str, url: str, sha256: str | None = None, path: str | None = None) -> Path:
    """Return the file called `name`: at or in `path` if that is given, else in AAL_DATA, else downloaded.

    Only a download is held to the checksum. A file that the user supplies is judged by its content.
    """
    if path is not None:
        given = Path(str(path)).expanduser()
        found = given / name if given.is_dir() else given
        if not found.is_file():
            raise AalError(f"There is no file {found}. Point dataset.path at {name}, or leave it out to download it.")
        return found
    data_folder = os.environ.get("AAL_DATA")
    for found in (Path(data_folder).expanduser() / it for it in (name, f"{name}.gz")) if data_folder else ():
        if found.is_file():
            return found
    return _download(name, url, sha256)


def _download(name: str, url: str, sha256: str | None) -> Path:
    import pooch

    target = cache_folder() / "downloads" / name
    pooch.get_logger().setLevel(logging.WARNING)
    try:
        private_folder(target.parent)
        with FileLock(f"{target}.lock"):
            if not target.is_file():
                log.info("Downloading %s", url)
                downloader = pooch.HTTPDownloader(progressbar=sys.stderr.isatty(), timeout=TIMEOUT_SECONDS)
                known_hash = sha256 and f"sha256:{sha256}"
                pooch.retrieve(url, known_hash, target.name, target.parent, downloader=downloader)
    except (OSError, ValueError) as error:
        raise AalError(
            f"Could not download {url}: {_reason(error)}. Get the file another way and save it as {target}, "
            "or in the folder that AAL_DATA names. dataset=demo and dataset=digits work without a download."
        ) from error
    return target


def _reason(error: Exception) -> str:
    import requests

    if isinstance(error, requests.HTTPError) and error.response is not None:
        return f"the server answered {error.response.status_code}"
    if isinstance(error, requests.exceptions.ChunkedEncodingError):
        return "the transfer was cut off"
    if isinstance(error, requests.ConnectionError | requests.Timeout):
        return "the server could not be reached"
    if isinstance(error, OSError):
        return str(error)
    return "the file has the wrong checksum"

"""Image files: whether one can be used, and how it looks the right way up."""

from __future__ import annotations

import hashlib
import io
import os
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from aal.errors import AalError
from aal.records import NO_PHOTO

if TYPE_CHECKING:
    from PIL.Image import Image

FORMATS = ("JPEG", "PNG", "WEBP", "GIF", "BMP", "TIFF", "AVIF")
SUFFIXES = {".jpg", ".jpeg", ".jfif", ".png", ".webp", ".gif", ".bmp", ".tif", ".tiff", ".avif", ".heic", ".heif"}
"""HEIC is among them so that such a photo is reported, and not taken for text."""
MAX_PIXELS = 80_000_000
JPEG_END = b"\xff\xd9"
MOST_NAMED = 5


def usable(paths: Sequence[Path]) -> tuple[list[Path], list[str]]:
    """Return the paths with NO_PHOTO for those that cannot be used, and a note on those."""
    faults = {path: fault for path in dict.fromkeys(paths) if path != NO_PHOTO and (fault := _fault_of(path))}
    named = "; ".join(f"{path} {fault}" for path, fault in list(faults.items())[:MOST_NAMED])
    count = f"{len(faults):,} photo{'s' * (len(faults) > 1)}"
    notes = [f"Skipped {count}: {named}{'; and so on' * (len(faults) > MOST_NAMED)}."] if faults else []
    return [NO_PHOTO if path in faults else path for path in paths], notes


def upright(path: Path, size: int) -> Image:
    """Return the photo in RGB, as the camera was held, and no smaller than `size` unless it is so."""
    from PIL import Image, ImageOps

    try:
        with _opened(path) as image:
            image.draft("RGB", (size, size))
            turned = ImageOps.exif_transpose(image)
        if turned.mode.startswith(("I", "F")):  # Converting would clip 16 bits to 8, and leave white.
            levels = np.asarray(turned, np.float32)
            turned = Image.fromarray((255 * levels.clip(0) / max(float(levels.max()), 1e-9)).astype(np.uint8))
        if turned.has_transparency_data:
            turned = Image.alpha_composite(Image.new("RGBA", turned.size, "white"), turned.convert("RGBA"))
        return turned.convert("RGB")
    except Exception as error:  # Each format's decoder has errors of its own.
        raise AalError(f"The photo {path} {_reason(error)}.") from error


def as_jpeg(path: Path, size: int) -> bytes:
    """Return pixels alone: nothing else that the file holds, such as where it was taken."""
    image, content = upright(path, size), io.BytesIO()
    image.thumbnail((size, size))
    image.info.clear()
    image.save(content, "JPEG", quality=90)
    return content.getvalue()


def size_of(path: Path) -> int | None:
    return path.stat().st_size if os.path.isfile(path) else None  # noqa: PTH113  Path.is_file may raise.


def digest_of(path: Path) -> str | None:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        return None


def _fault_of(path: Path) -> str | None:
    try:
        with warnings.catch_warnings(action="ignore"), _opened(path) as image:
            if not _ends_as_jpeg(path):  # Decoding is slow, and the usual damage is a download that was cut off.
                image.load()
    except Exception as error:
        return _reason(error)
    return None


def _opened(path: Path) -> Image:
    from PIL import Image

    if size_of(path) is None:
        raise FileNotFoundError
    image = Image.open(path, formats=FORMATS)
    if image.width * image.height > MAX_PIXELS:
        image.close()
        raise Image.DecompressionBombError
    return image


def _ends_as_jpeg(path: Path) -> bool:
    with path.open("rb") as file:
        file.seek(-len(JPEG_END), os.SEEK_END)
        return file.read() == JPEG_END


def _reason(error: Exception) -> str:
    from PIL import Image, UnidentifiedImageError

    if isinstance(error, FileNotFoundError):
        return "is not there"
    if isinstance(error, PermissionError):
        return "may not be read"
    if isinstance(error, Image.DecompressionBombError):
        return f"has over {MAX_PIXELS // 10**6} million pixels"
    if isinstance(error, UnidentifiedImageError):
        return f"is damaged, or is not one of {', '.join(FORMATS)}"
    return "is damaged"

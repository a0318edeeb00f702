"""Word commands as this user has to type them."""

from __future__ import annotations

import logging
import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

COMMANDS = ("report", "inspect", "label", "add", "study", "export", "predict", "serve", "suggest")


def as_typed(message: str) -> str:
    """scripts/run puts its own name in AAL_COMMAND."""
    is_module = Path(sys.argv[0]).name == "__main__.py"
    program = os.environ.get("AAL_COMMAND") or ("python -m aal" if is_module else "aal")
    return re.sub(rf"(?<![\w/.])(python -m )?aal(?= ({'|'.join(COMMANDS)})\b)", lambda _: program, message)


@contextmanager
def messages_apart(is_wanted: bool) -> Iterator[None]:
    """Send messages to standard error, since standard output is for rows."""
    handlers = [it for it in logging.root.handlers if isinstance(it, logging.StreamHandler) and it.stream is sys.stdout]
    for handler in handlers * is_wanted:
        handler.setStream(sys.stderr)
    try:
        yield
    finally:
        for handler in handlers:
            handler.setStream(sys.stdout)

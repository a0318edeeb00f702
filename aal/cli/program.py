"""Word commands as this user has to type them."""

from __future__ import annotations

import os
import re
import sys
from pathlib import Path

COMMANDS = ("report", "inspect", "label", "add", "study", "export", "predict")


def as_typed(message: str) -> str:
    """scripts/run puts its own name in AAL_COMMAND."""
    is_module = Path(sys.argv[0]).name == "__main__.py"
    program = os.environ.get("AAL_COMMAND") or ("python -m aal" if is_module else "aal")
    return re.sub(rf"(?<![\w/.])(python -m )?aal(?= ({'|'.join(COMMANDS)})\b)", lambda _: program, message)

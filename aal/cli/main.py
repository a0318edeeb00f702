"""The command line: find the command, and turn a user's mistake into a short message."""

from __future__ import annotations

import importlib
import io
import logging
import os
import sys
import threading
from collections.abc import Sequence

from aal.cli.program import COMMANDS, as_typed
from aal.errors import AalError

INTERRUPTED = 130


def main(argv: Sequence[str] | None = None) -> int:
    arguments = list(sys.argv[1:] if argv is None else argv)
    if isinstance(sys.stdout, io.TextIOWrapper):  # A label may have letters that the terminal lacks.
        sys.stdout.reconfigure(errors="backslashreplace")
    logging.basicConfig(format="%(message)s", stream=sys.stdout)
    logging.raiseExceptions = False  # A log on a full disk is no reason for a trace.
    if threading.excepthook is threading.__excepthook__:
        threading.excepthook = _report_from_thread
    logging.getLogger("aal").setLevel(logging.INFO)
    try:
        if arguments and arguments[0] in COMMANDS:
            importlib.import_module(f"aal.cli.{arguments[0]}").run(arguments[1:])
        else:
            from aal.config.launch import launch

            launch(arguments)
    except KeyboardInterrupt:
        print("\nStopped. What was finished is kept.", file=sys.stderr)
        return INTERRUPTED
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except MemoryError:
        print("aal: This machine has too little free memory for that. Use fewer rows or columns.", file=sys.stderr)
        return 2
    except (AalError, OSError) as error:
        print(f"aal: {as_typed(str(error))}", file=sys.stderr)
        return 2
    return 0


def _report_from_thread(failure: threading.ExceptHookArgs) -> None:
    """TensorBoard writes in a thread of its own, which a full disk ends."""
    if isinstance(failure.exc_value, OSError):
        print(f"aal: {failure.exc_value}", file=sys.stderr)
    else:
        threading.__excepthook__(failure)

"""Have a language model label a workspace's rows, as suggestions. The workspace's server may keep running.

The model's server must speak the OpenAI chat protocol. If it wants a key, set OPENAI_API_KEY.
"""

from __future__ import annotations

import logging
import sys
from typing import TYPE_CHECKING

from aal.cli.arguments import Parser, path
from aal.errors import AalError
from aal.utils import checks
from aal.utils.progress import progress

if TYPE_CHECKING:
    from aal.app.suggesting import Suggesting

log = logging.getLogger(__name__)

ENCODER_SECONDS = 20


def run(arguments: list[str]) -> None:
    parser = Parser("suggest", __doc__)
    parser.add_argument("workspace", type=path)
    parser.add_argument("--server", required=True, metavar="URL", help="such as http://localhost:8080/v1")
    parser.add_argument("--model", required=True, metavar="NAME", help="as the server knows it")
    parser.add_argument("--max-rows", type=int, metavar="N", help="send only so many, of which aal is least sure")
    parser.add_argument("--jobs", type=int, default=4, metavar="N", help="requests at a time: 4")
    parser.add_argument("--timeout", type=float, default=120, metavar="SECONDS", help="for one request: 120")
    parser.add_argument("--yes", action="store_true", help="send the rows without asking first")
    parser.add_argument("--config-dir", type=path, metavar="DIR", help="the one that aal label was given")
    options = parser.parse_args(arguments)
    most = None if options.max_rows is None else checks.whole_number("--max-rows", options.max_rows)
    jobs, timeout = checks.whole_number("--jobs", options.jobs), checks.positive("--timeout", options.timeout)

    from aal.app.suggesting import EXAMPLES, Suggesting
    from aal.config.learning import Learning
    from aal.io.table import counted
    from aal.oracles.language_model import LanguageModel
    from aal.storage.workspace import Workspace

    model, workspace = LanguageModel(options.server, options.model, timeout), Workspace.open(options.workspace)
    if workspace.is_study or workspace.log.items.kind == "photo" or workspace.log.task.multi_label:
        raise AalError("Suggestions are for documents and rows with one class each: not for a study, photos or tags.")
    if len(workspace.log.classes) < 2:
        raise AalError(f"{workspace.folder} needs two classes or more to choose among. Add them on its page.")
    learning = Learning.of(workspace, [], options.config_dir)
    learning.too_slow(workspace, ENCODER_SECONDS)
    suggesting = Suggesting(workspace, learning.clone(workspace), model)
    if not len(items := suggesting.wanted()[:most]):
        log.info("%s has replied to every row already, so nothing is sent.", model.name)
        return
    beside = f", and up to {EXAMPLES} similar rows with their labels" * bool(workspace.log.labels.targets)
    log.info(
        "This sends %s, in about %s tokens, to %s at %s. Each goes with the classes and any guidelines%s.",
        *(counted(len(items), "row"), f"{suggesting.tokens(items):,}", model.name, model.server, beside),
    )
    if not (options.yes or _is_agreed()):
        raise AalError("Nothing was sent. To send them, answer y or add --yes.")
    workspace.start_writing({})
    try:
        with progress("Asking", len(items), "rows") as advance:
            suggesting.run(items, jobs, advance)
    finally:
        workspace.journal.close()
        unanswered = _report(suggesting, len(items))
    if unanswered:
        raise AalError(f"{counted(unanswered, 'row')} got no reply.")


def _is_agreed() -> bool:
    try:
        return bool(sys.stdin) and input("Send them? [y/N] ").strip().lower() in ("y", "yes")
    except (EOFError, OSError):
        return False


def _report(suggesting: Suggesting, wanted: int) -> int:
    from aal.oracles.language_model import LABELLED, PAID

    outcomes = suggesting.outcomes
    paid, failed = (
        {it: count for it, count in outcomes.items() if (it in PAID) == is_paid} for is_paid in (True, False)
    )
    lines = [f"Model-labelled by {suggesting.model.name}, and saved: {paid.pop(LABELLED, 0):,} of {wanted:,} rows."]
    for counts, fate in (
        (paid, "Without a label, and not sent again"),
        (failed, "Without a reply, and sent again next time"),
    ):
        lines += [f"{fate}: {', '.join(f'{name} {count:,}' for name, count in counts.items())}."] * bool(counts)
    lines += [f"The server's last error: {suggesting.detail!r}"] * bool(suggesting.detail)
    log.info("%s", "\n".join(lines))
    return sum(failed.values())

"""The command in a process of its own, forked from one that has done the slow imports."""

import multiprocessing
import os
import re
import runpy
import signal
import sys
from contextlib import suppress

import httpx

CONTEXT = multiprocessing.get_context("forkserver")
SLOW_IMPORTS = "config.job config.launch config.learning cli.live app.server goals.model strategies.pool.recommended"
CONTEXT.set_forkserver_preload(
    [*(f"aal.{name}" for name in SLOW_IMPORTS.split()), "torch.utils.tensorboard", "tests.shortcuts", "tests.forked"]
)


class Forked:
    def __init__(self, arguments, cwd, errors=None):
        """Errors go with the rest of `output`, unless `errors` names a file."""
        reader, writer = CONTEXT.Pipe(duplex=False)
        self.process = CONTEXT.Process(
            target=_run, args=([*map(str, arguments)], cwd, dict(os.environ), writer, errors)
        )
        self.process.start()
        writer.close()
        self.output = os.fdopen(os.dup(reader.fileno()))

    def signal(self, how):
        if self.process.is_alive():
            with suppress(ProcessLookupError):  # It may have ended just now.
                os.kill(self.process.pid, how)

    def finish(self):
        """Return the rest of the output, once it has ended."""
        rest = self.output.read()
        self.process.join()
        return rest


class Server:
    """The real command, in a process of its own."""

    def __init__(self, folder, *arguments, port=0, flags=("--no-browser",)):
        self.process = Forked([*arguments, *flags, "--port", port], folder)
        printed = ""
        while not (found := re.search(r"(?:Open|at) (http://\S+:(\d+)/\S*)", printed)):
            printed += (line := self.process.output.readline())
            assert line, printed
        self.url, self.port = found[1], int(found[2])
        self.headers = {"Authorization": f"Bearer {self.url.partition('#token=')[2]}"}
        self.client = httpx.Client(
            base_url=f"http://127.0.0.1:{self.port}", headers=self.headers, trust_env=False, timeout=60
        )

    def stop(self, how=signal.SIGINT):
        self.process.signal(how)
        return self.process.finish()


def _run(arguments, cwd, environment, output, errors):
    signal.signal(signal.SIGINT, signal.default_int_handler)  # A shell has its background jobs ignore it.
    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(environment)
    os.dup2(output.fileno(), 1)
    os.dup2(1 if errors is None else os.open(errors, os.O_WRONLY), 2)
    output.close()
    sys.stdout, sys.stderr = (os.fdopen(number, "w", buffering=1, closefd=False) for number in (1, 2))
    sys.argv[1:] = arguments
    runpy.run_module("aal", run_name="__main__")

"""Listen, say where, and serve until stopped."""

from __future__ import annotations

import gc
import logging
import secrets
import socket
import sys
import threading
import webbrowser
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote

import uvicorn

from aal.errors import AalError
from aal.labelling.access import is_loopback
from aal.labelling.routes import Export, make_app
from aal.labelling.service import Service

log = logging.getLogger(__name__)

USUAL_PORT, TOKEN = 8765, "token"
THREAD_TURN = 0.0005  # Seconds. A request waits this long for a refit many times over, and Python's default is 0.005.


def listen(host: str, port: int | None) -> socket.socket:
    """Without a port, take the usual one, so that an open page finds a restarted server, or else any."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, USUAL_PORT if port is None else port), family=family)
    except (OSError, OverflowError) as error:
        if port is None:
            return listen(host, 0)
        raise AalError(f"Cannot listen on {host}, port {port} ({error}). Choose another --port or --host.") from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # Otherwise each reply waits 40 ms.
    return listener


def token_for(host: str, given: str | None, folder: Path) -> str | None:
    """A random one is kept with the workspace, so that the team's address outlives a restart."""
    if given or is_loopback(host):
        return given or None
    path = folder / TOKEN
    path.touch(mode=0o600)
    if not path.read_text().strip():
        path.write_text(secrets.token_urlsafe(24))
    return path.read_text().strip()


def serve(service: Service, export: Export, listener: socket.socket, token: str | None, browser: bool) -> None:
    host, port = listener.getsockname()[:2]
    token = token_for(host, token, service.workspace.folder)
    host = socket.gethostname() if host in ("0.0.0.0", "::") else f"[{host}]" if ":" in host else host
    address = f"http://{host}:{port}/" + (f"#token={quote(token)}" if token else "")
    log.info("Open %s\nEvery answer is saved as it is given. Ctrl-C stops the server.", address)
    if browser:
        threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
    sys.setswitchinterval(THREAD_TURN)
    gc.freeze()  # Or each full collection would go through every row, while someone waits.
    config = uvicorn.Config(
        make_app(service, export, token), log_level="error", ws="none", lifespan="off", timeout_graceful_shutdown=3
    )
    try:
        with suppress(KeyboardInterrupt):
            uvicorn.Server(config).run([listener])
    finally:
        gc.unfreeze()
        service.close()

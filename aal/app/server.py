"""Listen, say where, and serve until stopped."""

from __future__ import annotations

import asyncio
import gc
import logging
import secrets
import socket
import sys
import threading
import webbrowser
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote

import uvicorn
from fastapi import FastAPI

from aal.app.access import Access, is_loopback
from aal.app.routes import Export, make_app
from aal.app.service import Service
from aal.errors import AalError
from aal.storage.workspace import OPENER, TOKEN
from aal.utils.files import write_text

log = logging.getLogger(__name__)

USUAL_PORT = 8765
THREAD_TURN = 0.0005  # Seconds. A request waits this long for a refit many times over, and Python's default is 0.005.


def listen(host: str, port: int | None, usual: int = USUAL_PORT) -> socket.socket:
    """Without a port, take the usual one, so that an open page finds a restarted server, or else any."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, usual if port is None else port), family=family)
    except (OSError, OverflowError) as error:
        if port is None:
            return listen(host, 0)
        raise AalError(f"Cannot listen on {host}, port {port} ({error}). Choose another --port or --host.") from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # Otherwise each reply waits 40 ms.
    return listener


def access_for(host: str, given: str | None, folder: Path) -> Access:
    """A random token is kept with the workspace, so that the address outlives a restart."""
    if given:
        return Access(given, is_shared=True)
    if not (path := folder / TOKEN).is_file() or not path.read_text().strip():
        write_text(path, secrets.token_urlsafe(24))
    return Access(path.read_text().strip(), not is_loopback(host))


def address_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    host = socket.gethostname() if host in ("0.0.0.0", "::") else f"[{host}]" if ":" in host else host
    return f"http://{host}:{port}/"


def serve(service: Service, export: Export | None, listener: socket.socket, token: str | None, browser: bool) -> None:
    folder = service.workspace.folder
    access = access_for(listener.getsockname()[0], token, folder)
    address = f"{address_of(listener)}#token={quote(access.token)}"
    log.info("Open %s\nEvery answer is saved as it is given. Ctrl-C stops the server.", address)
    if browser:  # By way of a private file, since every user of the machine can read a browser's command line.
        write_text(folder / OPENER, f'<!doctype html><meta http-equiv="refresh" content="0;url={address}">')
        threading.Thread(target=webbrowser.open, args=[(folder / OPENER).resolve().as_uri()], daemon=True).start()
    try:
        run(make_app(service, export, access), listener)
    finally:
        service.close()


def run(app: FastAPI, listener: socket.socket) -> None:
    server = uvicorn.Server(
        uvicorn.Config(app, log_level="error", ws="none", lifespan="off", timeout_graceful_shutdown=3)
    )
    usual_turn = sys.getswitchinterval()
    sys.setswitchinterval(THREAD_TURN)
    gc.freeze()  # Or each full collection would go through every row, while someone waits.
    try:
        with suppress(KeyboardInterrupt):
            if _is_in_an_event_loop():  # As a notebook's cell is.
                with ThreadPoolExecutor(1) as thread:
                    try:
                        thread.submit(server.run, [listener]).result()
                    finally:
                        server.should_exit = True
            else:
                server.run([listener])
    finally:
        gc.unfreeze()
        sys.setswitchinterval(usual_turn)


def _is_in_an_event_loop() -> bool:
    with suppress(RuntimeError):
        return asyncio.get_running_loop().is_running()
    return False

"""Keep the server closed to everyone but its own page and its user's scripts."""

from __future__ import annotations

import ipaddress
import secrets
from typing import NamedTuple
from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

MAX_BODY, MAX_ROWS_BODY = 65_536, 64 * 2**20
TAKE_ROWS = ("/api/items", "/api/items/file", "/api/label", "/api/withdraw", "/api/predict", "/predict")
NEEDS_TOKEN = "To reach it through a proxy or by another name, start it with --token and a secret of your choice."
NO_TOKEN = (
    "This needs the token. Open the whole address that the server printed, or in a script send the token, which a "
    "workspace's token file holds too, as Authorization: Bearer TOKEN."
)
HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; "
    "img-src 'self' blob:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-store",
}


def is_loopback(host: str | None) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host or "").is_loopback
    except ValueError:
        return False


class Access(NamedTuple):
    token: str
    """Even on loopback, which every user of the machine can reach."""
    is_shared: bool
    """Whether it is meant for other people. Then any Host and Origin will do, since a proxy changes them."""


class AccessControl:
    def __init__(self, app: ASGIApp, access: Access) -> None:
        self.app, (self.token, self.is_shared) = app, access

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(HEADERS)
            await send(message)

        if scope["type"] == "http" and (refusal := self._refusal(scope, Headers(scope=scope))):
            await JSONResponse({"error": refusal[1]}, refusal[0])(scope, receive, send_with_headers)
        else:
            await self.app(scope, receive, send_with_headers)

    def _refusal(self, scope: Scope, headers: Headers) -> tuple[int, str] | None:
        host, is_api = headers.get("host", ""), scope["path"].startswith(("/api/", "/predict"))
        if not self.is_shared and not is_loopback(_hostname(host)):
            return 403, f"This server answers only as localhost. {NEEDS_TOKEN}"
        is_foreign = headers.get("origin") not in (None, f"http://{host}", f"https://{host}")
        if is_api and not self.is_shared and is_foreign:
            return 403, f"This server answers only its own page. {NEEDS_TOKEN}"
        if is_api and headers.get("sec-fetch-site") in ("cross-site", "same-site"):
            return 403, "Requests from other sites are refused."
        offered = headers.get("authorization", "").encode()
        if is_api and not secrets.compare_digest(offered, f"Bearer {self.token}".encode()):
            return 401, NO_TOKEN
        most = MAX_ROWS_BODY if scope["path"] in TAKE_ROWS else MAX_BODY
        if "transfer-encoding" in headers:
            return 413, f"Send a body of at most {most:,} bytes, with a Content-Length."
        if int(headers.get("content-length", 0)) > most:
            return 413, f"A body may have at most {most:,} bytes."
        if scope["method"] == "POST" and not headers.get("content-type", "").lower().startswith("application/json"):
            return 415, "Send JSON, with Content-Type: application/json."
        return None


def _hostname(host: str) -> str | None:
    try:
        return None if "@" in host else urlsplit(f"//{host}").hostname
    except ValueError:
        return None

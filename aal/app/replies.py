"""What every server's replies share."""

import json
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse

from aal.app.access import Access, AccessControl
from aal.app.edits import StaleError
from aal.errors import AalError
from aal.storage.journal import NotStoredError


class AsciiJson(JSONResponse):
    """People's text may hold half an emoji, which UTF-8 cannot."""

    def render(self, content: Any) -> bytes:
        return json.dumps(content, allow_nan=False, separators=(",", ":")).encode()


def guarded(app: FastAPI, access: Access) -> FastAPI:
    app.add_middleware(AccessControl, access=access)
    app.add_exception_handler(AalError, _explain)
    app.add_exception_handler(RequestValidationError, _explain)
    return app


async def _explain(request: Request, error: Exception) -> Response:
    if isinstance(error, RequestValidationError):
        faults = (f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}" for fault in error.errors()[:5])
        return AsciiJson({"error": "; ".join(faults)}, 422)
    status = {StaleError: 409, NotStoredError: 507}.get(type(error), 400)  # type: ignore[arg-type]
    return AsciiJson({"error": str(error)}, status)

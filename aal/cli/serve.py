"""Answer POST /predict with a saved model. GET /health says that it is up, and /docs how to call it."""

from __future__ import annotations

import logging
import os
import secrets

from aal.cli.arguments import Parser, path
from aal.errors import AalError

log = logging.getLogger(__name__)

USUAL_PORT = 8766  # So that the labelling page can be served beside it.


def run(arguments: list[str]) -> None:
    parser = Parser("serve", __doc__)
    parser.add_argument("model", type=path)
    parser.add_argument("--port", type=int, metavar="N", help=f"by default {USUAL_PORT}, or any free one")
    parser.add_argument("--host", default="127.0.0.1", help="0.0.0.0 opens it to other machines")
    parser.add_argument("--token", default=os.environ.get("AAL_TOKEN"), help="by default AAL_TOKEN, or a random one")
    parser.add_argument("--device", default="cpu", help="cpu, cuda, mps or auto")
    parser.add_argument("--trust", action="append", default=[], metavar="CLASS", help="your class that the model needs")
    options = parser.parse_args(arguments)

    from aal.app import server
    from aal.app.access import Access, is_loopback
    from aal.app.predictions import model_app
    from aal.cli.bulk.request import load_trusting

    model = load_trusting(options.model, options.trust, options.device)
    if model.kind == "photo":
        raise AalError("A model of photos is not served, since a request would name files. Use aal predict.")
    access = Access(options.token or secrets.token_urlsafe(24), bool(options.token) or not is_loopback(options.host))
    with server.listen(options.host, options.port, USUAL_PORT) as listener:
        address, token = server.address_of(listener), "TOKEN" if options.token else access.token
        log.info("Serving %s at %spredict\nSend the header Authorization: Bearer %s", options.model, address, token)
        log.info("%sdocs says more. Ctrl-C stops the server.", address)
        server.run(model_app(model, access), listener)

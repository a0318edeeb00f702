import hashlib
import socket
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from aal import AalError
from aal.data.download import locate

CONTENT = b"real bytes" * 1_000
SHA256 = hashlib.sha256(CONTENT).hexdigest()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests += 1
        self.send_response(404 if self.path == "/missing" else 200)
        self.send_header("Content-Length", str(len(CONTENT)))
        self.end_headers()
        self.wfile.write({"/cut": CONTENT[:100], "/wrong": CONTENT.upper()}.get(self.path, CONTENT))

    def log_message(self, *_):
        pass


@pytest.fixture
def server(tmp_path, monkeypatch):
    monkeypatch.setenv("AAL_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("AAL_DATA", str(tmp_path))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.url = 0, f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


def test_downloads_once(server):
    assert [locate("set.bin", f"{server.url}/good", SHA256).read_bytes() for _ in range(2)] == [CONTENT] * 2
    assert server.requests == 1


def test_a_users_copy_is_used_whatever_its_checksum(server, tmp_path):
    (tmp_path / "set.bin").write_bytes(b"repacked")
    assert locate("set.bin", f"{server.url}/good", SHA256).read_bytes() == b"repacked"
    assert server.requests == 0


@pytest.mark.parametrize(
    "path, sha256, cause", [("cut", None, "cut off"), ("wrong", SHA256, "checksum"), ("missing", None, "404")]
)
def test_a_failed_download_is_explained_and_leaves_nothing(server, path, sha256, cause):
    with pytest.raises(AalError, match=rf"{server.url}/{path}.*{cause}.*set\.bin.*dataset=demo"):
        locate("set.bin", f"{server.url}/{path}", sha256)
    assert locate("set.bin", f"{server.url}/good", SHA256).read_bytes() == CONTENT


def test_a_server_that_does_not_listen(server):
    with socket.socket() as silent, pytest.raises(AalError, match="could not be reached"):
        silent.bind(("127.0.0.1", 0))
        locate("set.bin", f"http://127.0.0.1:{silent.getsockname()[1]}/")


def test_a_file_in_a_sets_own_folder(server):
    assert locate("set/train.csv", f"{server.url}/good", SHA256).parts[-2:] == ("set", "train.csv")

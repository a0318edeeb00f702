"""A server on loopback that speaks the OpenAI chat protocol, with its faults as the protocol's docs give them."""

import json
import math
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def completion(content, finish="stop", refusal=None, probability=None):
    choice = {"index": 0, "finish_reason": finish, "logprobs": None}
    choice["message"] = {"role": "assistant", "content": content, "refusal": refusal}
    if probability is not None:
        name = json.loads(content)["class"]
        chances = [('{"class": "', 0.5), (name[:1], probability / 0.99), (name[1:], 0.99), ('"}', 0.5)]
        tokens = [
            {"token": it, "logprob": math.log(chance), "bytes": None, "top_logprobs": []} for it, chance in chances
        ]
        choice["logprobs"] = {"content": tokens, "refusal": None}
    return 200, {"id": "1", "object": "chat.completion", "created": 0, "model": "m", "choices": [choice]}


def labelled(name, probability=None):
    return completion(json.dumps({"class": name}), probability=probability)


def error(status, message="No.", param=None):
    return status, {"error": {"message": message, "type": "invalid_request_error", "param": param, "code": None}}


class ChatServer:
    """`reply` gets a row and its request, and returns a status and a body, or the seconds to say nothing for."""

    def __init__(self, reply):
        self.reply, self.requests, self.keys = reply, [], set()
        own = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                assert self.path == "/v1/chat/completions"
                request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
                own.requests.append(request)
                own.keys.add(self.headers["Authorization"])
                if isinstance(found := own.reply(row_of(request), request), float):
                    return time.sleep(found)
                self.send_response(found[0])
                self.send_header("Content-Type", "application/json")
                self.send_header("retry-after-ms", "1")
                self.end_headers()
                return self.wfile.write(json.dumps(found[1]).encode())

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._server.server_port}/v1"
        threading.Thread(target=self._server.serve_forever, args=[0.02], daemon=True).start()

    @property
    def rows(self):
        return list(map(row_of, self.requests))

    def stop(self):
        self._server.shutdown()
        self._server.server_close()


def row_of(request):
    return json.loads(request["messages"][-1]["content"])

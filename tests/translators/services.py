"""A loopback server that follows the documented formats of the three services. It translates to capitals."""

import json
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

KEY = "key-5ecret"


@dataclass
class Reply:
    status: int = 200
    body: object = None
    """By default an error that echoes the request, key and all, as real services may."""
    headers: dict = field(default_factory=dict)
    trickle: bool = False


@dataclass
class Call:
    path: str
    headers: dict
    body: dict
    size: int

    @property
    def texts(self):
        return self.body.get("q") or self.body.get("text") or [self.body["messages"][-1]["content"]]


def chat_reply(content, finish_reason="stop", refusal=None):
    message = {"role": "assistant", "content": content, "refusal": refusal}
    choice = {"index": 0, "finish_reason": finish_reason, "message": message}
    return Reply(body={"id": "1", "object": "chat.completion", "choices": [choice]})


def _libretranslate(call):
    if "api_key" not in call.body or call.body["target"] != "en":
        return Reply(400)
    if call.body["api_key"] != KEY:
        return Reply(403)
    return Reply(body={"translatedText": [text.upper() for text in call.texts]})


def _deepl(call):
    if call.headers.get("Authorization") != f"DeepL-Auth-Key {KEY}":
        return Reply(403)
    if call.size > 128 * 1024:
        return Reply(413)
    found = call.body["source_lang"]
    translations = [{"detected_source_language": found, "text": text.upper()} for text in call.texts]
    return Reply(body={"translations": translations})


def _chat(call):
    authorized = call.headers.get("Authorization") == f"Bearer {KEY}"
    return chat_reply(call.texts[0].upper()) if authorized else Reply(401)


_ROUTES = {"/translate": _libretranslate, "/v2/translate": _deepl, "/v1/chat/completions": _chat}


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        sent = self.rfile.read(int(self.headers["Content-Length"]))
        call = Call(self.path, dict(self.headers), json.loads(sent), len(sent))
        self.server.calls.append(call)
        reply = self.server.intercept(call) or _ROUTES.get(self.path, lambda _: Reply(404))(call)
        body = {"error": repr(call)} if reply.body is None else reply.body
        with suppress(ConnectionError):
            self.send_response(reply.status)
            for name, value in reply.headers.items():
                self.send_header(name, value)
            self.end_headers()
            while reply.trickle and not self.server.done.wait(0.02):
                self.wfile.write(b" ")
            self.wfile.write(body if isinstance(body, bytes) else json.dumps(body).encode())

    def log_message(self, *_):
        pass


class Service(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.address = f"127.0.0.1:{self.server_port}"
        self.calls = []
        self.intercept = lambda call: None
        """May give a Reply in the place of the usual one."""
        self.done = threading.Event()
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def close(self):
        self.done.set()
        self.shutdown()
        self.server_close()

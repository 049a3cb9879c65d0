"""A loopback HTTP server that hands each request to a function."""

import json
import threading
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, unquote


@dataclass
class Request:
    method: str
    path: str
    query_string: str
    headers: object
    body: bytes

    @property
    def query(self):
        return dict(parse_qsl(self.query_string))

    @property
    def json(self):
        return json.loads(self.body) if self.body else None


@dataclass
class Response:
    status: int
    body: object = None
    headers: dict = field(default_factory=dict)


HANG_UP = Response(0)


@contextmanager
def serving(respond):
    """Yields the server's address."""

    class Handler(BaseHTTPRequestHandler):
        def handle_any(self):
            path, _, query = self.path.partition("?")
            response = respond(Request(self.command, unquote(path), query, self.headers, self.read_body()))
            if response is HANG_UP:
                return
            body = response.body if isinstance(response.body, bytes) else json.dumps(response.body).encode()
            with suppress(ConnectionError):
                self.send_response(response.status)
                defaults = {"Content-Type": "application/json", "Content-Length": len(body)}
                for name, value in (defaults | response.headers).items():
                    self.send_header(name, value)
                self.end_headers()
                self.wfile.write(body)

        do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = handle_any

        def read_body(self):
            if self.headers.get("Transfer-Encoding") != "chunked":
                return self.rfile.read(int(self.headers.get("Content-Length", 0)))
            body = b""
            while size := int(self.rfile.readline(), 16):
                body += self.rfile.read(size + 2)[:-2]
            return body

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()

"""A programmable web server on loopback."""

import sys
import threading
import time
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from socketserver import TCPServer


@dataclass
class Reply:
    body: bytes | str = b""
    status: int = 200
    headers: dict = field(default_factory=dict)
    content_type: str = "text/html; charset=utf-8"


@dataclass
class Seen:
    method: str
    target: str
    headers: object
    body: bytes
    at: float


def xml(body, status=200, **headers):
    return Reply(body, status, headers, "text/xml")


def redirect(location, status=302, **headers):
    return Reply(status=status, headers={"Location": location, **headers})


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        body = self.rfile.read(int(self.headers.get("Content-Length") or 0))
        self.seen = Seen(self.command, self.path, self.headers, body, time.monotonic())
        self.server.seen.append(self.seen)
        reply = self.server.routes.get(self.path, self.server.fallback)
        if isinstance(reply, list):
            reply = reply.pop(0) if len(reply) > 1 else reply[0]
        if callable(reply):
            reply = reply(self)
        if reply is None:
            self.close_connection = True
        else:
            self.send(reply if isinstance(reply, Reply) else Reply(reply))

    do_POST = do_HEAD = do_GET

    def send(self, reply):
        body = reply.body.encode() if isinstance(reply.body, str) else reply.body
        status = reply.status
        if status == 200 and self.headers.get("If-None-Match", 0) == reply.headers.get("ETag"):
            status, body = 304, b""
        self.send_response(status)
        headers = {"Content-Type": reply.content_type, "Content-Length": len(body)}
        for name, value in (headers | reply.headers).items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(b"" if self.command == "HEAD" else body)

    def log_message(self, *_):
        pass


class Web(ThreadingHTTPServer):
    """`routes` maps a raw request target to text, bytes, a Reply, a list of them to give in turn,
    or a function of the handler. A function that writes to the socket itself returns None."""

    request_queue_size = 256

    def __init__(self, host="127.0.0.1", port=0, tls=None):
        super().__init__((host, port), _Handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, True, do_handshake_on_connect=False)
        self.routes, self.seen, self.fallback = {}, [], Reply("Not found", 404)
        self.url = f"{'https' if tls else 'http'}://{host}:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def server_bind(self):
        # HTTPServer's own would look the address up in DNS.
        TCPServer.server_bind(self)
        self.server_port = self.server_address[1]

    @property
    def targets(self):
        return [each.target for each in self.seen]

    def handle_error(self, request, client_address):
        if not isinstance(sys.exception(), OSError):
            super().handle_error(request, client_address)

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

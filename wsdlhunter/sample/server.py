"""Serves the sample on loopback."""

import re
import socket
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from hashlib import blake2b
from http import HTTPStatus
from socketserver import StreamRequestHandler, ThreadingTCPServer
from threading import Lock, Thread

from wsdlhunter.sample import intranet, partner
from wsdlhunter.sample.generated import generated_registry
from wsdlhunter.sample.model import Registry
from wsdlhunter.sample.shipped import shipped_registry
from wsdlhunter.sample.site import Reply, endpoint, reply

_LONGEST_LINE = 65536
_MOST_HEADERS = 100
# A client that takes this server for its proxy sends the whole URL.
_REQUEST_LINE = re.compile(r"([A-Z]+) (?:http://[^/ ]+)?(/\S*) HTTP/1\.([01])\s*")


class SampleServer(ThreadingTCPServer):
    """`requests` counts how often each path and query has been asked for."""

    allow_reuse_address = True
    daemon_threads = True
    request_queue_size = 256

    def __init__(self, registry: Registry, port: int, release: int) -> None:
        super().__init__(("127.0.0.1", port), _Handler)
        self.registry = registry
        self.partner = partner.releases()[release - 1]
        self.port: int = self.server_address[1]
        self.origin = f"http://127.0.0.1:{self.port}"
        self.url = f"{self.origin}/providers"
        self.requests: Counter[str] = Counter()
        self.connections: set[socket.socket] = set()
        self.lock = Lock()

    def hang_up(self) -> None:
        """End the kept-alive connections, which would otherwise outlive the server."""
        for connection in self.connections.copy():
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)


class _Handler(StreamRequestHandler):
    """Not http.server's, whose header parser costs more than making the page does."""

    server: SampleServer
    disable_nagle_algorithm = True

    def handle(self) -> None:
        self.server.connections.add(self.connection)
        try:
            with suppress(OSError):
                while self._exchange():
                    pass
        finally:
            self.server.connections.discard(self.connection)

    def _exchange(self) -> bool:
        request = _REQUEST_LINE.fullmatch(self._line())
        if not request:
            return False
        method, target, minor_version = request.groups()
        headers = self._headers()
        with self.server.lock:
            self.server.requests[target] += 1
        keep_alive = minor_version == "1" and headers.get("connection", "").lower() != "close"
        if method in ("GET", "HEAD"):
            answer = self._answer(target, headers)
        else:
            self.rfile.read(_body_size(headers))
            answer, keep_alive = Reply(405, "text/plain", b"The sample is read-only.\n"), False
        self.wfile.write(_response(answer, method, headers.get("if-none-match", ""), keep_alive))
        return keep_alive

    def _answer(self, target: str, headers: dict[str, str]) -> Reply:
        host = headers.get("host", "")
        if host.endswith(intranet.DOMAIN):
            return intranet.reply(host, target, headers.get("authorization", ""))
        origin = f"http://{host}" if host else self.server.origin
        path, _, query = target.partition("?")
        if path == self.server.partner.endpoint_path:
            return endpoint(self.server.partner, query, origin)
        return reply(self.server.registry, target, origin)

    def _line(self) -> str:
        return self.rfile.readline(_LONGEST_LINE).decode("latin-1")

    def _headers(self) -> dict[str, str]:
        headers = {}
        for _ in range(_MOST_HEADERS):
            name, colon, value = self._line().partition(":")
            if not colon:
                break
            headers[name.lower()] = value.strip()
        return headers


def _body_size(headers: dict[str, str]) -> int:
    length = headers.get("content-length", "")
    return int(length) if length.isdecimal() and len(length) < 8 else 0


def _response(answer: Reply, method: str, known_tags: str, keep_alive: bool) -> bytes:
    status, content_type, body = answer
    headers = "" if keep_alive else "Connection: close\r\n"
    if status == HTTPStatus.UNAUTHORIZED:
        headers += 'WWW-Authenticate: Basic realm="sample"\r\n'
    if status == HTTPStatus.OK:
        tag = f'"{blake2b(body, digest_size=8).hexdigest()}"'
        headers += f"ETag: {tag}\r\n"
        if tag in known_tags:
            return f"HTTP/1.1 304 Not Modified\r\n{headers}\r\n".encode()
    headers += f"Content-Type: {content_type}\r\nContent-Length: {len(body)}\r\n"
    head = f"HTTP/1.1 {status} {HTTPStatus(status).phrase}\r\n{headers}\r\n"
    return head.encode() + (b"" if method == "HEAD" else body)


@contextmanager
def serve(
    services: int | None = None, seed: int = 1, port: int = 0, release: int = 1
) -> Iterator[SampleServer]:
    """Serve the shipped sample, or that many generated services, until the block ends."""
    registry = shipped_registry() if services is None else generated_registry(services, seed)
    with SampleServer(registry, port, release) as server:
        thread = Thread(target=server.serve_forever, args=(0.05,), name="sample", daemon=True)
        thread.start()
        try:
            yield server
        finally:
            server.shutdown()
            server.hang_up()
            thread.join()

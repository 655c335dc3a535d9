"""Listen on a port, and serve until told to stop."""

import errno
import gc
import os
import socket
from collections.abc import Callable, Iterable

import uvicorn

from wsdlhunter.config import Config
from wsdlhunter.errors import UserError
from wsdlhunter.scope.guard import address_in
from wsdlhunter.web.access import access_for
from wsdlhunter.web.app import create_app
from wsdlhunter.web.crawls import TOKEN_VARIABLE

_GRACE_SECONDS = 5


def serve(
    config: Config,
    host: str,
    port: int,
    names: Iterable[str],
    allow_crawl: bool,
    say: Callable[[str], None],
) -> None:
    host = host.strip().strip("[]")
    with _listen(host, port) as listener:
        bound, port = listener.getsockname()[:2]
        address = address_in(bound)
        on_loopback = address is not None and address.is_loopback
        given = os.environ.get(TOKEN_VARIABLE, "").strip()
        access = access_for(host, on_loopback, names, given)
        app = create_app(config, access, allow_crawl)
        shown = "localhost" if address is None or address.is_unspecified else host
        say(f"Serving on http://{f'[{shown}]' if ':' in shown else shown}:{port}/ (Ctrl-C stops)")
        if not on_loopback:
            say("Anyone who can reach this port can read the catalog.")
        if allow_crawl and access.token:
            token = f"the one in {TOKEN_VARIABLE}" if given else access.token
            say(f"The token for starting crawls is {token}")
        settings = uvicorn.Config(
            app,
            log_level="warning",
            server_header=False,
            ws="none",
            timeout_graceful_shutdown=_GRACE_SECONDS,
        )
        gc.freeze()  # Or a request now and then waits while all the imported code is examined.
        uvicorn.Server(settings).run([listener])


def _listen(host: str, port: int) -> socket.socket:
    if not host:
        raise UserError("--host is empty. Give an address of this machine, such as 127.0.0.1.")
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except (OSError, TypeError) as error:
        code = getattr(error, "errno", None)
        if code == errno.EADDRINUSE:
            cause = "it is in use. Stop the program that has it, or choose another with --port"
        elif code == errno.EACCES:
            cause = "that needs more rights. Choose a port from 1024 up with --port"
        else:
            cause = "it is not an address of this machine. Give one with --host, such as 127.0.0.1"
        raise UserError(f"Cannot listen on {host} port {port}: {cause}.") from error
    # Connections inherit this. Without it, each answer waits 40 ms between its head and its body.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener

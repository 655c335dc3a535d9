import asyncio
import os
import socket
from contextlib import ExitStack
from ipaddress import ip_address

import pytest

from tests.support.hunter import LOOPBACK
from tests.support.web import Web
from wsdlhunter.config import Config
from wsdlhunter.net.client import Client, HttpRequest
from wsdlhunter.net.failures import FetchError
from wsdlhunter.net.fetcher import Fetcher


class Network:
    """Stands between the client and the sockets: only the test's own servers can be reached."""

    def __init__(self, stack):
        self._stack, self._own = stack, set()
        self.attempts, self.looked_up, self.names = [], [], {}

    def serve(self, tls=None, host="127.0.0.1"):
        server = self._stack.enter_context(Web(host, tls=tls))
        self._own.add((host, server.server_port))
        return server

    def admit(self, address):
        self.attempts.append(tuple(address[:2]))
        if tuple(address[:2]) not in self._own:
            raise ConnectionRefusedError(111, "not a server of this test")

    async def look_up(self, host):
        self.looked_up.append(host)
        if host not in self.names:
            raise socket.gaierror(socket.EAI_NONAME, host)
        return self.names[host]

    def user(self, fence=LOOPBACK, verify=False, **settings):
        client = Client(Config(fence=fence, **settings), verify=verify)
        client.directory.look_up = self.look_up
        # The default loop of Windows does not connect through `socket.connect`.
        runner = self._stack.enter_context(asyncio.Runner(loop_factory=asyncio.SelectorEventLoop))
        self._stack.callback(lambda: runner.run(client.close()))
        return User(client, runner)


class User:
    def __init__(self, client, runner):
        self.client, self._runner = client, runner
        self.get = Fetcher(client, runner).get

    def fetch(self, url, **options):
        return self._runner.run(self.client.fetch(HttpRequest(url, **options)))

    def fetch_at_once(self, urls):
        async def fetch():
            return await asyncio.gather(*(self.client.fetch(HttpRequest(url)) for url in urls))

        return self._runner.run(fetch())

    def failure(self, url, follow=False, **options):
        with pytest.raises(FetchError) as raised:
            (self.get if follow else self.fetch)(url, **options)
        return raised.value.outcome


@pytest.fixture
def network(monkeypatch):
    def no_dns(host, port, *_, **__):
        family = socket.AF_INET if ip_address(host).version == 4 else socket.AF_INET6
        return [(family, socket.SOCK_STREAM, 0, "", (host, port))]

    def connect(sock, address):
        network.admit(address)
        return real_connect(sock, address)

    def socketpair():
        """Windows makes a loop's own pair of sockets by connecting them."""
        with monkeypatch.context() as inside:
            inside.setattr(socket.socket, "connect", real_connect)
            return real_pair()

    real_connect, real_pair = socket.socket.connect, socket.socketpair
    monkeypatch.setattr(socket, "socketpair", socketpair)
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    monkeypatch.setattr(socket.socket, "connect", connect)
    monkeypatch.setattr(socket, "getaddrinfo", no_dns)
    with ExitStack() as stack:
        network = Network(stack)
        yield network

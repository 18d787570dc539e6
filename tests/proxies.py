"""Proxies on loopback. Whatever name they are given, they connect to 127.0.0.1 at the port that was asked for."""

import select
import socket
from contextlib import suppress
from socketserver import StreamRequestHandler
from urllib.parse import urlsplit

from servers import Server


class _Relay(StreamRequestHandler):
    rbufsize = 0

    def handle(self):
        first = self.rfile.read(1)
        if not first:
            return
        host, port, opening = self._socks() if first == b"\x05" else self._http(first + self.rfile.readline())
        self.server.targets.append((host, port))
        with suppress(OSError), socket.create_connection(("127.0.0.1", port)) as far:
            far.sendall(opening)
            ends = {far: self.request, self.request: far}
            while data := (ready := select.select(list(ends), [], [])[0][0]).recv(65_536):
                ends[ready].sendall(data)

    def _socks(self):
        read = self.rfile.read
        read(read(1)[0])
        self.wfile.write(b"\x05\x00")
        host = read(read(1)[0]).decode() if read(4)[3] == 3 else socket.inet_ntoa(read(4))
        port = int.from_bytes(read(2))
        self.wfile.write(b"\x05\x00\x00\x01" + bytes(6))
        return host, port, b""

    def _http(self, line):
        method, target, _ = line.decode().split()
        address = urlsplit(f"//{target}" if method == "CONNECT" else target)
        if method == "CONNECT":
            while self.rfile.readline().strip():
                pass
            self.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
        return address.hostname, address.port, line * (method != "CONNECT")


class Proxy(Server):
    """It speaks both HTTP and SOCKS5. `targets` is its log of hosts and ports."""

    def __init__(self):
        super().__init__()
        self.RequestHandlerClass = _Relay
        self.targets = []


def named(url, name):
    """The address of a loopback server under a name that only a `Proxy` can reach."""
    return url.replace("127.0.0.1", name)

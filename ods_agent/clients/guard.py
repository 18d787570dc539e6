"""Keeping pages that strangers link to away from the user's private network."""

import socket
from collections.abc import Sequence
from contextlib import suppress
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address, ip_network
from typing import Any

from requests.adapters import HTTPAdapter
from urllib3 import HTTPConnectionPool, HTTPSConnectionPool
from urllib3.exceptions import NewConnectionError
from urllib3.util import parse_url
from urllib3.util.connection import create_connection

from ods_agent.clients.http import Adapter, HttpClient, proxy_for
from ods_agent.core.config import Settings
from ods_agent.core.errors import ErrorKind, OdsError

Address = IPv4Address | IPv6Address

# Proxies such as Clash answer every DNS query from these ranges and route by name.
_FAKE_IP = (ip_network("198.18.0.0/15"), ip_network("fdfe:dcba:9876::/64"))
_NAT64 = ip_network("64:ff9b::/96")
_LOCAL_SUFFIXES = (".local", ".internal", ".lan", ".home.arpa")


class Guard:
    def __init__(self, allowed: Sequence[IPv4Network | IPv6Network]) -> None:
        self._allowed = tuple(allowed)

    def check_url(self, url: str, *, proxied: bool) -> None:
        """What can be told without DNS. Behind a proxy, which resolves names itself, this is the whole check."""
        host = (parse_url(url).host or "").strip("[]").rstrip(".").lower()
        if address := _literal("127.0.0.1" if f".{host}".endswith(".localhost") else host):
            self._check(host, address, self._allowed)
        elif _is_local(host) and proxied:
            raise _refusal(host, "it to NO_PROXY and its network")
        elif _is_local(host) and not self._allowed:
            raise _refusal(host, "its network")

    def resolve(self, host: str, port: int) -> list[str]:
        """The addresses of `host`, provided that all of them may be read."""
        found = [str(info[4][0]) for info in socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)]
        for address in found:
            self._check(host, ip_address(address), self._allowed + (() if _is_local(host) else _FAKE_IP))
        return found

    def _check(self, host: str, address: Address, allowed: Sequence[IPv4Network | IPv6Network]) -> None:
        if isinstance(address, IPv6Address):
            embedded = IPv4Address(address.packed[-4:]) if address in _NAT64 else address.sixtofour
            address = address.ipv4_mapped or embedded or address
        public = address.is_global and not address.is_multicast
        if not public and not any(address in network for network in allowed):
            raise _refusal(host, str(ip_network(address)))


def _refusal(host: str, network: str) -> OdsError:
    return OdsError(ErrorKind.DENIED, f"{host} is private. To read it, add {network} to ODS_FETCH__ALLOW_NETWORKS.")


def _is_local(host: str) -> bool:
    name = host.rstrip(".").lower()
    return "." not in name or name.endswith(_LOCAL_SUFFIXES)


def _literal(host: str) -> Address | None:
    with suppress(ValueError):
        return ip_address(host)
    with suppress(OSError, ValueError):
        return ip_address(socket.inet_aton(host))  # spellings such as 0x7f.1
    return None


class GuardedAdapter(Adapter):
    """Connects only to the very addresses that were checked, so a name cannot change its answer in between."""

    def __init__(self, guard: Guard) -> None:
        super().__init__(pool_connections=32, pool_maxsize=8)

        def connect(connection: Any) -> socket.socket:
            try:
                *first, last = guard.resolve(connection.host, connection.port)
                for address in first:
                    with suppress(OSError):
                        return open_socket(connection, address, connection.timeout / 3)
                return open_socket(connection, last, connection.timeout)
            except OSError as error:
                raise NewConnectionError(connection, str(error)) from error

        def open_socket(connection: Any, address: str, timeout: float) -> socket.socket:
            return create_connection((address, connection.port), timeout, socket_options=connection.socket_options)

        def guarded(pool: type[HTTPConnectionPool]) -> type[HTTPConnectionPool]:
            connection = type("GuardedConnection", (pool.ConnectionCls,), {"_new_conn": connect})
            return type("GuardedPool", (pool,), {"ConnectionCls": connection})

        pools = {"http": guarded(HTTPConnectionPool), "https": guarded(HTTPSConnectionPool)}
        self.poolmanager.pool_classes_by_scheme = pools


class GuardedClient(HttpClient):
    """For addresses that strangers chose: it keeps to the fetch settings and sends no credential."""

    anonymous = True

    def __init__(self, settings: Settings) -> None:
        self._guard = Guard(settings.fetch.allow_networks)
        self.timeout = settings.fetch.timeout
        self.max_bytes = settings.fetch.max_bytes
        super().__init__(settings)

    def _make_adapter(self) -> HTTPAdapter:
        return GuardedAdapter(self._guard)

    def _admit(self, url: str) -> None:
        super()._admit(url)
        self._guard.check_url(url, proxied=bool(proxy_for(url)))

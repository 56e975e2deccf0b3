"""Keeps a source's requests away from the server's own machine and its private networks."""

import asyncio
import socket
from contextlib import suppress
from dataclasses import dataclass
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address
from typing import TYPE_CHECKING, Any

from db.common.errors import FootnoteError

if TYPE_CHECKING:
    import httpx

# A gateway takes these on to the IPv4 address in their last four bytes.
_NAT64 = IPv6Network("64:ff9b::/96")


@dataclass(frozen=True)
class NetworkGuard:
    """Admits the public internet, and the networks in `allowed`."""

    allowed: tuple[IPv4Network | IPv6Network, ...] = ()
    advice: str = "To read it from the dashboard, add its network to sync.allowed_networks."

    def admits(self, address: str) -> bool:
        ip = _unwrapped(ip_address(address))
        is_special = ip.is_multicast or ip.is_reserved or (ip.version == 6 and ip.is_site_local)
        return (ip.is_global and not is_special) or any(ip in each for each in self.allowed)

    def check_spelling(self, host: str) -> None:
        """Refuses what needs no lookup to tell: localhost, and an IP address in any notation."""
        if f".{host}".rstrip(".").endswith(".localhost"):
            self._check(host, ["127.0.0.1"])
        with suppress(OSError, ValueError):
            self._check(host, _addresses(host, socket.AI_NUMERICHOST))

    def resolve(self, host: str) -> list[str]:
        """The host's addresses. Raises unless it admits them all."""
        try:
            addresses = _addresses(host)
        except (OSError, ValueError) as error:
            raise FootnoteError(f"There is no host named {host}. Check the address.") from error
        self._check(host, addresses)
        return addresses

    async def check_request(self, request: "httpx.Request") -> None:
        """An httpx request hook.

        A name may resolve differently the second time, so the connection's peer is checked too,
        before anything is sent. A proxy is the operator's own, and may have any address.
        """
        host, is_direct = request.url.raw_host.decode(), True
        await asyncio.to_thread(self.resolve, host)

        async def trace(event: str, details: dict[str, Any]) -> None:
            nonlocal is_direct
            if event.endswith("connect_tcp.started"):
                is_direct = details["host"] == host
            elif event.endswith("connect_tcp.complete") and is_direct:
                stream = details["return_value"]
                if not self.admits(stream.get_extra_info("server_addr")[0]):
                    await stream.aclose()
                    raise self._refusal(host)

        request.extensions["trace"] = trace

    def _check(self, host: str, addresses: list[str]) -> None:
        if not all(map(self.admits, addresses)):
            raise self._refusal(host)

    def _refusal(self, host: str) -> FootnoteError:
        return FootnoteError(f"{host} is on the server itself or a private network. {self.advice}")


def _addresses(host: str, flags: int = 0) -> list[str]:
    found = socket.getaddrinfo(host, None, type=socket.SOCK_STREAM, flags=flags)
    return list(dict.fromkeys(str(address[0]) for *_, address in found))


def _unwrapped(ip: IPv4Address | IPv6Address) -> IPv4Address | IPv6Address:
    """The IPv4 address that an IPv6 address stands for, if any."""
    if isinstance(ip, IPv4Address):
        return ip
    return IPv4Address(ip.packed[-4:]) if ip in _NAT64 else ip.ipv4_mapped or ip.sixtofour or ip

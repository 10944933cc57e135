"""Which addresses a page may be downloaded from."""

import re
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from urllib.parse import unquote

_IPV6_UNICAST = ip_network("2000::/3")
_NAT64 = ip_network("64:ff9b::/96")
# Azure's host is private only in use. Python has known the other since 3.11.10.
_ALSO_PRIVATE = ip_network("168.63.129.16/32"), ip_network("192.0.0.0/24")

_WRITTEN = re.compile(
    r"""(?i)(?<![a-z0-9@./-])
        (?: https?://[^\s<>"`]+
          | (?:[a-z0-9-]{1,63}\.){1,8}[a-z]{2,24}(?![a-z0-9@])
            (?:[/?:][^\s<>"`]*)? )""",
    re.VERBOSE,
)
# Where the sentence around an address may take over.
_POSSIBLE_END = re.compile(
    r"[.,;:!?')\]*_](?![A-Za-z0-9])|\]|(?<=[!-~])[^!-~]|[，。；）]"
)
_ENDS_TRIED = 10


def is_public(address: str) -> bool:
    """Whether an IP address is on the internet, and so on no network of the site's."""
    try:
        ip = ip_address(address)
    except ValueError:
        return False
    if isinstance(ip, IPv6Address):
        inner = IPv4Address(ip.packed[-4:]) if ip in _NAT64 else ip.ipv4_mapped
        if inner := inner or ip.sixtofour:
            return is_public(str(inner))
        return ip in _IPV6_UNICAST and ip.is_global and not ip.teredo
    is_local = ip.is_multicast or any(ip in network for network in _ALSO_PRIVATE)
    return ip.is_global and not is_local


def written_in(text: str) -> list[str]:
    """Every address that a text may mean, since "a.org/b." may or may not end there."""
    found: list[str] = []
    for written in _WRITTEN.findall(text):
        # Two may follow each other with no space between, as in Chinese.
        for url in dict.fromkeys([written, *re.split(r"(?i)(?=https?://)", written)]):
            ends = [end.start() for end in _POSSIBLE_END.finditer(url)]
            found += filter(None, [url, *(url[:end] for end in ends[:_ENDS_TRIED])])
    return found


def find_among(asked_for: str, allowed: list[str]) -> str | None:
    """The allowed address that is meant, so that nothing of the model's is sent."""
    wanted = _essence(asked_for)
    for url in allowed:
        if _essence(url) == wanted:
            return url if re.match(r"(?i)https?://", url) else f"https://{url}"
    return None


def _essence(url: str) -> str:
    bare = re.sub(r"(?i)\A(https?://)?(www\.)?", "", url.strip().partition("#")[0])
    host, slash, path = bare.partition("/")
    return unquote(host.lower() + slash + path).rstrip("/")

"""Hosts and repository names out of URLs and git remotes."""

import ipaddress
import re
from contextlib import suppress
from dataclasses import dataclass, field
from urllib.parse import urlsplit

_SCP_STYLE = re.compile(r"(?:[^@/]+@)?([^:/]+):(.+)")


@dataclass(frozen=True)
class Remote:
    """Never holds the URL's user or password. A remote on disk has no host."""

    host: str | None
    repo: str
    # Scheme, host and port, for a remote over HTTP.
    server: str | None = field(default=None, compare=False)


def parse_remote(url: str) -> Remote:
    if "://" in url:
        host, path = host_of(url), re.sub(r"^[^/]*//[^/]*", "", url)
    elif match := _SCP_STYLE.fullmatch(url):
        host, path = match[1].lower(), match[2]
    else:
        host, path = None, url
    web = re.match(r"(?i)(https?://)(?:[^/]*@)?([^/]+)", url)
    server = (web[1] + web[2]).lower() if web else None
    return Remote(host, path.strip("/").removesuffix(".git") if host else path, server)


def host_of(url: str) -> str | None:
    try:
        return urlsplit(url).hostname
    except ValueError:
        return None


def web_address(url: str) -> str:
    """A service's base URL, tidied. Raises `ValueError` with what it must be."""
    url = url.strip()
    with suppress(ValueError):
        parts = urlsplit(url)
        plain = re.fullmatch(r"(?i)https?://[^\s\\@?#]+", url) and url.isprintable()
        if plain and parts.hostname and parts.hostname.encode("idna") and parts.port != 0:
            return url.rstrip("/")
    raise ValueError(
        "must be an address like https://HOST or http://HOST:PORT/v1, with no user or password"
    )


def is_loopback(host: str | None) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host or "").is_loopback
    except ValueError:
        return False

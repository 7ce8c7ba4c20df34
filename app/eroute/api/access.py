"""Who may call what."""

import hmac
import ipaddress
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from starlette.datastructures import Headers

from eroute.config.environment import Environment
from eroute.errors import Forbidden, Unauthorized


def is_loopback(host: str | None) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host or "").is_loopback
    except ValueError:
        return False


def same_key(given: str, key: str) -> bool:
    return hmac.compare_digest(given.encode(errors="replace"), key.encode())


@dataclass(frozen=True)
class Keys:
    admin: str = field(repr=False)
    api: str | None = field(default=None, repr=False)
    """None leaves classify and feedback open, which only a loopback server may."""

    @classmethod
    def for_host(cls, environment: Environment, host: str) -> "Keys":
        needs_api_key = environment.api_key or not is_loopback(host)
        return cls(environment.key("admin"), environment.key("api") if needs_api_key else None)

    def check(self, path: str, headers: Headers) -> None:
        """The console checks its own sessions; health, metrics and docs are open."""
        if not path.startswith("/v1/"):
            return
        scheme, _, given = headers.get("authorization", "").partition(" ")
        given = given.strip() if scheme.lower() == "bearer" else ""
        if given and same_key(given, self.admin):
            return
        if path.startswith("/v1/admin"):
            raise _needs("admin")
        if self.api is None:
            _refuse_other_sites(headers)
        elif not same_key(given, self.api):
            raise _needs("api")


def _needs(name: str) -> Unauthorized:
    return Unauthorized(
        f"This needs the {name} key.",
        field="Authorization",
        hint=f"Send `Authorization: Bearer KEY`. `eroute key {name}` prints the key on the server.",
    )


def _refuse_other_sites(headers: Headers) -> None:
    """A web page that the user visits can reach loopback too, and must not add evidence."""
    if (origin := headers.get("origin")) is None:
        return
    try:
        local = is_loopback(urlsplit(origin).hostname)
    except ValueError:
        local = False
    if not local:
        raise Forbidden("Pages from other sites need a key.", field="Origin", hint="Set EROUTE_API_KEY.")

"""Sessions that live in a signed cookie, so that any replica with the same admin key honours them."""

import hmac
import secrets
import time
from dataclasses import dataclass

from starlette.requests import Request
from starlette.responses import Response

from eroute.api.access import same_key

SESSION_SECONDS = 12 * 3600


@dataclass(frozen=True)
class Session:
    reviewer: str
    """Holds this session's items in the review queue."""
    csrf: str


class Sessions:
    def __init__(self, admin_key: str) -> None:
        self._key = admin_key

    def is_key(self, given: str) -> bool:
        return same_key(given.strip(), self._key)

    def find(self, request: Request) -> Session | None:
        """From the headers alone."""
        signed, _, signature = request.cookies.get(_cookie_name(request), "").rpartition(".")
        if same_key(signature, self._sign("session", signed)):
            expires, _, name = signed.partition(".")
            if time.time() < int(expires):
                return self._session(name)
        scheme, _, given = request.headers.get("authorization", "").partition(" ")
        # Its forms carry a token too, since a proxy may add this header to whatever a browser sends.
        return self._session("bearer") if scheme.lower() == "bearer" and self.is_key(given) else None

    def begin(self, request: Request, response: Response) -> None:
        signed = f"{int(time.time()) + SESSION_SECONDS}.{secrets.token_hex(16)}"
        _set_cookie(request, response, f"{signed}.{self._sign('session', signed)}", SESSION_SECONDS)

    def end(self, request: Request, response: Response) -> None:
        _set_cookie(request, response, "", 0)

    def _session(self, name: str) -> Session:
        return Session(f"console-{name}", self._sign("csrf", name))

    def _sign(self, purpose: str, value: str) -> str:
        message = f"eroute console {purpose} {value}".encode(errors="replace")
        return hmac.digest(self._key.encode(), message, "sha256").hex()


def _cookie_name(request: Request) -> str:
    """Browsers share cookies between ports, where two servers would overwrite each other's."""
    port = request.headers.get("host", "").rpartition(":")[2]
    return f"eroute_session_{port}" if port.isdecimal() else "eroute_session"


def _set_cookie(request: Request, response: Response, value: str, seconds: int) -> None:
    # Behind a proxy that ends TLS, it is the browser's Origin that tells.
    secure = request.url.scheme == "https" or request.headers.get("origin", "").startswith("https://")
    response.set_cookie(
        _cookie_name(request), value, seconds, secure=secure, httponly=True, samesite="strict"
    )

"""One call in the Connect protocol's unary form, and when to try it again. It does no I/O."""

import random
import uuid
from base64 import b64encode
from dataclasses import dataclass, field
from ssl import SSLContext
from typing import Any, TypeVar

import httpx
from protobuf import Message

from . import errors

R = TypeVar("R", bound=Message[Any])

_PROTO = "application/proto"
_FIRST_DELAY = 0.25
_MAX_DELAY = 30
_BY_CODE = {error.code: error for error in errors.PosternError.__subclasses__()}
# For the answers of a proxy in front of Postern, which have no code.
_BY_STATUS = {
    429: errors.ResourceExhausted,
    502: errors.Unavailable,
    503: errors.Unavailable,
    504: errors.DeadlineExceeded,
}


@dataclass(frozen=True)
class Settings:
    url: str
    api_key: str = field(repr=False)
    timeout: float
    attempts: int
    ssl_context: SSLContext | None
    tenant: str | None = None


class Exchange:
    """Every try of one call. They share an idempotency key, so only one of them takes effect."""

    def __init__(self, settings: Settings, path: str, message: Message[Any]) -> None:
        self._attempts = settings.attempts
        self._failures = 0
        self.request = httpx.Request(
            "POST",
            f"{settings.url.rstrip('/')}/postern.v1.{path}",
            headers={
                "content-type": _PROTO,
                "idempotency-key": str(uuid.uuid4()),
                **_credentials(settings),
            },
            content=message.to_binary(),
            extensions={"timeout": httpx.Timeout(settings.timeout).as_dict()},
        )

    def conclude(self, outcome: httpx.Response | httpx.RequestError, answer: type[R]) -> R | float:
        """Returns the answer, or the seconds to wait before another try. Raises a final error."""
        if isinstance(outcome, httpx.RequestError):
            timed_out = isinstance(outcome, httpx.TimeoutException)
            kind = errors.DeadlineExceeded if timed_out else errors.Unavailable
            error = kind(str(outcome) or type(outcome).__name__)
            error.__cause__ = outcome
            return self._delay_after(error, 0)
        if outcome.status_code == 200 and outcome.headers.get("content-type") == _PROTO:
            return answer.from_binary(outcome.content)
        asked = outcome.headers.get("retry-after", "")
        return self._delay_after(_error_in(outcome), int(asked) if asked.isdecimal() else 0)

    def _delay_after(self, error: errors.PosternError, at_least: int) -> float:
        self._failures += 1
        if not error.transient or self._failures >= self._attempts:
            raise error
        backoff = _FIRST_DELAY * 2.0 ** min(self._failures - 1, 10) * random.uniform(0.5, 1)
        return float(min(max(backoff, at_least), _MAX_DELAY))


def _credentials(settings: Settings) -> dict[str, str]:
    if settings.tenant is None:
        return {"authorization": f"Bearer {settings.api_key}"}
    # A release that would ignore the tenant refuses this scheme.
    return {
        "authorization": f"Narrowed {settings.api_key}",
        "postern-tenant-bin": b64encode(settings.tenant.encode()).decode(),
    }


def _error_in(response: httpx.Response) -> errors.PosternError:
    try:
        body = response.json()
        return _BY_CODE.get(body["code"], errors.PosternError)(body["message"])
    except (ValueError, KeyError, TypeError):
        kind = _BY_STATUS.get(response.status_code, errors.PosternError)
        return kind(f"HTTP {response.status_code}, and not an answer of Postern's")

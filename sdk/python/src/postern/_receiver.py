"""Verifying webhooks."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Protocol

from standardwebhooks import Webhook, WebhookVerificationError


class Headers(Protocol):
    """A dict, or the headers of any framework's request."""

    def items(self) -> Iterable[tuple[str, str]]: ...


class VerificationError(Exception):
    """The request is forged or stale, or holds no envelope. Answer 401."""


@dataclass(frozen=True)
class Envelope:
    type: str
    timestamp: datetime
    """When the event was emitted."""
    event_id: str
    delivery_id: str
    """The same on every attempt, so it serves to drop duplicates."""
    sequence: int
    """Counts the endpoint's deliveries from 1, without gaps."""
    tenant: str | None
    data: Any
    payload: str
    """The text of `data`, byte for byte as it was emitted."""


class Receiver:
    """Verifies the webhooks of an endpoint that has the default wire profile."""

    def __init__(self, secret: str) -> None:
        self._webhook = Webhook(secret)

    def verify(self, body: bytes | str, headers: Headers) -> Envelope:
        """`body` must be as it arrived, since the signature covers its bytes."""
        try:
            self._webhook.verify(body, dict(headers.items()), json_parse=False)
        except (WebhookVerificationError, UnicodeError) as error:
            raise VerificationError(str(error)) from error
        try:
            return _open(body if isinstance(body, str) else body.decode())
        except (ValueError, KeyError, TypeError) as error:
            raise VerificationError("the body is not Postern's envelope") from error


def _open(body: str) -> Envelope:
    fields = json.loads(body)
    return Envelope(
        type=fields["type"],
        timestamp=datetime.fromisoformat(fields["timestamp"]),
        event_id=fields["event_id"],
        delivery_id=fields["delivery_id"],
        sequence=fields["sequence"],
        tenant=fields["tenant"],
        data=fields["data"],
        # It is the last field, and a string before it would have these quotes escaped.
        payload=body.partition(',"data":')[2][:-1],
    )

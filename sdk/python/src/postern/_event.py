"""What an event is made of, however it is emitted."""

import json
from collections.abc import Sequence
from datetime import datetime
from typing import Required, TypedDict
from uuid import UUID

from protobuf.wkt import Timestamp

from .v1 import EmitRequest

Tenant = str | int | UUID


class Options(TypedDict, total=False):
    """As the arguments of `postern.emit()` in SQL. Times must have a time zone."""

    tenant: Tenant | None
    idempotency_key: str | None
    ordering_key: str | None
    channels: Sequence[str] | None
    deliver_at: datetime | None
    expires_at: datetime | None
    redact: Sequence[str] | None
    traceparent: str | None


class Event(Options):
    """One event of a batch."""

    type: Required[str]
    payload: Required[object]


def tenant_text(tenant: Tenant) -> str:
    if isinstance(tenant, bool) or not isinstance(tenant, Tenant):
        raise TypeError(f"tenant: must be a str, an int or a UUID, not {type(tenant).__name__}")
    return str(tenant)


def to_request(event: Event) -> EmitRequest:
    if unknown := event.keys() - Event.__annotations__.keys():
        raise TypeError(f"{min(unknown)}: an event has no such field")
    tenant = event.get("tenant")
    return EmitRequest(
        type=event["type"],
        payload=_json_text(event["payload"]),
        tenant="" if tenant is None else tenant_text(tenant),
        idempotency_key=event.get("idempotency_key") or "",
        ordering_key=event.get("ordering_key") or "",
        channels=_strings("channels", event.get("channels")),
        deliver_at=_time("deliver_at", event.get("deliver_at")),
        expires_at=_time("expires_at", event.get("expires_at")),
        redact=_strings("redact", event.get("redact")),
        traceparent=event.get("traceparent") or "",
    )


def _json_text(payload: object) -> str:
    if isinstance(payload, str):
        return payload
    if isinstance(payload, bytes):
        return payload.decode()
    return json.dumps(payload, separators=(",", ":"), ensure_ascii=False, allow_nan=False)


def _strings(field: str, values: Sequence[str] | None) -> list[str]:
    # A str is a sequence of strings too, and would become one channel for each letter.
    if isinstance(values, str):
        raise TypeError(f"{field}: must be a list of strings")
    return list(values or ())


def _time(field: str, time: datetime | None) -> Timestamp | None:
    if time is None:
        return None
    if time.utcoffset() is None:
        raise ValueError(f"{field}: must have a time zone")
    return Timestamp.from_datetime(time)

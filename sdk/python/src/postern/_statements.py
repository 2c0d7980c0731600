"""The SQL that emits. Every value is bound as text, so no driver's conversions can alter it."""

import json
import re
import secrets
import time
from collections.abc import Callable, Sequence
from itertools import count
from typing import NamedTuple

from protobuf.wkt import Timestamp

from .v1 import EmitRequest


class Statement(NamedTuple):
    """SQL with a `?` for each value."""

    sql: str
    values: Sequence[str] = ()

    def marked(self, placeholder: str) -> str:
        """Its SQL in a driver's own style, in which `{}` stands for the value's number."""
        numbers = count(1)
        return re.sub(r"\?", lambda _: placeholder.format(next(numbers)), self.sql)


def quoted(name: str) -> str:
    if not re.fullmatch(r"[a-z_][a-z0-9_]*", name):
        raise ValueError("schema: must be of a-z, 0-9 and _, and not begin with a digit")
    return f'"{name}"'


def postgres_emit(event: EmitRequest, environment: str | None, schema: str) -> Statement:
    """Selects the event's id."""
    given = _columns(event, environment, _postgres_time, _postgres_array)
    arguments = ", ".join(f"{name} => CAST(? AS text){_CASTS.get(name, '')}" for name in given)
    return Statement(f"SELECT {quoted(schema)}.emit({arguments})", list(given.values()))


def mysql_emit(event: EmitRequest, environment: str | None, event_id: str) -> Statement:
    given = {"event_id": event_id, **_columns(event, environment, _mysql_time, json.dumps)}
    sql = f"INSERT INTO postern_outbox ({', '.join(given)}) VALUES ({', '.join('?' * len(given))})"
    return Statement(sql, list(given.values()))


def new_event_id() -> str:
    """As Postern makes them: the time in microseconds, and then 72 random bits."""
    return f"evt_{time.time_ns() // 1000:014x}{secrets.token_hex(9)}"


_CASTS = {
    "channels": "::text[]",
    "redact": "::text[]",
    "deliver_at": "::timestamptz",
    "expires_at": "::timestamptz",
}


def _columns(
    event: EmitRequest,
    environment: str | None,
    time_text: Callable[[Timestamp], str],
    array_text: Callable[[list[str]], str],
) -> dict[str, str]:
    optional = {
        "tenant": event.tenant,
        "idempotency_key": event.idempotency_key,
        "ordering_key": event.ordering_key,
        "channels": array_text(event.channels) if event.channels else None,
        "deliver_at": None if event.deliver_at is None else time_text(event.deliver_at),
        "expires_at": None if event.expires_at is None else time_text(event.expires_at),
        "redact": array_text(event.redact) if event.redact else None,
        "traceparent": event.traceparent,
        "environment": environment,
    }
    given = {name: value for name, value in optional.items() if value}
    return {"type": event.type, "payload": event.payload, **given}


def _postgres_time(at: Timestamp) -> str:
    return at.to_datetime().isoformat()


def _postgres_array(values: list[str]) -> str:
    escaped = (re.sub(r'["\\]', r"\\\g<0>", value) for value in values)
    return "{" + ",".join(f'"{value}"' for value in escaped) + "}"


def _mysql_time(at: Timestamp) -> str:
    return at.to_datetime().strftime("%Y-%m-%d %H:%M:%S.%f")

"""Shows a test what its code has emitted, with no Postern service running.

The test's database needs the SQL of `postern migrate --print --test-kit`.
"""

import json
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from ._adapters import AsyncConnection, Connection, run, run_async
from ._statements import Statement, quoted

__all__ = ["Emitted", "emitted", "emitted_async", "reset", "reset_async"]


@dataclass(frozen=True)
class Emitted:
    id: str
    environment: str
    tenant: str | None
    type: str
    payload: str
    channels: list[str]
    idempotency_key: str | None
    ordering_key: str | None
    deliver_at: datetime | None
    expires_at: datetime | None
    redact: list[str]
    traceparent: str | None

    @property
    def data(self) -> Any:
        """The payload, parsed."""
        return json.loads(self.payload)


def emitted(db: Connection, *, schema: str = "postern") -> list[Emitted]:
    """The events that `db` can see, oldest first. Those of its open transaction are among them."""
    return [_parse(row) for row in run(db, _select(schema))]


def reset(db: Connection, *, schema: str = "postern") -> None:
    """Forgets every event, as part of any transaction that `db` has open."""
    run(db, _reset(schema))


async def emitted_async(db: AsyncConnection, *, schema: str = "postern") -> list[Emitted]:
    return [_parse(row) for row in await run_async(db, _select(schema))]


async def reset_async(db: AsyncConnection, *, schema: str = "postern") -> None:
    await run_async(db, _reset(schema))


def _select(schema: str) -> Statement:
    return Statement(f"SELECT row_to_json(e)::text FROM {quoted(schema)}.emitted e")


def _reset(schema: str) -> Statement:
    return Statement(f"SELECT {quoted(schema)}.reset()::text")


def _parse(text: str) -> Emitted:
    row = json.loads(text)
    return Emitted(
        id=row["id"],
        environment=row["environment"],
        tenant=row["tenant"] or None,
        type=row["type"],
        payload=row["payload"],
        channels=row["channels"] or [],
        idempotency_key=row["idempotency_key"],
        ordering_key=row["ordering_key"],
        deliver_at=row["deliver_at"] and datetime.fromisoformat(row["deliver_at"]),
        expires_at=row["expires_at"] and datetime.fromisoformat(row["expires_at"]),
        redact=row["redact"] or [],
        traceparent=row["traceparent"],
    )

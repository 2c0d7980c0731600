"""Emitting in the application's own transaction."""

from typing import Unpack

from ._adapters import AsyncConnection, Connection, is_mysql, run, run_async
from ._event import Options, to_request
from ._statements import mysql_emit, new_event_id, postgres_emit


def emit(
    db: Connection,
    type: str,
    payload: object,
    *,
    environment: str | None = None,
    schema: str = "postern",
    **options: Unpack[Options],
) -> str:
    """Writes an event in the transaction that `db` has open, and returns the event's id.

    A payload that is `str` or `bytes` is JSON text, and is sent as it is. Any other goes through
    `json.dumps`. What the database refuses is raised as the driver's own error.
    """
    event = to_request({"type": type, "payload": payload, **options})
    if is_mysql(db):
        event_id = new_event_id()
        run(db, mysql_emit(event, environment, event_id))
    else:
        [event_id] = run(db, postgres_emit(event, environment, schema))
    return event_id


async def emit_async(
    db: AsyncConnection,
    type: str,
    payload: object,
    *,
    environment: str | None = None,
    schema: str = "postern",
    **options: Unpack[Options],
) -> str:
    """As `emit`, for an async connection or session."""
    event = to_request({"type": type, "payload": payload, **options})
    [event_id] = await run_async(db, postgres_emit(event, environment, schema))
    return event_id

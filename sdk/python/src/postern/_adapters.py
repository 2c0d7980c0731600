"""Runs a statement on the application's own connection, and returns its first column.

No library is imported here unless the application has already imported it.
"""

import sys
from typing import TYPE_CHECKING, Any, TypeAlias

from ._statements import Statement

if TYPE_CHECKING:
    import asyncpg
    import psycopg
    import pymysql
    import sqlalchemy
    from django.db.backends.base.base import BaseDatabaseWrapper
    from sqlalchemy import orm
    from sqlalchemy.ext import asyncio as aio

Connection: TypeAlias = """
    psycopg.Connection[Any] | BaseDatabaseWrapper | pymysql.Connection[Any]
    | sqlalchemy.Connection | orm.Session | orm.scoped_session[Any]"""

AsyncConnection: TypeAlias = """
    psycopg.AsyncConnection[Any] | asyncpg.Connection[Any] | asyncpg.pool.PoolConnectionProxy[Any]
    | aio.AsyncConnection | aio.AsyncSession | aio.async_scoped_session[Any]"""


def is_mysql(db: object) -> bool:
    return _is(db, "pymysql.connections.Connection")


def run(db: Any, statement: Statement) -> list[str]:
    if _is(db, "psycopg.Connection"):
        from psycopg import Cursor, rows

        # The connection's own factories may give other placeholders, or rows of another shape.
        with Cursor(db, row_factory=rows.tuple_row) as cursor:
            cursor.execute(statement.marked("%s").encode(), statement.values)
            return [row[0] for row in cursor]

    if _is(db, "sqlalchemy.Connection", "sqlalchemy.orm.Session", "sqlalchemy.orm.scoped_session"):
        return list(db.scalars(_clause(statement)))

    if is_mysql(db) or _is(
        db,
        "django.utils.connection.ConnectionProxy",
        "django.db.backends.base.base.BaseDatabaseWrapper",
    ):
        with db.cursor() as cursor:
            cursor.execute(statement.marked("%s"), statement.values)
            return [row[0] for row in cursor.fetchall()]

    raise _refusal(db, "a connection or session of psycopg, SQLAlchemy, Django or PyMySQL")


async def run_async(db: Any, statement: Statement) -> list[str]:
    if _is(db, "psycopg.AsyncConnection"):
        from psycopg import AsyncCursor, rows

        async with AsyncCursor(db, row_factory=rows.tuple_row) as cursor:
            await cursor.execute(statement.marked("%s").encode(), statement.values)
            return [row[0] async for row in cursor]

    if _is(db, "asyncpg.Connection"):
        return [row[0] for row in await db.fetch(statement.marked("${}"), *statement.values)]

    if _is(
        db,
        "sqlalchemy.ext.asyncio.AsyncConnection",
        "sqlalchemy.ext.asyncio.AsyncSession",
        "sqlalchemy.ext.asyncio.async_scoped_session",
    ):
        return list(await db.scalars(_clause(statement)))

    raise _refusal(db, "an async connection or session of psycopg, asyncpg or SQLAlchemy")


def _is(db: object, *classes: str) -> bool:
    names = (name.rpartition(".") for name in classes)
    return any(
        isinstance(db, getattr(sys.modules.get(module), cls, ())) for module, _, cls in names
    )


def _clause(statement: Statement) -> "sqlalchemy.TextClause":
    from sqlalchemy import text

    values = {f"p{number}": value for number, value in enumerate(statement.values, 1)}
    return text(statement.marked(":p{}")).bindparams(**values)


def _refusal(db: object, wanted: str) -> TypeError:
    given = f"{type(db).__module__}.{type(db).__qualname__}"
    return TypeError(f"expected {wanted}, not {given} (a pool would not keep to your transaction)")

"""Opens a transaction in each library's own way. Only the library that is asked for is imported.

The functions' types check that the SDK's signatures accept each library's objects.
"""

from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from typing import Any
from urllib.parse import urlsplit

from postern._adapters import AsyncConnection, Connection


@contextmanager
def transaction(library: str, url: str) -> Iterator[Connection]:
    parts = urlsplit(url)
    if library == "psycopg":
        import psycopg
        from psycopg.rows import dict_row

        with psycopg.connect(url, row_factory=dict_row, cursor_factory=psycopg.RawCursor) as db:
            yield db

    elif library == "django":
        from django.conf import settings
        from django.db import connection
        from django.db.transaction import atomic

        database = {
            "ENGINE": "django.db.backends.postgresql",
            "NAME": parts.path[1:],
            "USER": parts.username,
            "PASSWORD": parts.password,
            "HOST": parts.hostname,
            "PORT": parts.port,
        }
        if not settings.configured:
            settings.configure(DATABASES={"default": database})
        with atomic():
            yield connection

    elif library == "pymysql":
        import pymysql

        with pymysql.connect(
            host=parts.hostname,
            port=parts.port or 0,
            user=parts.username,
            password=parts.password or "",
            database=parts.path[1:],
        ) as mysql:
            yield mysql
            mysql.commit()

    else:
        from sqlalchemy import NullPool, create_engine, orm

        engine: Any = create_engine(_with_driver(url, "psycopg"), poolclass=NullPool)
        if library == "sqlalchemy-engine":
            yield engine
        else:
            opener = orm.sessionmaker(engine) if library == "sqlalchemy-session" else engine
            with opener.begin() as opened:
                yield opened


@asynccontextmanager
async def async_transaction(library: str, url: str) -> AsyncIterator[AsyncConnection]:
    if library == "psycopg":
        import psycopg

        async with await psycopg.AsyncConnection.connect(url) as db:
            yield db

    elif library.startswith("asyncpg"):
        import asyncpg

        async with asyncpg.create_pool(url, min_size=0) as pool:
            if library == "asyncpg-pool":
                yield pool  # type: ignore[misc]
            else:
                async with pool.acquire() as acquired, acquired.transaction():
                    yield acquired

    else:
        from sqlalchemy import NullPool
        from sqlalchemy.ext.asyncio import async_sessionmaker, create_async_engine

        engine = create_async_engine(_with_driver(url, "asyncpg"), poolclass=NullPool)
        opener = async_sessionmaker(engine) if library == "sqlalchemy-session" else engine
        async with opener.begin() as opened:
            yield opened


def _with_driver(url: str, driver: str) -> str:
    return urlsplit(url)._replace(scheme=f"postgresql+{driver}").geturl()

"""Tests place_order on a database that has the test kit, with no Postern service running."""

import os
from collections.abc import Callable, Iterator

import psycopg
import pytest
from emit_sql import place_order

from postern.testing import Emitted


@pytest.fixture
def postern_db() -> Iterator[psycopg.Connection]:
    with psycopg.connect(os.environ["TEST_DATABASE_URL"], autocommit=True) as db:
        yield db


def test_an_order_is_announced(
    postern_db: psycopg.Connection, postern_emitted: Callable[[], list[Emitted]]
) -> None:
    place_order(postern_db, "acme", "a lamp")

    [event] = postern_emitted()
    assert (event.type, event.tenant, event.data["item"]) == ("order.placed", "acme", "a lamp")

"""An application's tests, as they would use the fixture. Each commits what it emits."""

import os
from collections.abc import Callable, Iterator

import psycopg
import pytest

import postern
from postern.testing import Emitted


@pytest.fixture
def postern_db() -> Iterator[psycopg.Connection]:
    with psycopg.connect(os.environ["DATABASE_URL"], autocommit=True) as db:
        yield db


@pytest.mark.parametrize("order", [1, 2])
def test_sees_only_its_own(
    order: int, postern_db: psycopg.Connection, postern_emitted: Callable[[], list[Emitted]]
) -> None:
    postern.emit(postern_db, "order.placed", {"order": order})
    assert [event.data for event in postern_emitted()] == [{"order": order}]

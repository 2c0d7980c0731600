"""The test kit as fixtures, which pytest finds once the SDK is installed."""

from collections.abc import Callable

import pytest

from ._adapters import Connection
from .testing import Emitted, emitted, reset


@pytest.fixture
def postern_db() -> Connection:
    """Override this with the connection or session that the code under test uses."""
    pytest.fail("define a fixture named postern_db, which gives your connection", pytrace=False)


@pytest.fixture
def postern_schema() -> str:
    """Override this if Postern's schema has another name."""
    return "postern"


@pytest.fixture
def postern_emitted(postern_db: Connection, postern_schema: str) -> Callable[[], list[Emitted]]:
    """A function that returns what this test has emitted so far."""
    reset(postern_db, schema=postern_schema)
    return lambda: emitted(postern_db, schema=postern_schema)

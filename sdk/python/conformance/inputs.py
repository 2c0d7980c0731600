"""Turns the cases' JSON into what an application would pass."""

from datetime import datetime
from typing import Any
from uuid import UUID

Json = dict[str, Any]


def tenant_of(given: Any) -> Any:
    return UUID(given["uuid"]) if isinstance(given, dict) else given


def event_of(given: Json) -> Any:
    times = {name: datetime.fromisoformat(at) for name, at in given.items() if name.endswith("_at")}
    native = {"z": 9007199254740993, "a": ["<é>", None]}
    return {"payload": native, **given, **times, "tenant": tenant_of(given.get("tenant"))}


def failure(error: Exception, code: str | None = None) -> Json:
    return {"error": {"code": code or getattr(error, "code", None), "message": str(error)}}

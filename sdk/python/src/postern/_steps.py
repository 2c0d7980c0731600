"""How one page or step leads to the next, and how a job's steps add up."""

from copy import copy
from typing import Any

from protobuf import Message

from ._wire import R

# A response's field that says where to go on, and the request's field that takes it.
_CURSORS = {
    "next_page_token": "page_token",
    "resume_token": "resume_token",
    "next": "from_",
    "verified_through": "from_",
}


def following(request: Message[Any], response: Message[Any]) -> Message[Any] | None:
    """The request that goes on where `response` stopped, or None after the last."""
    moved = {to: at for name, to in _CURSORS.items() if (at := getattr(response, name, None))}
    if not getattr(response, "more", moved):
        return None
    request = copy(request)
    for name, at in moved.items():
        setattr(request, name, at)
    return request


def add_up(earlier: R, step: R) -> R:
    """Adds the counts and lists of the earlier steps to `step`, and returns that."""
    for field in earlier:
        before, now = earlier[field], step[field]
        if isinstance(before, Message) or field.name.endswith("_through"):
            step[field] = now if field in step else before
        elif type(before) is int:
            step[field] = before + now
        elif isinstance(before, list):
            step[field] = _joined(before, now)
    return step


def _joined(before: list[Any], now: list[Any]) -> list[Any]:
    """Items that have a name, as pruned tables do, come in every step and are added up."""
    if not hasattr(before[0], "name"):
        return [*before, *now]
    named = {item.name: item for item in before}
    for item in now:
        named[item.name] = add_up(named[item.name], item) if item.name in named else item
    return list(named.values())

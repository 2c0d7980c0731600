"""Postern's SDK: emit in your own transaction, call the API, listen, and receive webhooks."""

from ._client import AsyncClient, Client
from ._emit import emit, emit_async
from ._event import Event, Tenant
from ._listener import Reject
from ._methods import AsyncListing, Listing
from ._receiver import Envelope, Receiver, VerificationError
from .errors import PosternError

__all__ = [
    "AsyncClient",
    "AsyncListing",
    "Client",
    "Envelope",
    "Event",
    "Listing",
    "PosternError",
    "Receiver",
    "Reject",
    "Tenant",
    "VerificationError",
    "emit",
    "emit_async",
]

"""The blocking client and the async one."""

import asyncio
import inspect
import os
import re
from collections.abc import Awaitable, Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from copy import copy
from dataclasses import replace
from datetime import timedelta
from ssl import SSLContext
from threading import Event as Flag
from typing import Generic, Self, TypeVar, Unpack

from ._calls import Calls
from ._event import Event, Options, Tenant, tenant_text, to_request
from ._listener import Listener
from ._signals import stop_on_signals
from ._transport import AsyncTransport, Transport
from ._wire import Settings
from .errors import PermissionDenied
from .v1 import ClaimedDelivery, EmitBatchRequest, EmitBatchResponse, EmitResponse

T = TypeVar("T", Transport, AsyncTransport)

_LEASE = timedelta(minutes=1)
_ASYNC_HANDLER = "handler: an async one needs AsyncClient"


class _Client(Calls, Generic[T]):
    _transport_type: type[T]

    def __init__(
        self,
        url: str | None = None,
        api_key: str | None = None,
        *,
        timeout: float = 65,
        attempts: int = 5,
        ssl_context: SSLContext | None = None,
    ) -> None:
        """
        Args:
            url: Admin's HTTP port. Defaults to POSTERN_CONSOLE_URL.
            api_key: Defaults to POSTERN_API_KEY.
            timeout: Seconds for each try. The default outlasts the server's own limit.
            attempts: How often to try a call that fails for a transient cause.
            ssl_context: For a private authority, or a client certificate.
        """
        url = os.environ.get("POSTERN_CONSOLE_URL", "") if url is None else url
        api_key = os.environ.get("POSTERN_API_KEY", "") if api_key is None else api_key
        if not url.startswith(("http://", "https://")):
            raise ValueError("url: give an http or https URL, or set POSTERN_CONSOLE_URL")
        if not api_key.strip():
            raise ValueError("api_key: give one, or set POSTERN_API_KEY")
        # httpx would refuse the header, and quote it.
        if not re.fullmatch(r"[!-~]+", api_key.strip()):
            raise ValueError("api_key: must be one word of ASCII")
        settings = Settings(url, api_key.strip(), timeout, attempts, ssl_context)
        self._transport: T = self._transport_type.open(settings)

    def tenant(self, tenant: Tenant) -> Self:
        """A client that can reach only this tenant's things. It shares this one's connections."""
        name, settings = tenant_text(tenant), self._transport.settings
        if settings.tenant not in (None, name):
            raise PermissionDenied("tenant: this client acts for another")
        narrowed = copy(self)
        narrowed._transport = replace(self._transport, settings=replace(settings, tenant=name))
        return narrowed


class Client(_Client[Transport]):
    """Every public call of Postern's API. Threads may share one."""

    _transport_type = Transport

    def emit(self, type: str, payload: object, **options: Unpack[Options]) -> str:
        """Stores an event and returns its id. Unlike `postern.emit`, it joins no transaction."""
        request = to_request({"type": type, "payload": payload, **options})
        return self._transport.call("EventService/Emit", request, EmitResponse).event_id

    def emit_batch(self, events: Iterable[Event]) -> EmitBatchResponse:
        """Stores up to 1,000 events, all or none, in the order given."""
        request = EmitBatchRequest(events=[to_request(event) for event in events])
        return self._transport.call("EventService/EmitBatch", request, EmitBatchResponse)

    def listen(
        self,
        endpoint_id: str,
        handler: Callable[[ClaimedDelivery], object],
        *,
        concurrency: int = 10,
        lease: timedelta = _LEASE,
        stop: Flag | None = None,
    ) -> None:
        """Calls `handler` with each delivery of a pull endpoint, in up to `concurrency` threads.

        Returning acknowledges the delivery, and raising fails it. Its lease is extended meanwhile.
        This returns after `stop` is set and the handlers have finished. Without `stop` it waits for
        SIGINT or SIGTERM, and must be in the main thread.
        """

        if inspect.iscoroutinefunction(handler):
            raise TypeError(_ASYNC_HANDLER)

        def call(delivery: ClaimedDelivery) -> None:
            try:
                result = handler(delivery)
            except StopIteration as error:
                # A future cannot hold this one, so the listener would wait for it for ever.
                raise RuntimeError(f"the handler raised {error!r}") from error
            # Its work has not been done, so it must not be acknowledged.
            if inspect.isawaitable(result):
                raise TypeError(_ASYNC_HANDLER)

        async def run(stop: Flag) -> None:
            loop = asyncio.get_running_loop()
            transport = AsyncTransport.open(self._transport.settings)
            async with transport.http:
                listener = Listener(
                    transport,
                    endpoint_id,
                    lambda delivery: loop.run_in_executor(threads, call, delivery),
                    concurrency,
                    lease,
                )
                with ThreadPoolExecutor(concurrency, "postern") as threads:
                    await listener.run(stop.is_set)

        with stop_on_signals() if stop is None else nullcontext(stop) as flag:
            asyncio.run(run(flag))

    def close(self) -> None:
        self._transport.http.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class AsyncClient(_Client[AsyncTransport]):
    """As `Client`, for asyncio."""

    _transport_type = AsyncTransport

    async def emit(self, type: str, payload: object, **options: Unpack[Options]) -> str:
        """Stores an event and returns its id. Unlike `postern.emit`, it joins no transaction."""
        request = to_request({"type": type, "payload": payload, **options})
        return (await self._transport.call("EventService/Emit", request, EmitResponse)).event_id

    async def emit_batch(self, events: Iterable[Event]) -> EmitBatchResponse:
        """Stores up to 1,000 events, all or none, in the order given."""
        request = EmitBatchRequest(events=[to_request(event) for event in events])
        return await self._transport.call("EventService/EmitBatch", request, EmitBatchResponse)

    async def listen(
        self,
        endpoint_id: str,
        handler: Callable[[ClaimedDelivery], Awaitable[object]],
        *,
        concurrency: int = 10,
        lease: timedelta = _LEASE,
    ) -> None:
        """As `Client.listen`, in tasks. Cancel it to stop: it first lets its handlers finish."""
        stop = Flag()
        listener = Listener(self._transport, endpoint_id, handler, concurrency, lease)
        running = asyncio.create_task(listener.run(stop.is_set))
        try:
            await asyncio.shield(running)
        finally:
            stop.set()
            await running

    async def aclose(self) -> None:
        await self._transport.http.aclose()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.aclose()

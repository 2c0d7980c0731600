"""Turns a handler into a listener on a pull endpoint."""

import asyncio
import inspect
import logging
from collections.abc import Awaitable, Callable
from dataclasses import replace
from datetime import timedelta

from protobuf.wkt import Duration

from ._calls import Calls
from ._transport import AsyncTransport
from .errors import PosternError
from .v1 import ClaimedDelivery

log = logging.getLogger("postern")

# A claim is never abandoned, because what it leased would be charged an attempt. So its wait is
# also how long an idle listener takes to stop.
_WAIT = Duration(seconds=2)
_CALL_TIMEOUT = 10
_PAUSE = 1


class Reject(Exception):
    """Raised by a handler for a delivery that no retry could help. It is exhausted at once."""


class _Consumer(Calls):
    def __init__(self, transport: AsyncTransport, attempts: int) -> None:
        settings = replace(transport.settings, timeout=_CALL_TIMEOUT, attempts=attempts)
        self._transport = replace(transport, settings=settings)


class Listener:
    def __init__(
        self,
        transport: AsyncTransport,
        endpoint_id: str,
        handler: Callable[[ClaimedDelivery], Awaitable[object]],
        concurrency: int,
        lease: timedelta,
    ) -> None:
        if concurrency < 1:
            raise ValueError("concurrency: must be at least 1")
        self._once = _Consumer(transport, attempts=1)
        self._retrying = _Consumer(transport, transport.settings.attempts)
        self._endpoint_id = endpoint_id
        self._handler = handler
        self._concurrency = concurrency
        self._lease = lease

    async def run(self, stopping: Callable[[], bool]) -> None:
        """Ends when `stopping()` or a claim is refused for good, once its handlers have."""
        running: set[asyncio.Task[None]] = set()
        try:
            while not stopping():
                running = {task for task in running if not task.done()}
                if len(running) >= self._concurrency:
                    await asyncio.wait(running, return_when=asyncio.FIRST_COMPLETED)
                    continue
                claimed = await self._claim(self._concurrency - len(running))
                if not stopping():
                    running.update(asyncio.create_task(self._handle(it)) for it in claimed)
                elif claimed:
                    leases = [delivery.lease for delivery in claimed]
                    await _settle(self._retrying.release(leases=leases))
        finally:
            await asyncio.gather(*running)

    async def _claim(self, limit: int) -> list[ClaimedDelivery]:
        try:
            claimed = await self._once.claim(
                endpoint_id=self._endpoint_id,
                limit=limit,
                lease_length=Duration.from_timedelta(self._lease),
                wait=_WAIT,
            )
        except PosternError as error:
            if not error.transient:
                raise
            log.warning("could not claim, and will try again: %s", error)
            await asyncio.sleep(_PAUSE)
            return []
        return claimed.deliveries

    async def _handle(self, delivery: ClaimedDelivery) -> None:
        leases = [delivery.lease]
        keeper = asyncio.create_task(self._keep(delivery))
        try:
            # A handler that is not async has done its work by now, and must not be retried.
            if inspect.isawaitable(work := self._handler(delivery)):
                await work
        except (Exception, asyncio.CancelledError) as error:
            # Unless this task was cancelled, it was only something that the handler awaited.
            if (task := asyncio.current_task()) and task.cancelling():
                raise
            log.exception("%s failed", delivery.delivery_id)
            permanent = isinstance(error, Reject)
            verdict: Awaitable[object] = self._retrying.fail(
                leases=leases, error=repr(error)[:500], permanent=permanent
            )
        else:
            verdict = self._retrying.ack(leases=leases)
        finally:
            keeper.cancel()
        await _settle(verdict)

    async def _keep(self, delivery: ClaimedDelivery) -> None:
        """Extends the lease after each third of it, so that it outlasts one failure to."""
        length = Duration.from_timedelta(self._lease)
        while True:
            await asyncio.sleep(self._lease.total_seconds() / 3)
            try:
                if (await self._once.extend(leases=[delivery.lease], lease_length=length)).lost:
                    log.warning("lost the lease of %s", delivery.delivery_id)
                    return
            except PosternError as error:
                log.warning("could not extend the lease of %s: %s", delivery.delivery_id, error)


async def _settle(verdict: Awaitable[object]) -> None:
    try:
        await verdict
    except PosternError as error:
        log.warning("could not end a lease, so its delivery will come again: %s", error)

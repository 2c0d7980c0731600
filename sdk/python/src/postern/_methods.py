"""The three shapes of call. As an attribute of a client, each is a blocking or an async method.

A method's parameters are those of its request's constructor, and type checkers know them.
"""

from collections.abc import AsyncIterator, Callable, Coroutine, Iterator, Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Any, Generic, ParamSpec, Protocol, TypeVar, overload

from protobuf import Message

from ._steps import add_up, following
from ._transport import AsyncTransport, Transport
from ._wire import R

P = ParamSpec("P")
T = TypeVar("T")


class _Blocking(Protocol):
    _transport: Transport


class _Async(Protocol):
    _transport: AsyncTransport


@dataclass(frozen=True)
class Listing(Generic[R, T]):
    """Every item of a list. It fetches each page when iteration gets there."""

    pages: Callable[[], Iterator[R]]
    """Gives the responses themselves, some of which have other fields beside their items."""

    _items: Callable[[R], Sequence[T]]

    def __iter__(self) -> Iterator[T]:
        return (item for page in self.pages() for item in self._items(page))


@dataclass(frozen=True)
class AsyncListing(Generic[R, T]):
    """As `Listing`, for `async for`."""

    pages: Callable[[], AsyncIterator[R]]
    _items: Callable[[R], Sequence[T]]

    def __aiter__(self) -> AsyncIterator[T]:
        return (item async for page in self.pages() for item in self._items(page))


class _Method(Generic[P, R]):
    def __init__(self, path: str, request: Callable[P, Message[Any]], response: type[R]) -> None:
        self._path = path
        self._request: Callable[..., Message[Any]] = request
        self._response = response

    def _bind(self, client: Any) -> Any:
        if client is None:
            return self
        run = self._run if isinstance(client._transport, Transport) else self._run_async
        return lambda **fields: run(client._transport, self._request(**fields))

    def _run(self, transport: Transport, request: Message[Any]) -> object:
        return transport.call(self._path, request, self._response)

    def _run_async(self, transport: AsyncTransport, request: Message[Any]) -> object:
        return transport.call(self._path, request, self._response)

    def _steps(self, transport: Transport, request: Message[Any] | None) -> Iterator[R]:
        while request is not None:
            response = transport.call(self._path, request, self._response)
            request = following(request, response)
            yield response

    async def _steps_async(
        self, transport: AsyncTransport, request: Message[Any] | None
    ) -> AsyncIterator[R]:
        while request is not None:
            response = await transport.call(self._path, request, self._response)
            request = following(request, response)
            yield response


class Unary(_Method[P, R]):
    """Returns the response."""

    @overload
    def __get__(self, client: _Blocking, owner: object) -> Callable[P, R]: ...
    @overload
    def __get__(self, client: _Async, owner: object) -> Callable[P, Coroutine[Any, Any, R]]: ...
    def __get__(self, client: object, owner: object) -> Any:
        return self._bind(client)


class Job(Unary[P, R]):
    """Runs every step, and returns their total."""

    def _run(self, transport: Transport, request: Message[Any]) -> R:
        return reduce(add_up, self._steps(transport, request))

    async def _run_async(self, transport: AsyncTransport, request: Message[Any]) -> R:
        return reduce(add_up, [step async for step in self._steps_async(transport, request)])


class Paged(_Method[P, R], Generic[P, R, T]):
    """Returns a listing."""

    def __init__(
        self,
        path: str,
        request: Callable[P, Message[Any]],
        response: type[R],
        items: Callable[[R], Sequence[T]],
    ) -> None:
        super().__init__(path, request, response)
        self._items = items

    @overload
    def __get__(self, client: _Blocking, owner: object) -> Callable[P, Listing[R, T]]: ...
    @overload
    def __get__(self, client: _Async, owner: object) -> Callable[P, AsyncListing[R, T]]: ...
    def __get__(self, client: object, owner: object) -> Any:
        return self._bind(client)

    def _run(self, transport: Transport, request: Message[Any]) -> Listing[R, T]:
        return Listing(lambda: self._steps(transport, request), self._items)

    def _run_async(self, transport: AsyncTransport, request: Message[Any]) -> AsyncListing[R, T]:
        return AsyncListing(lambda: self._steps_async(transport, request), self._items)

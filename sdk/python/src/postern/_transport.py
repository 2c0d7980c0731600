"""Carries calls over HTTP, for the blocking client and for the async one."""

import asyncio
import time
from dataclasses import dataclass
from typing import Any, Self

import httpx
from protobuf import Message

from ._wire import Exchange, R, Settings


@dataclass(frozen=True)
class Transport:
    settings: Settings
    http: httpx.Client

    @classmethod
    def open(cls, settings: Settings) -> Self:
        return cls(settings, httpx.Client(verify=settings.ssl_context or True))

    def call(self, path: str, request: Message[Any], answer: type[R]) -> R:
        exchange = Exchange(self.settings, path, request)
        while isinstance(result := exchange.conclude(self._try(exchange), answer), float):
            time.sleep(result)
        return result

    def _try(self, exchange: Exchange) -> httpx.Response | httpx.RequestError:
        try:
            return self.http.send(exchange.request)
        except httpx.RequestError as error:
            return error


@dataclass(frozen=True)
class AsyncTransport:
    settings: Settings
    http: httpx.AsyncClient

    @classmethod
    def open(cls, settings: Settings) -> Self:
        return cls(settings, httpx.AsyncClient(verify=settings.ssl_context or True))

    async def call(self, path: str, request: Message[Any], answer: type[R]) -> R:
        exchange = Exchange(self.settings, path, request)
        while isinstance(result := exchange.conclude(await self._try(exchange), answer), float):
            await asyncio.sleep(result)
        return result

    async def _try(self, exchange: Exchange) -> httpx.Response | httpx.RequestError:
        try:
            return await self.http.send(exchange.request)
        except httpx.RequestError as error:
            return error

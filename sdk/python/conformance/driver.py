"""Runs the SDK for the cases in tests/sdk. tests/sdk/sdks.js describes the commands."""

import argparse
import asyncio
import json
import signal
import sys
from contextlib import suppress
from dataclasses import asdict
from datetime import timedelta
from typing import Any

import httpx
from calls import call, call_async
from inputs import Json, failure
from transactions import transact, transact_async

import postern
from postern.v1 import ClaimedDelivery


def verify(given: Json) -> list[Json]:
    receiver = postern.Receiver(given["secret"])

    def outcome(body: str, headers: dict[str, str]) -> Json:
        try:
            return {"result": asdict(receiver.verify(body.encode(), headers))}
        except postern.VerificationError as error:
            return failure(error, "unverified")

    return [outcome(**request) for request in given["requests"]]


def obey(response: httpx.Response, delivery: ClaimedDelivery, odd: type[BaseException]) -> None:
    """A second attempt fails with `odd`, which asyncio treats unlike other errors."""
    if response.status_code != 200:
        failed = RuntimeError if delivery.attempt == 1 else odd
        error = postern.Reject if response.status_code == 410 else failed
        raise error(f"answered {response.status_code}")


def listening(given: Json) -> Json:
    lease = timedelta(milliseconds=given["lease_ms"])
    return {"concurrency": given["concurrency"], "lease": lease}


def listen(given: Json) -> None:
    def handle(delivery: ClaimedDelivery) -> None:
        obey(http.post(given["handler_url"], content=delivery.to_json()), delivery, StopIteration)

    with postern.Client() as client, httpx.Client(timeout=None) as http:
        client.listen(given["endpoint_id"], handle, **listening(given))


async def listen_async(given: Json) -> None:
    async def handle(delivery: ClaimedDelivery) -> None:
        response = await http.post(given["handler_url"], content=delivery.to_json())
        obey(response, delivery, asyncio.CancelledError)

    async with postern.AsyncClient() as client, httpx.AsyncClient(timeout=None) as http:
        task = asyncio.create_task(client.listen(given["endpoint_id"], handle, **listening(given)))
        asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, task.cancel)
        with suppress(asyncio.CancelledError):
            await task


COMMANDS: dict[str, Any] = {"transact": transact, "call": call, "verify": verify, "listen": listen}
ASYNC_COMMANDS = {"transact": transact_async, "call": call_async, "listen": listen_async}

if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("--asyncio", action="store_true")
    parser.add_argument("command", choices=COMMANDS)
    args = parser.parse_args()
    commands = COMMANDS | ASYNC_COMMANDS if args.asyncio else COMMANDS
    printed = commands[args.command](json.load(sys.stdin))
    if asyncio.iscoroutine(printed):
        printed = asyncio.run(printed)
    json.dump(printed, sys.stdout, default=lambda time: time.isoformat())

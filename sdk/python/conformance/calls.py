"""The `call` command."""

import json
import re
from itertools import islice
from typing import Any

from inputs import Json, event_of, failure, tenant_of

import postern
from postern import v1


def settings(given: Json) -> Json:
    return {"attempts": given.get("attempts", 5), "timeout": given.get("timeout_ms", 60_000) / 1000}


def begin(client: Any, given: Json) -> Any:
    for tenant in given.get("tenants", []):
        client = client.tenant(tenant_of(tenant))
    name = given["method"]
    if name == "Emit":
        return client.emit(**event_of(given["event"]))
    if name == "EmitBatch":
        return client.emit_batch(map(event_of, given["events"]))
    request = getattr(v1, f"{name}Request").from_json(json.dumps(given["request"]))
    method = getattr(client, re.sub(r"\B(?=[A-Z])", "_", name).lower())
    return method(**{field.local_name: request[field] for field in request})


def printable(answer: Any) -> Any:
    if isinstance(answer, list):
        return [printable(item) for item in answer]
    return answer if isinstance(answer, str) else json.loads(answer.to_json())


def call(given: Json) -> list[Json]:
    def outcome(one: Json) -> Json:
        try:
            answer = begin(client, one)
            if isinstance(answer, postern.Listing):
                answer = list(islice(answer.pages() if "pages" in one else answer, one.get("take")))
            return {"result": printable(answer)}
        except (postern.PosternError, TypeError) as error:
            return failure(error)

    with postern.Client(**settings(given)) as client:
        return [outcome(one) for one in given["calls"]]


async def call_async(given: Json) -> list[Json]:
    async def outcome(one: Json) -> Json:
        try:
            answer = begin(client, one)
            if not isinstance(answer, postern.AsyncListing):
                return {"result": printable(await answer)}
            items = []
            async for item in answer.pages() if "pages" in one else answer:
                items.append(item)
                if len(items) == one.get("take"):
                    break
            return {"result": printable(items)}
        except (postern.PosternError, TypeError) as error:
            return failure(error)

    async with postern.AsyncClient(**settings(given)) as client:
        return [await outcome(one) for one in given["calls"]]

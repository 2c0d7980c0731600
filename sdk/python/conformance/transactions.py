"""The `transact` command."""

from dataclasses import asdict

from inputs import Json, event_of, failure
from libraries import async_transaction, transaction

import postern
from postern import testing


class Rollback(Exception):
    """Leaves a transaction without committing, and carries its results."""


def outcome_of(error: Exception) -> Json:
    return {"result": error.args[0]} if isinstance(error, Rollback) else failure(error)


def transact(given: Json) -> list[Json]:
    schema = given.get("schema", "postern")

    def outcome(steps: list[Json], commit: bool) -> Json:
        results: list[object] = []
        try:
            with transaction(given["library"], given["url"]) as db:
                for step in steps:
                    if "emit" in step:
                        results.append(postern.emit(db, **event_of(step["emit"]), schema=schema))
                    elif "emitted" in step:
                        results.append([asdict(it) for it in testing.emitted(db, schema=schema)])
                    else:
                        testing.reset(db, schema=schema)
                        results.append(None)
                if not commit:
                    raise Rollback(results)
        except Exception as error:  # noqa: BLE001 (each library has errors of its own)
            return outcome_of(error)
        return {"result": results}

    return [outcome(**one) for one in given["transactions"]]


async def transact_async(given: Json) -> list[Json]:
    schema = given.get("schema", "postern")

    async def outcome(steps: list[Json], commit: bool) -> Json:
        results: list[object] = []
        try:
            async with async_transaction(given["library"], given["url"]) as db:
                for step in steps:
                    if "emit" in step:
                        event = event_of(step["emit"])
                        results.append(await postern.emit_async(db, **event, schema=schema))
                    elif "emitted" in step:
                        events = await testing.emitted_async(db, schema=schema)
                        results.append([asdict(it) for it in events])
                    else:
                        await testing.reset_async(db, schema=schema)
                        results.append(None)
                if not commit:
                    raise Rollback(results)
        except Exception as error:  # noqa: BLE001 (each library has errors of its own)
            return outcome_of(error)
        return {"result": results}

    return [await outcome(**one) for one in given["transactions"]]

"""Never run. mypy checks that the generated methods have their requests' and responses' types."""

from typing import assert_type

from postern import AsyncClient, Client, v1


def blocking(client: Client) -> None:
    assert_type(client.tenant(42).get_endpoint(id="ep_1"), v1.Endpoint)
    assert_type(list(client.list_events(tenant="acme")), list[v1.Event])
    assert_type(client.replay_deliveries(dry_run=True), v1.ReplayDeliveriesResponse)
    client.get_endpoint(id=1)  # type: ignore[arg-type]
    client.list_events(tennant="acme")  # type: ignore[call-arg]


async def concurrent(client: AsyncClient) -> None:
    assert_type(await client.get_endpoint(id="ep_1"), v1.Endpoint)
    assert_type([event async for event in client.list_events()], list[v1.Event])

"""Sends again what Postern gave up sending to one customer's endpoints."""

import argparse

import postern


def replay(client: postern.Client, tenant: str) -> None:
    customer = client.tenant(tenant)
    for endpoint in customer.list_endpoints():
        total = customer.replay_deliveries(endpoint_id=endpoint.id)
        print(f"{endpoint.url}: {total.replayed} replayed")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tenant")
    replay(postern.Client(), parser.parse_args().tenant)

"""Emits order.shipped through the API. After a failure, run it again: it makes no second event."""

import argparse
import sys

import postern


def announce_shipment(client: postern.Client, tenant: str, order: int) -> str:
    key = f"order-{order}-shipped"
    return client.emit("order.shipped", {"order": order}, tenant=tenant, idempotency_key=key)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tenant")
    parser.add_argument("order", type=int)
    args = parser.parse_args()
    try:
        print(announce_shipment(postern.Client(), args.tenant, args.order))
    except postern.PosternError as error:
        sys.exit(f"{error.code}: {error}")

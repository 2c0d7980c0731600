"""Places an order and emits order.placed, in one transaction."""

import argparse
import os

import psycopg

import postern


def place_order(db: psycopg.Connection, tenant: str, item: str) -> str:
    with db.transaction():
        [(order,)] = db.execute(
            "INSERT INTO orders (tenant, item) VALUES (%s, %s) RETURNING id", (tenant, item)
        )
        return postern.emit(db, "order.placed", {"order": order, "item": item}, tenant=tenant)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tenant")
    parser.add_argument("item")
    args = parser.parse_args()
    with psycopg.connect(os.environ["POSTERN_DATABASE_URL"], autocommit=True) as db:
        print(place_order(db, args.tenant, args.item))

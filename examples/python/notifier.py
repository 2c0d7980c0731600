"""Listens for what request_access.py emits, and prints the mail that a real notifier would send."""

import argparse
import json
import os

import psycopg

import postern
from postern.v1 import ClaimedDelivery

MAIL = {
    "access.requested": "To the owners of {tenant}: {data[email]} asks for access.\n",
    "signin.code": "To {data[email]}: your sign-in code is {data[code]}.\n",
}


def notify(delivery: ClaimedDelivery) -> None:
    mail = MAIL[delivery.type].format(tenant=delivery.tenant, data=json.loads(delivery.payload))
    # The nonce commits only if the mail was sent. A crash between the two sends it twice, so give
    # a real mail provider the delivery's id as its idempotency key.
    with psycopg.connect(os.environ["POSTERN_DATABASE_URL"]) as db:
        [(first,)] = db.execute(
            "SELECT postern.accept_nonce('notifier', %s)", (delivery.delivery_id,)
        )
        if first:
            print(mail, end="", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("endpoint_id")
    endpoint_id = parser.parse_args().endpoint_id
    postern.Client().listen(endpoint_id, notify)

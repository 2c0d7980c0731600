"""Verifies webhooks, and stores each in the inbox once. Run it with `flask --app receiver run`."""

import os

import psycopg
from flask import Flask, request

import postern

receiver = postern.Receiver(os.environ["WEBHOOK_SECRET"])
app = Flask(__name__)
app.config["MAX_CONTENT_LENGTH"] = 2 << 20  # Room for a payload of 1 MiB and its envelope.


@app.post("/webhooks")
def receive() -> tuple[str, int]:
    try:
        event = receiver.verify(request.get_data(), request.headers)
    except postern.VerificationError as error:
        return str(error), 401

    # The nonce commits with the work, so a failure leaves the retry free to do both.
    with psycopg.connect(os.environ["POSTERN_DATABASE_URL"]) as db:
        db.execute(
            "INSERT INTO inbox (type, data) SELECT %s, %s WHERE postern.accept_nonce('inbox', %s)",
            (event.type, event.payload, event.delivery_id),
        )
    return "", 204

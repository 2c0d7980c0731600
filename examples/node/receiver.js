// Verifies webhooks, and stores each in the inbox once.

import express from "express";
import pg from "pg";
import { Receiver } from "postern-sdk";

const { WEBHOOK_SECRET, POSTERN_DATABASE_URL, PORT = "8000" } = process.env;
if (!WEBHOOK_SECRET) throw new Error("set WEBHOOK_SECRET to the endpoint's secret");

const receiver = new Receiver(WEBHOOK_SECRET);
const db = new pg.Pool({ connectionString: POSTERN_DATABASE_URL }).on("error", console.error);
const app = express();

// The signature covers the raw bytes. The limit has room for a payload of 1 MiB and its envelope.
app.post("/webhooks", express.raw({ type: "*/*", limit: "2mb" }), async (request, response) => {
  let event;
  try {
    event = receiver.verify(request.body, request.headers);
  } catch {
    return response.sendStatus(401);
  }

  // The nonce commits with the work, so a failure leaves the retry free to do both.
  await db.query(
    "INSERT INTO inbox (type, data) SELECT $1, $2 WHERE postern.accept_nonce('inbox', $3)",
    [event.type, event.payload, event.deliveryId],
  );
  response.sendStatus(204);
});

const server = app.listen(Number(PORT), "127.0.0.1", (error) => {
  if (error) throw error;
  const { port } = /** @type {import("node:net").AddressInfo} */ (server.address());
  console.log(`listening on http://127.0.0.1:${port}`);
});

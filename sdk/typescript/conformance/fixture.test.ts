// An application's tests, as they would use the test kit. Each commits what it emits.

import assert from "node:assert/strict";
import { test } from "node:test";

import pg from "pg";
import { capture, emit } from "postern-sdk/pg";

const db = new pg.Client(process.env.DATABASE_URL);
await db.connect();

for (const order of [1, 2]) {
  await test("a test sees only its own events", async () => {
    const emitted = await capture(db);
    await emit(db, { type: "order.placed", payload: { order } });
    const events = await emitted();
    assert.deepEqual(
      events.map(({ data }) => data),
      [{ order }],
    );
  });
}
await db.end();

import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";

import { duration, gate, until } from "../harness/index.js";
import { storedPayloads, TABLE_OF } from "../harness/storage/index.js";
import {
  HOUR,
  inTurn,
  payloadOf,
  pluck,
  range,
  refused,
  sharing,
  tablesHolding,
  TWO_OF_EACH,
} from "./support.js";

function oneTimeCode() {
  const code = randomUUID();
  const payloadWith = (value) => `{"user": "ann", "otp":{"a/b":"${value}"}, "n":1.10}`;
  return {
    code,
    event: { payload: payloadWith(code), redact: ["/otp/a~1b", "/absent"] },
    blanked: payloadWith("[redacted]"),
  };
}

const vanishes = ({ postern }, code) =>
  until(
    async () => (await tablesHolding(postern, code)).length === 0,
    "the code to leave every table",
  );

sharing("redaction", { replicas: TWO_OF_EACH, settings: { log_level: "debug" } }, (test) => {
  test("a code reaches every endpoint, and is gone from every table once the last has it", async (site) => {
    const { code, event, blanked } = oneTimeCode();
    const answer = gate();
    const quick = await site.hook(({ body }) => ({ status: 200, body }));
    const slow = await site.hook(inTurn(answer));
    const id = await site.emit(event);
    await quick.settled(1);
    await site.roundTrip();
    assert.deepEqual(await tablesHolding(site.postern, code), [TABLE_OF.events]);

    answer.open({ status: 500, body: `bad code ${code}` });
    await vanishes(site, code);
    for (const hook of [quick, slow]) {
      const [{ attempts }] = await hook.settled(1);
      assert.equal(Buffer.concat(pluck(attempts, "response")).length, 0);
    }
    assert.deepEqual(
      [...quick.requests, ...slow.requests].map(payloadOf),
      Array(3).fill(event.payload),
    );
    assert.deepEqual(await storedPayloads(site, [id]), [blanked]);
    for (const { log } of site.postern.services) assert.ok(!log.includes(code));
  });

  test("a code that no endpoint wants is gone at once", async (site) => {
    const { code, event, blanked } = oneTimeCode();
    const { event_id } = await site.api.emit({ type: "a", ...event });
    await vanishes(site, code);
    assert.deepEqual(await storedPayloads(site, [event_id]), [blanked]);
  });

  test("a code is gone however its delivery ends", async (site) => {
    const endings = {
      OUT_OF_ATTEMPTS: { max_attempts: 1 },
      GAVE_UP: { retry_delays: [duration(HOUR)], give_up_after: duration(100) },
      EVENT_EXPIRED: { retry_delays: [duration(HOUR)] },
      ENDPOINT_DELETED: { retry_delays: [duration(HOUR)] },
    };
    for (const [tenant, policy] of Object.entries(endings)) {
      const { code, event } = oneTimeCode();
      const hook = await site.hook(500, { tenant, policy });
      const expires_at = tenant === "EVENT_EXPIRED" ? new Date(Date.now() + 500) : null;
      await site.emit({ ...event, tenant, expires_at });
      await hook.written(1);
      if (tenant === "ENDPOINT_DELETED") await site.api.deleteEndpoint({ id: hook.id });
      assert.equal((await hook.settled(1))[0].exhausted_reason, tenant);
      await vanishes(site, code);
    }
  });

  test("deliveries that settle at the same moment leave no code behind", async (site) => {
    const { code, event } = oneTimeCode();
    const hooks = await Promise.all(range(4).map(() => site.hook()));
    await site.emitMany(200, event);
    await vanishes(site, code);
    for (const { requests } of hooks) {
      assert.deepEqual(requests.map(payloadOf), Array(200).fill(event.payload));
    }
  });

  test("after blanking, a repeated idempotency key compares only the type", async (site) => {
    const { code, event } = oneTimeCode();
    const keyed = { type: "a", idempotency_key: "k", ...event };
    const id = await site.emit(keyed);
    await vanishes(site, code);
    assert.equal(await site.emit(keyed), id);
    assert.equal((await site.api.emit({ ...keyed, payload: "{}" })).event_id, id);
    await refused(site.api.emit({ ...keyed, type: "b" }), "ALREADY_EXISTS");
    assert.deepEqual(await tablesHolding(site.postern, code), []);
  });
});

import assert from "node:assert/strict";

import { startReceiver, test, until } from "../../harness/index.js";
import { failingSchemes } from "../checks/signatures.js";
import { checkDeliveries, finishDeliveries } from "../checks/webhooks.js";
import { assertNames, doctor } from "../support/breaks.js";
import { restore, upgrade } from "../support/dump.js";
import { CURRENT_BIN, releases } from "../support/releases.js";

for (const release of releases()) {
  test(`${release.name}: its database delivers what it owed, and then new events`, async (t) => {
    const receiver = await startReceiver(t);
    const postern = await upgrade(t, release, CURRENT_BIN, receiver);
    const delivered = await finishDeliveries(postern, CURRENT_BIN, receiver);
    assert.deepEqual(checkDeliveries(release, delivered), []);

    const endpoint = release.records("endpoints.jsonl").find(({ tenant }) => tenant === "plain");
    const earlier = await postern.deliveries({ endpoint_id: endpoint.id });
    const id = await postern.emit("invoice.sent", "{}", { tenant: "plain" });
    const request = await until(() => receiver.requests.find(({ text }) => text.includes(id)));
    assert.equal(request.json.sequence, earlier.length + 1);
    assert.deepEqual(failingSchemes(endpoint, { ...request, body: request.text }), []);
  });

  test(`${release.name}: its idempotency keys still find their events`, async (t) => {
    const postern = await upgrade(t, release, CURRENT_BIN);
    const { id, type, payload, tenant, idempotencyKey } = release
      .records("answers.jsonl")
      .find(({ response }) => response.idempotencyKey && response.payload).response;
    assert.equal(
      await postern.emit(type, payload, { tenant, idempotency_key: idempotencyKey }),
      id,
    );
  });

  test(`${release.name}: a webhook that is lost, changed or badly signed is named`, async (t) => {
    const receiver = await startReceiver(t);
    const postern = await restore(t, release, receiver);
    await postern.db.query(`
      DELETE FROM postern.outbox WHERE claim_token IS NOT NULL;
      UPDATE postern.events SET payload = payload::jsonb::text WHERE tenant IN ('held', 'pull');
      UPDATE postern.events SET traceparent = NULL`);
    await postern.cli(CURRENT_BIN, ["migrate"]);
    const { webhooks, claims } = await finishDeliveries(postern, CURRENT_BIN, receiver);
    const signed = webhooks.find(({ path }) => path === "/paused");
    signed.body = doctor(signed.body, "Zoë", "Zoe");
    assertNames(
      checkDeliveries(release, { webhooks: webhooks.reverse(), claims }),
      /^\/claimed had 1 items and has 0/,
      /^\/held.0.body was/,
      /^pull.0.claim.payload was/,
      /^\/ordered.0.body was/,
      /^\/paused.0.headers.traceparent was/,
      /^\/paused has no valid STANDARD_V1 /,
      /^\/paused has no valid STANDARD_V1A /,
      /^\/paused has no valid TIMESTAMPED_HMAC /,
      /^\/paused has no valid BODY_HMAC /,
    );
  });
}

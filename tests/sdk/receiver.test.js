import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";

import { Webhook } from "standardwebhooks";

import { ago, HOUR, sharing } from "../e2e/support.js";
import { results, SDKS } from "./sdks.js";

const PAYLOAD = '{"z": 12345678901234567890,  "a": {"b":1,"data":"é"}}';
const TENANT = 'odd ,"data": name';

const newSecret = () => `whsec_${randomBytes(24).toString("base64")}`;

const signed = (secret, body, time = new Date()) => ({
  body,
  headers: {
    "Webhook-Id": "dlv_1",
    "Webhook-Timestamp": String(Math.floor(time / 1000)),
    "Webhook-Signature": new Webhook(secret).sign("dlv_1", time, body),
  },
});

sharing("receiving", {}, (test) => {
  for (const sdk of SDKS) {
    test(`${sdk.name} opens a genuine webhook, and no other`, async (site) => {
      const hook = await site.hook();
      const { secret } = hook;
      await site.emit({ payload: PAYLOAD, tenant: TENANT });
      await hook.received(1);
      await site.emit();
      const [first, second] = await hook.received(2);
      const { text, headers } = first;

      const [opened, tenantless, resigned, ...refused] = await sdk.ask("verify", {
        secret,
        requests: [
          { body: text, headers },
          { body: second.text, headers: second.headers },
          signed(secret, text),
          { body: text.replace("123", "321"), headers },
          { body: text, headers: {} },
          { body: text, headers: { ...headers, "webhook-signature": "é" } },
          signed(newSecret(), text),
          signed(secret, text, ago(HOUR)),
          ...[PAYLOAD, "null", "[]", "not JSON"].map((bare) => signed(secret, bare)),
        ],
      });

      const [{ timestamp, ...envelope }, { tenant }] = results([opened, tenantless, resigned]);
      assert.equal(Date.parse(timestamp), Date.parse(first.json.timestamp));
      assert.deepEqual(envelope, {
        type: "test.event",
        event_id: first.json.event_id,
        delivery_id: headers["webhook-id"],
        sequence: 1,
        tenant: TENANT,
        data: JSON.parse(PAYLOAD),
        payload: PAYLOAD,
      });
      assert.ok(!tenant);
      for (const outcome of refused) assert.equal(outcome.error?.code, "unverified");
    });
  }
});

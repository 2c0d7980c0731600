import assert from "node:assert/strict";
import { createHash } from "node:crypto";

import { pluck, range, verify } from "../e2e/support.js";
import { EVENTBRIDGE, SNS, SNS_FIFO, SQS, SQS_FIFO, startAws } from "./aws-kinds.js";
import { keepsPromises } from "./promises.js";
import { against, assertUnfit, idOf, numberOf, ONCE, Outlet, payloadOfSize } from "./support.js";

const [KIB, MIB] = [1 << 10, 1 << 20];
const TOO_LARGE = /large|long|short|bytes|size/i;

const sha256 = (text) => createHash("sha256").update(text).digest("hex");

against("SQS, SNS and EventBridge", startAws, (test) => {
  for (const kind of [SQS, SQS_FIFO, SNS, SNS_FIFO, EVENTBRIDGE]) keepsPromises(test, kind);

  for (const { name, open } of [SQS_FIFO, SNS_FIFO]) {
    test(`${name}: the ordering key is the group, and the delivery's id deduplicates`, async (site, aws) => {
      const outlet = await Outlet.create(site, await open(aws));
      const kept = ["account-1", "!~".repeat(64)];
      const hashed = ["k".repeat(129), "two words", "café"];
      const keys = [...kept, ...hashed, ""];
      await site.emitMany(keys.length, (n) => ({ ordering_key: keys[n] }));
      const messages = (await outlet.delivered(keys.length)).sort(
        (a, b) => numberOf(a) - numberOf(b),
      );
      const groups = [...kept, ...hashed.map(sha256), idOf(messages.at(-1))];
      assert.deepEqual(pluck(messages, "group"), groups);
      assert.deepEqual(pluck(messages, "deduplicationId"), messages.map(idOf));
    });

    test(`${name}: a consumer reads each group in order`, async (site, aws) => {
      const outlet = await Outlet.create(site, await open(aws), { ordered: true });
      await site.emitMany(12, (n) => ({ ordering_key: `key-${n % 2}` }));
      const messages = await outlet.delivered(12);
      for (const key of [0, 1]) {
        const group = messages.filter((it) => it.group === `key-${key}`).map(numberOf);
        assert.deepEqual(
          group,
          range(12).filter((n) => n % 2 === key),
        );
      }
    });
  }

  for (const [{ name, open }, fits, exceeds] of [
    [SQS, MIB - 2 * KIB, MIB - 100],
    [SNS, 254 * KIB, 256 * KIB - 100],
    // The detail holds the payload twice. moto's own limit on an entry is the older 256 KB.
    [EVENTBRIDGE, 120 * KIB, 512 * KIB],
  ]) {
    test(`${name}: a payload of ${fits} bytes arrives`, async (site, aws) => {
      const outlet = await Outlet.create(site, await open(aws), ONCE);
      await site.emit({ payload: payloadOfSize(fits) });
      const [message] = await outlet.delivered(1);
      assert.equal(JSON.stringify(verify(outlet.secret, message).data).length, fits);
    });

    test(`${name}: a payload of ${exceeds} bytes is unfit`, async (site, aws) => {
      const outlet = await Outlet.create(site, await open(aws));
      await assertUnfit(outlet, { payload: payloadOfSize(exceeds) }, TOO_LARGE);
    });
  }

  test("SQS: a message over the queue's own limit is unfit", async (site, aws) => {
    const queue = await SQS.open(aws, site, { MaximumMessageSize: "2048" });
    await assertUnfit(
      await Outlet.create(site, queue),
      { payload: payloadOfSize(4096) },
      TOO_LARGE,
    );
  });

  test("SQS: a character that it does not allow is unfit", async (site, aws) => {
    const outlet = await Outlet.create(site, await SQS.open(aws));
    await assertUnfit(outlet, { payload: '{"text":"\uffff"}' }, /U\+FFFF/);
  });

  test("SQS: a queue that does not exist is a failure that says so", async (site, aws) => {
    const queue = await SQS.open(aws);
    const outlet = await Outlet.create(site, queue, { url: `${queue.fields().url}-not`, ...ONCE });
    assert.match(
      (await outlet.tested()).error,
      /^HTTP 400: .*(NonExistentQueue|QueueDoesNotExist)/,
    );
    assert.equal((await outlet.health()).consecutive_failures, 1);
  });

  test("EventBridge: a rule can match the source, the type and the payload", async (site, aws) => {
    const pattern = {
      source: ["com.example.billing"],
      "detail-type": ["invoice.paid"],
      detail: { data: { currency: ["EUR"] } },
    };
    const bus = await EVENTBRIDGE.open(aws, site, pattern);
    const settings = { ...bus.fields().aws, source: "com.example.billing" };
    const outlet = await Outlet.create(site, bus, { aws: settings });
    await site.emit({ type: "invoice.paid", payload: '{"currency":"EUR","n":1}' });
    await site.emit({ type: "invoice.paid", payload: '{"currency":"USD","n":2}' });
    await site.emit({ type: "invoice.sent", payload: '{"currency":"EUR","n":3}' });
    assert.deepEqual((await outlet.delivered(3)).map(numberOf), [1]);
  });

  test("EventBridge: a type that is too long for a detail type is unfit", async (site, aws) => {
    const outlet = await Outlet.create(site, await EVENTBRIDGE.open(aws));
    await assertUnfit(outlet, { type: "t".repeat(129) }, /128/);
  });
});

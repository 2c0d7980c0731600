import assert from "node:assert/strict";

import { HTTP } from "cloudevents";

import { millis } from "../harness/index.js";
import { inTurn, invalid, refused, sharing, verify } from "./support.js";

const PAYLOAD = '{"invoice": 42, "note": "é", "amount": 9007199254740993}';

// The SDK's reading of a request, which it must find valid.
function eventOf({ headers, text }) {
  const event = HTTP.toEvent({ headers, body: text });
  assert.ok(event.validate());
  return event;
}

sharing("CloudEvents", {}, (test) => {
  for (const [cloudevents, contentType] of [
    ["STRUCTURED", /^application\/cloudevents\+json/],
    ["BINARY", /^application\/json/],
  ]) {
    test(`${cloudevents}: the SDK reads every attribute, and the request is signed`, async (site) => {
      const hook = await site.hook(200, { cloudevents });
      const id = await site.emit({ type: "invoice.paid", payload: PAYLOAD, tenant: "acme" });
      const [request] = await hook.received(1);
      verify(hook.secret, request);
      assert.match(request.headers["content-type"], contentType);
      assert.ok(
        cloudevents === "BINARY" ? request.text === PAYLOAD : request.text.includes(PAYLOAD),
      );

      const [delivery] = await hook.settled(1);
      const { time, sequence, ...attributes } = eventOf(request).toJSON();
      assert.deepEqual(JSON.parse(JSON.stringify(attributes)), {
        specversion: "1.0",
        id: request.headers["webhook-id"],
        source: `/postern/${site.environment}`,
        type: "invoice.paid",
        datacontenttype: "application/json",
        tenant: "acme",
        eventid: id,
        data: JSON.parse(PAYLOAD),
      });
      // The SDK makes up a time if there is none.
      assert.equal(Date.parse(time), Math.floor(millis(delivery.emitted_at)));
      assert.equal(Number(sequence), 1);
      assert.equal((await site.api.getDelivery({ id: delivery.id })).request_body, request.text);
    });

    test(`${cloudevents}: a retry is the same event, and without a tenant it names none`, async (site) => {
      const hook = await site.hook(inTurn(500), { cloudevents });
      await site.emit({ payload: "[1]" });
      const [first, second] = await hook.received(2);
      assert.equal(second.text, first.text);
      assert.deepEqual(eventOf(second).toJSON(), eventOf(first).toJSON());
      assert.ok(!("tenant" in eventOf(first)));
    });
  }

  test("BINARY: an attribute is percent-encoded, as the HTTP binding says", async (site) => {
    const hook = await site.hook(200, { cloudevents: "BINARY" });
    await site.emit({ tenant: 'café "1" 100%' });
    const [{ headers }] = await hook.received(1);
    assert.equal(headers["ce-tenant"], "caf%C3%A9%20%221%22%20100%25");
  });

  test("it cannot go with a bare payload, or change while deliveries are owed", async (site) => {
    const bare = { cloudevents: "STRUCTURED", wire_profile: { bare_payload: true } };
    await invalid(site.hook(200, bare), /cloudevents|bare_payload/);

    const hook = await site.hook();
    await hook.pause();
    await site.emit();
    await hook.written(1);
    await refused(hook.update({ cloudevents: "BINARY" }), "FAILED_PRECONDITION", /cloudevents/);
    await hook.resume();
    await hook.settled(1);
    await hook.update({ cloudevents: "BINARY" });
    await site.emit();
    assert.equal((await hook.received(2))[1].headers["ce-specversion"], "1.0");
  });
});

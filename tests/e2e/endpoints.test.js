import assert from "node:assert/strict";

import { duration, gate, startReceiver, test } from "../harness/index.js";
import {
  alone,
  ascending,
  HOUR,
  inTurn,
  invalid,
  numbers,
  pluck,
  range,
  refused,
  sharing,
  verify,
} from "./support.js";

const BAD_ENDPOINTS = [
  [{ url: "" }, /url: /],
  [{ url: "not a url" }, /url: /],
  [{ types: [] }, /types: /],
  ...["", "a b", "*.paid", "a.*.b", "a*", "a\0"].map((type) => [{ types: [type] }, /types\S*: /]),
  [{ types: range(101).map((i) => `t${i}`) }, /types: .*100/],
  [{ all_tenants: false }, /tenant/],
  [{ tenant: "acme", all_tenants: true }, /tenant/],
  [{ tenant: "a\0b" }, /tenant: /],
  [{ tenant: "x".repeat(256) }, /tenant: .*255/],
  [{ description: "a\0b" }, /description: /],
  [{ description: "x".repeat(1025) }, /description: .*1,?024/],
  [{ secret: "hunter2" }, /secret: /],
  [{ signing_key: "whsk_AAAA" }, /signing_key: /],
  [{ headers: { "Webhook-Signature": "x" } }, /headers: .*reserved/],
  [{ headers: { Host: "x" } }, /headers: .*reserved/],
  [{ headers: { "x-a": "b\r\nx-c: d" } }, /headers: .*line break/],
  [{ wire_profile: { signatures: [{ scheme: "BODY_HMAC" }] } }, /signatures\[0\]\.header: /],
  [{ policy: { request_timeout: duration(60_000) } }, /request_timeout.*stranded_after/],
  [{ policy: { retry_first_delay: duration(-1000) } }, /retry_first_delay: /],
  [{ policy: { retry_max_delay: { seconds: 2 ** 52 } } }, /retry_max_delay: /],
  [{ policy: { retry_delays: [duration(1000)], max_attempts: 3 } }, /retry_delays/],
  [{ policy: { retry_delays: Array(101).fill(duration(1000)) } }, /retry_delays: .*100/],
  [{ policy: { max_attempts: 0 } }, /max_attempts: /],
  [{ policy: { max_in_flight: 10_001 } }, /max_in_flight: /],
  [{ policy: { breaker_threshold: -1 } }, /breaker_threshold: /],
  ...[-1, NaN, Infinity].map((rate_limit) => [{ policy: { rate_limit } }, /rate_limit: /]),
];

async function pages(list, field) {
  const all = [];
  let page_token = "";
  do {
    const page = await list(page_token);
    all.push(page[field]);
    page_token = page.next_page_token;
  } while (page_token);
  return all;
}

sharing("endpoints", {}, (test) => {
  test("an endpoint reads back as it was made, without its secrets", async (site) => {
    const fields = { tenant: "acme", types: ["a.*", "b"], description: `'"\\ é\n`, ordered: true };
    const hook = await site.hook(200, { ...fields, headers: { "X-Token": "hush" } });
    assert.match(hook.secret, /^whsec_/);
    const read = await site.api.getEndpoint({ id: hook.id });
    assert.deepEqual(read, { ...hook.endpoint, secret: "" });
    assert.deepEqual(read, {
      ...read,
      ...fields,
      url: hook.receiver.url,
      environment: site.environment,
      status: "ACTIVE",
      headers: {},
      header_names: ["X-Token"],
      signing_key: "",
    });
    assert.deepEqual((await site.api.listEndpoints()).endpoints, [read]);
  });

  test("a bad endpoint is refused by field, and nothing is written", async (site) => {
    const receiver = await startReceiver(site.t);
    const { port, url } = receiver;
    const badUrls = [
      `ftp://127.0.0.1:${port}/`,
      `http://me:pw@127.0.0.1:${port}/`,
      url + "x".repeat(2048),
    ];
    for (const [fields, details] of [
      ...BAD_ENDPOINTS,
      ...badUrls.map((url) => [{ url }, /url: /]),
    ]) {
      await assert.rejects(
        site.postern.endpoint(receiver, fields, site.api),
        { status: "INVALID_ARGUMENT", details },
        `took ${JSON.stringify(fields).slice(0, 80)}`,
      );
    }
    assert.deepEqual((await site.api.listEndpoints()).endpoints, []);
  });

  test("an unknown id is not found, and a malformed one is named", async ({ api }) => {
    const endpoint = `ep_${"1".repeat(16)}`;
    const calls = [
      ["getEndpoint", "id", endpoint],
      ["deleteEndpoint", "id", endpoint],
      ["pauseEndpoint", "id", endpoint],
      ["rotateEndpointSecret", "id", endpoint],
      ["resetEndpointHealth", "id", endpoint],
      ["listDeliveries", "endpoint_id", endpoint],
      ["getDelivery", "id", `dlv_${"1".repeat(48)}`],
      ["requeueDeadLetter", "event_id", `evt_${"1".repeat(32)}`],
      ["revokeKey", "id", `key_${"1".repeat(16)}`],
    ];
    for (const [method, field, id] of calls) {
      const named = new RegExp(`^${field}: `);
      await refused(api[method]({ [field]: id }), "NOT_FOUND", named);
      // A list takes an empty filter for none.
      const empty = method.startsWith("list") ? [] : [""];
      for (const bad of [...empty, "nonsense", `${id}'`])
        await invalid(api[method]({ [field]: bad }), named);
    }
  });

  test("endpoints are listed oldest first, in pages, and by tenant", async (site) => {
    const receiver = await startReceiver(site.t);
    const ids = [];
    for (const i of range(7)) {
      ids.push((await site.postern.endpoint(receiver, { tenant: `t${i % 2}` }, site.api)).id);
    }
    const list = (request) =>
      pages((page_token) => site.api.listEndpoints({ ...request, page_token }), "endpoints");
    const listed = await list({ page_size: 3 });
    assert.deepEqual(pluck(listed, "length"), [3, 3, 1]);
    assert.deepEqual(pluck(listed.flat(), "id"), ids);
    assert.deepEqual(pluck((await list({ tenant: "t1" })).flat(), "id"), [ids[1], ids[3], ids[5]]);
    await invalid(site.api.listEndpoints({ page_token: "nonsense" }), /^page_token: /);
    await invalid(site.api.listEndpoints({ page_size: -1 }), /^page_size: /);
  });

  test("deliveries are listed newest first, in pages that a default client can take", async (site) => {
    const policy = { max_attempts: 3, breaker_threshold: 0 };
    const hook = await site.hook({ status: 500, body: "x".repeat(5000) }, { policy });
    await site.emitMany(400);
    await hook.received(1200);
    await hook.settled(400);
    const listed = await pages(
      (page_token) => site.api.listDeliveries({ endpoint_id: hook.id, page_size: 500, page_token }),
      "deliveries",
    );
    assert.ok(listed.length > 1);
    assert.deepEqual(pluck(listed.flat(), "sequence"), range(400, 1).reverse());
    assert.equal((await site.api.listDeliveries({ endpoint_id: hook.id })).deliveries.length, 50);
  });

  test("an update changes the fields in its mask and no others", async (site) => {
    const policy = { max_attempts: 3, rate_limit: 5 };
    const hook = await site.hook(200, { description: "old", policy, headers: { "x-a": "1" } });
    const change = {
      types: ["b"],
      description: "ignored",
      policy: { rate_limit: 9, max_attempts: 7 },
    };
    const updated = await hook.update(change, ["types", "policy.rate_limit"]);
    assert.deepEqual(updated, {
      ...hook.endpoint,
      secret: "",
      types: ["b"],
      policy: { ...hook.endpoint.policy, rate_limit: 9 },
      updated_at: updated.updated_at,
      etag: updated.etag,
    });
    assert.equal((await hook.update({}, ["description"])).description, "");

    await site.emit({ type: "a" });
    await site.emit({ type: "b" });
    const [request] = await hook.received(1);
    assert.deepEqual([verify(hook.secret, request).type, request.json.sequence], ["b", 1]);
    assert.equal(request.headers["x-a"], "1");
  });

  test("a bad update is refused and changes nothing", async (site) => {
    const hook = await site.hook(200, { headers: { "x-a": "1" } });
    for (const paths of [[], ["tenant"], ["status"], ["secret"], ["policy.nonsense"]]) {
      await invalid(hook.update({}, paths), /^update_mask: /);
    }
    await invalid(hook.update({ description: "new", url: "nonsense" }), /url: /);
    await invalid(hook.update({ wire_profile: { type_header: "X-A" } }), /x-a/i);
    assert.deepEqual(await site.api.getEndpoint({ id: hook.id }), { ...hook.endpoint, secret: "" });
  });

  test("a retry goes to the URL, and with the headers, that the endpoint has by then", async (site) => {
    const answer = gate();
    const hook = await site.hook(answer, { headers: { "x-old": "1" } });
    const moved = await startReceiver(site.t);
    await site.emit();
    const [first] = await hook.received(1);
    await hook.update({ url: moved.url, headers: { "x-new": "2" } });
    answer.open(500);
    const [retry] = await moved.received(1);
    assert.deepEqual(retry.body, first.body);
    assert.deepEqual([retry.headers["x-old"], retry.headers["x-new"]], [undefined, "2"]);
    assert.equal(hook.requests.length, 1);
  });

  test("a paused endpoint's retries and new deliveries are held until it resumes", async (site) => {
    const answer = gate();
    const hook = await site.hook(inTurn(answer));
    await site.emit({ payload: '{"n":3}' });
    await hook.received(1);
    assert.equal((await hook.pause()).status, "PAUSED");
    answer.open(500);
    await site.emitMany(3);
    await hook.written(4);
    await hook.attempted(1);
    await site.roundTrip();
    assert.equal(hook.requests.length, 1);

    assert.equal((await hook.resume()).status, "ACTIVE");
    await hook.settled(4);
    assert.deepEqual(ascending(numbers(hook.requests.slice(1))), range(4));
  });

  test("a disabled endpoint is written no delivery, and its sequence has no gap", async (site) => {
    const [hook, other] = [await site.hook(), await site.hook()];
    await hook.pause();
    const owed = await site.emit();
    await hook.written(1);
    assert.equal((await site.api.disableEndpoint({ id: hook.id })).status, "DISABLED");
    await site.emit();
    await other.settled(2);
    assert.deepEqual(hook.requests, []);

    await hook.resume();
    const later = await site.emit();
    const deliveries = await hook.settled(2);
    assert.deepEqual(pluck(deliveries, "event_id"), [owed, later]);
    assert.deepEqual(pluck(deliveries, "sequence"), [1, 2]);
  });

  test("a deleted endpoint's deliveries are exhausted, wherever they were, and stay listed", async (site) => {
    const answer = gate();
    const policy = { retry_delays: [duration(HOUR)], max_in_flight: 1 };
    const hook = await site.hook(inTurn(200, 500, answer), { policy });
    await site.emitMany(5);
    await hook.received(3);
    await site.api.deleteEndpoint({ id: hook.id });
    answer.open(500);

    const reasons = pluck(await hook.settled(5), "exhausted_reason").sort();
    assert.deepEqual(reasons, [
      ...Array(4).fill("ENDPOINT_DELETED"),
      "EXHAUSTED_REASON_UNSPECIFIED",
    ]);
    await refused(site.api.getEndpoint({ id: hook.id }), "NOT_FOUND");
    await refused(hook.resume(), "NOT_FOUND");
    assert.deepEqual((await site.api.listEndpoints()).endpoints, []);
    await site.emit();
    await site.roundTrip();
    assert.equal((await hook.deliveries()).length, 5);
    assert.equal(hook.requests.length, 3);
  });
});

test("orphans do not use up the batch that a real retry needs", async (t) => {
  const settings = { retry_limit: 3, sweep_interval: "1h" };
  const site = await alone(t, { settings, replicas: { sweeper: 0 } });
  const orphaned = await site.hook(500, { tenant: "a", policy: { retry_delays: [duration(1)] } });
  const live = await site.hook(inTurn(500), {
    tenant: "b",
    policy: { retry_delays: [duration(1)] },
  });
  await site.emitMany(3, { tenant: "a" });
  await orphaned.attempted(3);
  await site.api.deleteEndpoint({ id: orphaned.id });
  await site.emit({ tenant: "b" });
  await live.attempted(1);

  await site.postern.add("sweeper").start();
  assert.deepEqual(pluck(await live.settled(1), "state"), ["DELIVERED"]);
  assert.deepEqual(
    pluck(await orphaned.settled(3), "exhausted_reason"),
    Array(3).fill("ENDPOINT_DELETED"),
  );
});

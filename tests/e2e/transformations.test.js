// What a transformation can do to a delivery, and that it does it once.

import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { writeFileSync } from "node:fs";
import { join } from "node:path";

import { gate, startReceiver, until } from "../harness/index.js";
import { allOf, finish, ONCE, verdictOn } from "./history-support.js";
import { Hook, inTurn, invalid, pluck, sharing, tablesHolding, verify } from "./support.js";
import { code, failureOf, preview, sending, WAITING } from "./transformations-support.js";

const VARYING = sending("{ at: Date.now(), luck: Math.random() }");

function requestTests(test) {
  test("its payload is the whole body, which the signature covers", async (site) => {
    const transformation = sending("{ text: `Invoice ${webhook.payload.invoice} was paid` }");
    const [hook, plain] = [await site.hook(200, { transformation }), await site.hook()];
    await site.emit({ payload: '{"invoice": 42}' });

    const [request] = await hook.received(1);
    assert.equal(request.text, '{"text":"Invoice 42 was paid"}');
    verify(hook.secret, request);
    const shown = await site.api.getDelivery({ id: (await hook.settled(1))[0].id });
    assert.deepEqual([shown.transformed, shown.request_body], [true, request.text]);
    assert.deepEqual((await plain.received(1))[0].json.data, { invoice: 42 });
  });

  test("it sees the event and the request, but no sealed header", async (site) => {
    const transformation = code("console.log(webhook); webhook.payload = { ...webhook };");
    const hook = await site.hook(200, { transformation, headers: { "X-Key": "sealed" } });
    await site.emit({ type: "a.b", payload: '{"é":["😀",null]}' });

    const [{ json, headers }] = await hook.received(1);
    assert.deepEqual(json, {
      payload: { é: ["😀", null] },
      eventType: "a.b",
      url: hook.endpoint.url,
      method: "POST",
      headers: {},
      cancel: false,
    });
    assert.equal(headers["x-key"], "sealed");
  });

  test("it changes the method, the path, the query and the headers", async (site) => {
    const transformation = code(`
      webhook.method = webhook.payload.method;
      webhook.url += "/7?kind=" + webhook.eventType;
      webhook.headers["X-Order"] = "4711";`);
    const hook = await site.hook(200, { transformation });
    for (const [i, method] of ["PUT", "PATCH", "POST"].entries()) {
      await site.emit({ type: "a", payload: JSON.stringify({ method }) });
      const request = (await hook.received(i + 1))[i];
      assert.deepEqual(
        [request.method, request.path, request.headers["x-order"]],
        [method, "/hook/7?kind=a", "4711"],
      );
      verify(hook.secret, request);
    }
  });

  test("it cannot change the origin", async (site) => {
    const other = await startReceiver(site.t);
    const { host } = new URL(other.url);
    for (const change of [
      `"${other.url}"`,
      `webhook.url.replace("/hook", "@${host}/hook")`,
      `webhook.url.replace("/hook", "0/hook")`,
      `webhook.url.replace("http:", "https:")`,
      `"//${host}/hook"`,
    ]) {
      const { hook, error } = await failureOf(site, code(`webhook.url = ${change};`));
      assert.match(error, /^transformation: .*url/i, change);
      assert.deepEqual([...hook.requests, ...other.requests], []);
    }
  });

  test("it cannot set another method, a reserved header or the endpoint's own", async (site) => {
    for (const [statement, cause] of [
      ['webhook.method = "DELETE";', /method/],
      ['webhook.headers["Webhook-Signature"] = "v1,a";', /webhook-signature/i],
      ['webhook.headers.host = "a";', /host/],
      ['webhook.headers["content-length"] = "1";', /content-length/],
      ['webhook.headers["x-key"] = "mine";', /x-key/],
      ['webhook.headers["x-a"] = "1\\r\\nx-b: 2";', /header/],
      ['webhook.url += "\\r\\nx-b: 2";', /url/i],
    ]) {
      const own = { headers: { "X-Key": "sealed" } };
      const { hook, error } = await failureOf(site, code(statement), {}, own);
      assert.match(error, /^transformation: /, statement);
      assert.match(error, cause);
      assert.deepEqual(hook.requests, []);
    }
  });

  test("cancel skips a delivery, blocks no later one, and explain says so", async (site) => {
    const transformation = code("webhook.cancel = webhook.payload.n === 0;");
    const hook = await site.hook(200, { transformation, ordered: true });
    const [skipped] = await site.emitMany(2, { ordering_key: "k" });

    const [first, second] = await hook.settled(2);
    assert.deepEqual(
      [first.state, first.exhausted_reason, first.attempts, second.state],
      ["EXHAUSTED", "CANCELLED", [], "DELIVERED"],
    );
    assert.deepEqual(pluck(hook.requests, "text"), ['{"n":1}']);
    assert.match((await verdictOn(hook, skipped, "CANCELLED")).detail, /transformation/);
    assert.equal((await hook.health()).last_error, "");
    assert.deepEqual(await allOf(site.api.listEvents, { type: "postern.delivery.exhausted" }), []);
  });

  test("with CloudEvents, its payload is the data", async (site) => {
    const hook = await site.hook(200, {
      transformation: sending("[1]"),
      cloudevents: "STRUCTURED",
    });
    await site.emit({ type: "a" });
    const [{ json }] = await hook.received(1);
    assert.deepEqual([json.specversion, json.type, json.data], ["1.0", "a", [1]]);
  });

  test("for a queue, it changes the payload alone, or cancels", async (site) => {
    const queue = await startReceiver(site.t, { status: 200, body: '{"MessageId":"1"}' });
    const transformation = code(`
      const { n } = webhook.payload;
      webhook.payload = { made: n };
      webhook.cancel = n === 1;
      if (n === 2) webhook.method = "PUT";
      if (n === 3) webhook.url += "2";
      if (n === 4) webhook.headers["x-a"] = "1";`);
    const aws = { region: "eu-west-1", access_key_id: "id", secret_access_key: "secret" };
    const fields = { kind: "SQS", aws, transformation, policy: ONCE };
    const url = new URL("/123456789012/orders", queue.url).href;
    const hook = new Hook(site, await site.postern.endpoint({ url }, fields, site.api), queue);
    const ids = await site.emitMany(5);

    const deliveries = await hook.settled(5);
    const [sent, skipped, ...failed] = ids.map((id) => deliveries.find((it) => it.event_id === id));
    assert.deepEqual([sent.state, skipped.exhausted_reason], ["DELIVERED", "CANCELLED"]);
    for (const { attempts } of failed) assert.match(attempts[0].error, /^transformation: /);
    assert.deepEqual(pluck(pluck(queue.requests, "json"), "MessageBody"), ['{"made":0}']);
  });
}

function sameBytesTests(test) {
  test("every attempt has the same bytes, though the code uses the time and is edited", async (site) => {
    const answer = gate();
    const transformation = code(`
      webhook.payload = { at: Date.now(), luck: Math.random() };
      webhook.url += "?luck=" + Math.random();
      webhook.headers["x-luck"] = String(Math.random());`);
    const hook = await site.hook(inTurn(500, answer, 500), { transformation });
    await site.emit();
    await hook.received(2);
    await hook.update({ transformation: sending('"edited"') });
    answer.open(500);

    await hook.settled(1);
    const sent = hook.requests.map(({ text, path, headers }) => [text, path, headers["x-luck"]]);
    assert.deepEqual(sent, Array(4).fill(sent[0]));
    await site.emit();
    assert.equal((await hook.received(5))[4].text, '"edited"');
  });

  test("a retry or a replay sends those bytes, unless it asks to run the code again", async (site) => {
    const hook = await site.hook(200, { transformation: VARYING });
    await site.emit();
    const [{ id }] = await hook.settled(1);
    const bodyAfter = async (ask) => {
      const before = hook.requests.length;
      await ask();
      await hook.attempted(1, before + 1);
      await hook.settled(1);
      return hook.requests[before].text;
    };
    const replay = { endpoint_id: hook.id, states: ["DELIVERED"] };
    const { text } = hook.requests[0];

    await hook.update({ transformation: sending("2") });
    assert.equal(await bodyAfter(() => site.api.retryDelivery({ id })), text);
    assert.equal(await bodyAfter(() => finish(site.api.replayDeliveries, replay)), text);
    const again = { ...replay, transform_again: true };
    assert.equal(await bodyAfter(() => finish(site.api.replayDeliveries, again)), "2");

    await hook.update({ transformation: sending("3") });
    assert.equal(await bodyAfter(() => site.api.retryDelivery({ id })), "2");
    const command = ["deliveries", "retry", id, "--transform-again"];
    assert.equal(await bodyAfter(() => site.run(command)), "3");

    await hook.update({ transformation: "" });
    assert.equal(await bodyAfter(() => site.api.retryDelivery({ id })), "3");
    assert.equal(JSON.parse(await bodyAfter(() => site.run(command))).delivery_id, id);
  });

  test("a delivery that was tried before there was code keeps its envelope", async (site) => {
    const hook = await site.hook(inTurn(500), { policy: WAITING });
    await site.emit();
    const [{ id }] = await hook.attempted(1);
    await hook.update({ transformation: sending("1") });
    await site.api.retryDelivery({ id });
    await hook.settled(1);
    await site.api.retryDelivery({ id, transform_again: true });

    const [first, second, third] = pluck(await hook.received(3), "text");
    assert.deepEqual([second, third], [first, "1"]);
  });

  test("a path that the code made does not outlive the endpoint's URL", async (site) => {
    const transformation = code('webhook.url += "/made";');
    const hook = await site.hook(500, { transformation, policy: WAITING });
    await site.emit();
    const [{ id }] = await hook.attempted(1);
    const moved = await startReceiver(site.t);
    await hook.update({ url: moved.url });
    await site.api.retryDelivery({ id });
    assert.equal((await moved.received(1))[0].text, hook.requests[0].text);
    assert.equal(hook.requests.length, 1);
  });
}

function redactionTests(test) {
  const secretEvent = (secret) => ({ payload: `{"code":"${secret}"}`, redact: ["/code"] });

  test("what it makes of a redacted field is never shown, and goes with the field", async (site) => {
    const secret = randomUUID();
    const made = secret.toUpperCase();
    const transformation = code(`
      const made = webhook.payload.code.toUpperCase();
      Object.assign(webhook, { payload: made, url: webhook.url + "/" + made });
      webhook.headers["x-code"] = made;`);
    const echo = ({ number, text, path }) => ({
      status: number === 1 ? 500 : 200,
      body: text,
      headers: { "x-path": path },
    });
    const hook = await site.hook(echo, { transformation, policy: WAITING });
    const event = await site.emit(secretEvent(secret));
    const [{ id }] = await hook.attempted(1);
    const shown = await site.api.getDelivery({ id });
    const all = [shown, await site.api.explainEvent({ id: event }), await hook.health()];
    assert.deepEqual([shown.transformed, shown.request_body], [true, ""]);
    assert.equal(shown.attempts[0].response.length, 0);
    assert.ok(!JSON.stringify(all).includes(made));

    await site.api.retryDelivery({ id });
    await hook.settled(1);
    assert.deepEqual(pluck(hook.requests, "json"), [made, made]);
    await until(async () => (await tablesHolding(site.postern, secret)).length === 0);
    assert.deepEqual(await tablesHolding(site.postern, made), []);
    for (const { log } of site.postern.services) assert.ok(!log.includes(made));
  });

  test("what it throws or gets wrong about such an event is withheld", async (site) => {
    const secret = randomUUID();
    for (const statement of [
      "throw new Error(webhook.payload.code);",
      "webhook.method = webhook.payload.code;",
      'webhook.headers[webhook.payload.code + " "] = "1";',
    ]) {
      const { error } = await failureOf(site, code(statement), secretEvent(secret));
      assert.match(error, /^transformation: it failed; the cause is withheld/);
      assert.ok(!error.includes(secret));
    }
  });

  test("a preview of such an event sees the field redacted", async (site) => {
    await (await site.hook()).pause();
    const event_id = await site.emit(secretEvent("418093"));
    const transformation = sending("webhook.payload.code");
    const { payload } = await site.api.previewTransformation({ transformation, event_id });
    assert.equal(payload, '"[redacted]"');
  });
}

function numberTests(test) {
  const BIG = "9007199254740993";

  test("a number that JavaScript cannot hold passes unchanged", async (site) => {
    const numbers = [BIG, `-${BIG}`, "123456789012345678901234567890", "0.1234567890123456789012"];
    const transformation = sending(`{
      all: webhook.payload.all, huge: webhook.payload.huge, text: webhook.payload.text,
      said: \`\${webhook.payload.all[0]}\`, made: ${BIG}n, sum: webhook.payload.small + 1 }`);
    const hook = await site.hook(200, { transformation });
    const shared = `"all":[${numbers}],"huge":1e400,"text":"a ${BIG}"`;
    await site.emit({ payload: `{${shared},"small":1.50}` });
    assert.equal(
      (await hook.received(1))[0].text,
      `{${shared},"said":"${BIG}","made":${BIG},"sum":2.5}`,
    );
  });

  test("an integer from 2^53 up is such a number, even if a double prints it alike", async (site) => {
    for (const id of ["1152921504606847000", "9007199254740992"]) {
      const run = (value) => preview(site, sending(value), id);
      assert.equal((await run("[webhook.payload]")).payload, `[${id}]`);
      for (const sum of ["webhook.payload + 1", "parseInt(webhook.payload)"])
        assert.match((await run(sum)).error, /line 2: /, `${sum} of ${id}`);
    }
  });

  test("arithmetic on one fails, and never rounds", async (site) => {
    const payload = `{"id":${BIG}}`;
    for (const sum of ["id + 1", "id * 1", "id - 1", "+id", "Number(id)", "Math.round(id)"]) {
      const transformation = code(`const { id } = webhook.payload; webhook.payload = ${sum};`);
      assert.match((await preview(site, transformation, payload)).error, /line 2: /, sum);
    }
    const text = sending("JSON.stringify(webhook.payload)");
    assert.equal(JSON.parse((await preview(site, text, payload)).payload), payload);
  });
}

function savingTests(test) {
  test("code that cannot run is refused when it is saved", async (site) => {
    const hook = await site.hook(200, { transformation: VARYING });
    for (const [transformation, cause] of [
      [code("let = = 1;"), /transformation: line 2: SyntaxError/],
      ["function other() {}", /transformation: .*handler/],
      ["for (;;);", /transformation: .*250 ms/],
      [code(`// ${"x".repeat(32 << 10)}`), /transformation: /],
    ]) {
      await invalid(site.hook(200, { transformation }), cause);
      await invalid(hook.update({ transformation }), cause);
    }
    assert.equal((await site.api.getEndpoint({ id: hook.id })).transformation, VARYING);
    const pull = { kind: "PULL", transformation: VARYING };
    await invalid(site.postern.endpoint({}, pull, site.api), /transformation/);
  });

  test("a preview runs on the example, a payload or a past event, and sends nothing", async (site) => {
    const { api } = site;
    await api.setType({ type: { name: "a", example: '{"n":1}' } });
    const transformation = code(`
      Object.assign(webhook, { payload: [webhook.eventType, webhook.payload.n], method: "PUT" });
      webhook.url += "?a";
      webhook.headers["x-a"] = "b";`);
    const hook = await site.hook(200, { transformation, types: ["other"] });
    const run = (sample) => api.previewTransformation({ endpoint_id: hook.id, ...sample });
    const event_id = await site.emit({ type: "past", payload: '{"n":3}' });

    assert.deepEqual(await run({ type: "a" }), {
      error: "",
      cancel: false,
      payload: '["a",1]',
      method: "PUT",
      url: `${hook.endpoint.url}?a`,
      headers: { "x-a": "b" },
    });
    assert.equal((await run({ type: "a", payload: '{"n":2}' })).payload, '["a",2]');
    assert.equal((await run({ event_id })).payload, '["past",3]');
    const other = (statement) => run({ type: "a", transformation: code(statement) });
    assert.equal((await other("webhook.cancel = true;")).cancel, true);
    assert.match((await other("null.a;")).error, /line 2: TypeError/);
    await invalid(run({}), /type|event_id/);
    await invalid(run({ type: "a", payload: "{" }), /payload/);
    assert.deepEqual([await hook.deliveries(), hook.requests], [[], []]);
  });

  test("the CLI saves, previews and drops code from a file that Windows wrote", async (site) => {
    const file = join(site.t.directory(), "code.js");
    writeFileSync(file, `\ufeff${sending('"made"').replaceAll("\n", "\r\n")}\r\n`);
    const hook = await site.hook();
    await site.run(["endpoints", "update", hook.id, "--transformation", `@${file}`]);
    const command = ["endpoints", "preview", hook.id, "--type", "a", "--payload", "{}"];
    assert.match((await site.run(command)).stdout, /"made"/);
    await site.run(["endpoints", "update", hook.id, "--reset", "transformation"]);
    assert.equal((await site.api.getEndpoint({ id: hook.id })).transformation, "");
  });
}

sharing("transformations", { settings: { log_level: "debug" } }, (test) => {
  for (const declare of [requestTests, sameBytesTests, redactionTests, numberTests, savingTests])
    declare(test);
});

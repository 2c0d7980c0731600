import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";

import { Webhook } from "standardwebhooks";
import Stripe from "stripe";

import {
  binary,
  deploy,
  prepare,
  Process,
  QUICK,
  run,
  startReceiver,
  suite,
  test,
  until,
} from "../harness/index.js";
import { poison, storedPayloads } from "../harness/storage/index.js";

/** Splits on spaces, except inside an interpolated value. An array is several words. */
function words(texts, ...values) {
  return texts
    .flatMap((text, i) => [...(text.match(/\S+/g) ?? []), ...values.slice(i, i + 1)])
    .flat();
}

/** Tags that run a command line, and give its JSON, its text or its error. */
function shell(postern, options = {}) {
  const cli = (args, more) => postern.cli(args, { ...options, ...more });
  return {
    json: async (...line) => JSON.parse((await cli([...words(...line), "--json"])).stdout),
    text: async (...line) => (await cli(words(...line))).stdout,
    error: async (...line) => {
      const { code, stdout, stderr } = await cli(words(...line), { check: false });
      assert.deepEqual({ code, stdout }, { code: 1, stdout: "" }, stderr);
      return stderr;
    },
  };
}

function saved(t, content) {
  const path = join(t.directory(), "my file.json");
  writeFileSync(path, content);
  return `@${path}`;
}

async function listen(t, postern, tenant, ...args) {
  const options = { env: postern.env };
  const listener = new Process(binary("postern"), ["listen", "--tenant", tenant, ...args], options);
  t.after(() => listener.kill());
  t.onFailure(() => listener.tail());
  const [, url, id] = await listener.logged(/Listening on (\S+) as (\w+)/);
  return Object.assign(listener, { url, id });
}

const setUp = (t) => deploy(t, { settings: QUICK });

suite("emit", setUp, (test) => {
  test("a payload arrives intact, however it was given", async (t, postern) => {
    const receiver = await startReceiver(t);
    await postern.endpoint(receiver, { tenant: "forms", wire_profile: { bare_payload: true } });
    const json = '{"z":1,\r\n "é":1.10, "n":9007199254740993}';
    const largest = `"${"x".repeat(2 ** 20 - 2)}"`;
    const cases = [
      ...[json, "{}", "[1,2]", "[[11]]", "-1"].map((text) => ({ argument: text, sent: text })),
      { argument: saved(t, `\ufeff${json}\r\n`), sent: json },
      { argument: saved(t, `\ufeff${largest}\r\n`), sent: largest },
      { argument: "-", input: `${json}\n`, sent: json },
    ];
    for (const [i, { argument, input, sent }] of cases.entries()) {
      const printed = await shell(postern, { input }).text`emit a.b ${argument} --tenant forms`;
      assert.match(printed, /^evt_\w+\n$/);
      assert.equal((await receiver.received(i + 1))[i].text, sent);
    }
  });

  test("options reach the event", async (t, postern) => {
    const { json } = shell(postern);
    const receiver = await startReceiver(t);
    await postern.endpoint(receiver, { tenant: "options" });
    const trace = "00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01";
    const emit = () => json`emit a.b {"code":"s3cret"} --tenant options --idempotency-key once
      --deliver-at 1s --expires-at ${"2999-01-31 09:00:00+01"} --redact /code --traceparent ${trace}`;

    const before = Date.now();
    assert.deepEqual(await emit(), await emit());

    const [request] = await receiver.received(1);
    assert.ok(request.at >= before + 1000);
    assert.equal(request.headers.traceparent, trace);
    assert.equal(request.json.data.code, "s3cret");
    const stored = () => storedPayloads(postern, [request.json.event_id]);
    await until(async () => (await stored())[0] === '{"code":"[redacted]"}');
  });

  test("bad input is refused by its cause, and stores nothing", async (t, postern) => {
    const { error } = shell(postern);
    for (const [args, cause] of [
      [["{oops}"], /payload: .*single quotes/],
      [["@/nowhere.json"], /payload: cannot read \/nowhere.json: No such file/],
      [["@/"], /payload: cannot read \/: Is a directory/],
      [["@/dev/zero"], /payload: .* over the limit of 1024 KiB/],
      [[saved(t, Buffer.from("\ufeff{}", "utf16le"))], /is UTF-16; save it as UTF-8/],
      [[saved(t, Buffer.from('"é"', "latin1"))], /payload: .*UTF-8/],
      [["{}", "--deliver-at", "2030-01-31T09:00:00"], /--deliver-at: .* with its zone/],
      [["{}", "--deliver-at", "1h", "--ordering-key", "k"], /ordering_key/],
      [["{}", "--expires-at", "infinite-future"], /--expires-at: .* years 1970 to 9999/],
      [["{}", "--tenant", ""], /--tenant: is empty/],
    ]) {
      assert.match(await error`emit refused ${args}`, cause);
    }
    assert.deepEqual((await postern.api.listEvents({ type: "refused" })).events, []);
  });
});

suite("endpoints", setUp, (test) => {
  test("flags set the policy, and update changes only what it names", async (t, postern) => {
    const { json, error } = shell(postern);
    const { url } = await startReceiver(t);
    const { id, policy } = await json`endpoints create --url ${url} --types ${"a.*, b"}
      --tenant policy --ordered --retry-delays 1m,1h --request-timeout 2.5s --breaker-threshold off
      --breaker-cooldown 1m --give-up-after off --max-in-flight 3 --rate-limit 0.5`;
    const kept = {
      request_timeout: "2.500s",
      breaker_threshold: 0,
      breaker_cooldown: "60s",
      give_up_after: "0s",
      max_in_flight: 3,
    };
    assert.deepEqual(policy, { ...kept, retry_delays: ["60s", "3600s"], rate_limit: 0.5 });

    const updated = await json`endpoints update ${id} --ordered=false --max-attempts 4
      --retry-first-delay 1s --retry-max-delay 9s --reset retry-delays,rate-limit`;

    assert.deepEqual([updated.ordered, updated.types, updated.url], [false, ["a.*", "b"], url]);
    const retries = { max_attempts: 4, retry_first_delay: "1s", retry_max_delay: "9s" };
    assert.deepEqual(updated.policy, { ...kept, ...retries, retry_delays: [], rate_limit: 0 });
    assert.match(await error`endpoints update ${id}`, /nothing to change/);
    assert.match(await error`endpoints update ${id} --reset speed`, /--reset: "speed"/);
    assert.match(await error`endpoints update ${id} --rate-limit 1,5`, /--rate-limit: "1,5"/);
    assert.match(await error`endpoints update ${id} --signature md5`, /not one of standard-v1,/);
    assert.match(await error`endpoints update ${id} --header a:1 --header A:2`, /given twice/);
    assert.match(await error`endpoints update ${id} --header hush`, /--header: must read/);
  });

  test("flags shape the request, with a secret from a file", async (t, postern) => {
    const { json } = shell(postern);
    const receiver = await startReceiver(t);
    const secret = `whsec_${Buffer.alloc(24, 7).toString("base64")}`;
    await json`endpoints create --url ${receiver.url} --types * --tenant wire
      --secret ${saved(t, `\ufeff${secret}\r\n`)} --header ${"Authorization: Basic a:b,c"}
      --signature standard-v1 --signature timestamped-hmac:Stripe-Signature --header-prefix svix-
      --bare-payload --event-id-as-id --type-header x-type --event-id-header x-event
      --idempotency-key-header x-key`;

    const { event_id } = await json`emit a.b {"n":1} --tenant wire --idempotency-key k`;

    const [{ text, headers }] = await receiver.received(1);
    const event = Stripe.webhooks.constructEvent(text, headers["stripe-signature"], secret);
    assert.deepEqual(event, { n: 1 });
    assert.deepEqual(
      ["authorization", "svix-id", "x-event", "x-type", "x-key"].map((name) => headers[name]),
      ["Basic a:b,c", event_id, event_id, "a.b", "k"],
    );
  });

  test("an endpoint can be held, rotated, healed and deleted", async (t, postern) => {
    const { json, text, error } = shell(postern);
    const receiver = await startReceiver(t, 410);
    const { id, secret: old } = await postern.endpoint(receiver, { tenant: "life" });
    assert.equal((await json`endpoints disable ${id}`).status, "DISABLED");
    assert.match(await text`endpoints pause ${id}`, /^status +paused$/m);
    assert.equal((await json`endpoints resume ${id}`).status, "ACTIVE");

    await json`emit a.b {} --tenant life`;
    await until(async () => (await json`endpoints health ${id}`).gone);
    const { secret } = await json`endpoints rotate-secret ${id} --overlap off`;
    receiver.answer = 200;
    assert.equal((await json`endpoints reset-health ${id}`).gone, false);

    const { text: body, headers } = (await receiver.received(2))[1];
    assert.equal(new Webhook(secret).verify(body, headers).type, "a.b");
    assert.throws(() => new Webhook(old).verify(body, headers));
    assert.equal(await text`endpoints delete ${id}`, "Deleted.\n");
    assert.match(await error`endpoints get ${id}`, new RegExp(id));
  });

  test("a list says how to get its next page", async (t, postern) => {
    const { text } = shell(postern);
    const receiver = await startReceiver(t);
    const first = await postern.endpoint(receiver, { tenant: "pages" });
    const second = await postern.endpoint(receiver, { tenant: "pages" });

    const page = await text`endpoints list --tenant pages --page-size 1`;
    const [, token] = page.match(/--page-token (\S+)/);
    const last = await text`endpoints list --tenant pages --page-token ${token}`;

    assert.deepEqual([page.match(/ep_\w+/)[0], last.match(/ep_\w+/g)], [first.id, [second.id]]);
    assert.doesNotMatch(last, /--page-token/);
  });

  test("attempts are shown, and strangers' text cannot drive the terminal", async (t, postern) => {
    const { json, text, error } = shell(postern);
    const unruly = "café\x1b[2J\u009b\u202e\nnext";
    const escaped = String.raw`café\x1b[2J\xc2\x9b\xe2\x80\xae\nnext`;
    const refusal = { status: 500, body: Buffer.concat([Buffer.from(unruly), Buffer.of(0xff)]) };
    const receiver = await startReceiver(t, ({ number }) => (number === 1 ? refusal : 200));
    const { id } = await postern.endpoint(receiver, { tenant: unruly });
    await json`emit a.b {} --tenant ${unruly}`;

    const list = () => text`deliveries list --endpoint ${id}`;
    const [, delivery] = await until(async () => (await list()).match(/(\w+) +1 +a.b +delivered/));
    const details = await text`deliveries get ${delivery}`;

    assert.match(details, /attempts\[0].status_code +500\n.*attempts\[1].status_code +200\n/s);
    assert.ok(details.includes(`${escaped}\\xff\n`), details);
    assert.ok((await text`endpoints list --tenant ${unruly}`).includes(escaped));
    assert.ok((await error`emit a.b ${`@${unruly}`}`).includes(escaped));
    const raw = await text`deliveries get ${delivery} --json`;
    assert.doesNotMatch(raw.trim(), /[\p{Cc}\u202e]/u);
    assert.equal(JSON.parse(raw).tenant, unruly);
  });
});

suite("listen and keys", setUp, (test) => {
  test("listen prints what verifies, and deletes its endpoint on Ctrl-C", async (t, postern) => {
    const listener = await listen(t, postern, "listen", "--types", "wanted");
    const headers = {
      "webhook-id": "unsigned",
      "webhook-timestamp": String(Math.floor(Date.now() / 1000)),
      "webhook-signature": "v1,AAAA",
    };
    assert.equal((await fetch(listener.url, { method: "POST", headers, body: "{}" })).status, 401);
    await postern.emit("other", "1", { tenant: "listen" });
    await postern.emit("wanted", '"\u009b"', { tenant: "listen" });
    await listener.logged(/"wanted"/);

    const { code, stdout, stderr } = await listener.stop("SIGINT");

    assert.equal(code, 0);
    assert.match(stdout, /^verified dlv_\w+\n\{"type":"wanted".*"data":"\\xc2\\x9b"\}\n$/);
    assert.match(stderr, /Refused a request: webhook-signature does not match/);
    await assert.rejects(postern.api.getEndpoint({ id: listener.id }), /NOT_FOUND/);
  });

  test("listen keeps up with a burst, a JSON line for each", async (t, postern) => {
    const listener = await listen(t, postern, "burst", "--json");

    await postern.db.query(
      "SELECT postern.emit('a.b', n::text, tenant => 'burst') FROM generate_series(1, 200) n",
    );

    await until(() => listener.stdout.split("\n").length > 200);
    const lines = listener.stdout.trim().split("\n");
    assert.equal(new Set(lines.map((line) => JSON.parse(JSON.parse(line).body).data)).size, 200);
  });

  test("a key does what it was made for, until it is revoked", async (t, postern) => {
    const { json, text, error } = shell(postern);
    const key = await json`keys create --name billing --tenant keys --preset emit`;
    const holder = shell(postern, { env: { POSTERN_API_KEY: `${key.secret}\r\n` } });
    assert.ok((await holder.json`emit a.b {}`).event_id);
    assert.match(await holder.error`endpoints list`, /read/i);
    assert.match(await text`keys list`, new RegExp(`${key.id} +billing +keys +emit +-`));

    await json`keys revoke ${key.id}`;

    const emit = () =>
      postern.cli(["emit", "a.b", "{}", "--api-key", key.secret], { check: false });
    await until(async () => /check POSTERN_API_KEY/.test((await emit()).stderr));
    const { permissions } = await json`keys create --permissions read,manage-endpoints`;
    assert.deepEqual(permissions.sort(), ["MANAGE_ENDPOINTS", "READ"]);
    assert.match(await error`keys create`, /either --preset/);
    assert.match(await error`keys list --api-key ${"a\nb"}`, /API key holds a space/);
    const relay = postern.env.POSTERN_RELAY_ADDRESS;
    assert.match(await error`keys list --admin-address ${relay}`, /not swapped/);
  });
});

test("a dead letter can be listed, requeued and relayed by hand", async (t) => {
  const postern = await deploy(t, { settings: { relay_cadence: "off", event_max_attempts: 1 } });
  const { json, text } = shell(postern);
  const receiver = await startReceiver(t);
  await postern.endpoint(receiver);
  const cure = await poison(postern, "poisoned");
  const id = await postern.emit("poison", "{}");

  assert.equal((await json`relay run`).dead_lettered, 1);
  assert.match(await text`dead-letters list`, new RegExp(`${id} +poison .*poisoned`));
  await cure();
  assert.equal(await text`dead-letters requeue ${id}`, "Requeued.\n");
  assert.match(await text`relay run --limit 1`, /^relayed +1$/m);

  assert.equal((await receiver.received(1))[0].json.event_id, id);
  await postern.replicas.admin[0].stop();
  assert.match(await shell(postern).error`dead-letters list`, /unavailable; check the address/);
});

test("migrate comes before the first key, and can be repeated", async (t) => {
  const { json, text, error } = shell(await prepare(t));

  assert.match(await error`keys bootstrap`, /run `postern migrate`/);
  assert.notDeepEqual((await json`migrate`).applied, []);
  assert.equal(await text`migrate`, "Schema postern is up to date.\n");

  const key = await json`keys bootstrap --environment staging`;
  assert.equal(key.environment, "staging");
  assert.ok(key.secret && key.permissions.includes("OPERATE"));
  assert.match(await error`migrate --schema Bad`, /POSTERN_SCHEMA/);
});

test("a mistake is answered with the next step", async (t) => {
  const env = { HOME: t.directory() };
  for (const [line, code, answer] of [
    ["--version", 0, /^\d+\.\d+\.\d+\n$/],
    ["endpoints", 2, /rotate-secret/],
    ["endpoints pause", 2, /ID is required; see `postern endpoints pause --help`/],
    ["endpoints get", 1, /ID is required, or else --external-id/],
    ["keys list --colour", 2, /--colour; see `postern keys list --help`/],
    ["emit a.b {} --tenant a --tenant b", 2, /--tenant/],
    ["keys list", 1, /POSTERN_ADMIN_ADDRESS is not set.*start `postern dev`/],
    ["keys list --admin-address http://127.0.0.1:0", 1, /is a URL; give the gRPC address/],
    ["migrate", 1, /POSTERN_DATABASE_URL is not set/],
  ]) {
    const exit = await run(binary("postern"), line.split(" "), { env, check: false });
    assert.equal(exit.code, code, line);
    assert.match(exit.stdout + exit.stderr, answer);
  }
});

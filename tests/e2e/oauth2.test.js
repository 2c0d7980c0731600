import assert from "node:assert/strict";
import { verify as verifySignature } from "node:crypto";

import {
  createAuthority,
  duration,
  gate,
  HANG,
  scrape,
  startReceiver,
  until,
} from "../harness/index.js";
import { startTokenServer } from "../harness/token-server.js";
import { newKeyPair, newSecret, ONCE, presenting } from "./destination-support.js";
import { inTurn, pluck, range, sharing, tablesHolding, verify } from "./support.js";

const CLIENT = { client_id: "postern", client_secret: "s3cret" };
const GRANT = { grant_type: "client_credentials" };

const bearerOf = ({ headers }) => headers.authorization.match(/^Bearer (.+)$/)[1];

const guarded = (site, server, { answer = 200, oauth2, ...fields } = {}) =>
  site.hook(answer, { oauth2: { token_url: server.url, ...(oauth2 ?? CLIENT) }, ...fields });

// Delivers one event with these settings, and gives what the token server was asked.
async function grantFor(site, oauth2) {
  const server = await startTokenServer(site.t);
  const hook = await guarded(site, server, { oauth2 });
  await site.emit();
  const [request] = await hook.received(1);
  verify(hook.secret, request);
  assert.deepEqual(pluck(server.grants, "token"), [bearerOf(request)]);
  return { ...server.grants[0], url: server.url };
}

// Emits, and waits for the delivery to settle.
async function sendOne(hook) {
  const before = (await hook.deliveries()).length;
  await hook.site.emit();
  return (await hook.settled(before + 1)).at(-1);
}

const json = (status, body) => ({
  status,
  headers: { "content-type": "application/json" },
  body: JSON.stringify(body),
});

const SETTINGS = { metrics_listen: "127.0.0.1:0", log_level: "debug", request_timeout: "40s" };

sharing("OAuth2", { settings: SETTINGS }, (test) => {
  const awkward = { client_id: "a:b é", client_secret: "p+q%r&s=t" };

  test("client_secret_basic is the default, and form-encodes the id and secret", async (site) => {
    const { form, authorization } = await grantFor(site, awkward);
    const pair = Buffer.from(authorization.match(/^Basic (.+)$/)[1], "base64").toString();
    const decoded = pair.split(":").map((part) => new URLSearchParams(`v=${part}`).get("v"));
    assert.deepEqual(decoded, Object.values(awkward));
    assert.deepEqual(form, GRANT);
  });

  test("client_secret_post sends them in the form, with the scopes and audience", async (site) => {
    const audience = "urn:example:hooks?a=1&b";
    const settings = { method: "CLIENT_SECRET_POST", scopes: ["hooks:write", "read"], audience };
    const { form, authorization } = await grantFor(site, { ...awkward, ...settings });
    assert.deepEqual(form, { ...GRANT, ...awkward, scope: "hooks:write read", audience });
    assert.equal(authorization, undefined);
  });

  for (const [alg, ...key] of [["ES256"], ["RS256", "rsa", { modulusLength: 2048 }]]) {
    test(`private_key_jwt signs an assertion with ${alg}`, async (site) => {
      const { publicKey, pem } = newKeyPair(...key);
      const oauth2 = { client_id: "postern", private_key: pem, key_id: "key-1" };
      const { form, authorization, url, at } = await grantFor(site, oauth2);
      assert.equal(authorization, undefined);
      assert.equal(
        form.client_assertion_type,
        "urn:ietf:params:oauth:client-assertion-type:jwt-bearer",
      );

      const parts = form.client_assertion.split(".");
      const [header, claims, signature] = parts.map((part) => Buffer.from(part, "base64url"));
      const signed = Buffer.from(`${parts[0]}.${parts[1]}`);
      const verifier = { key: publicKey, dsaEncoding: "ieee-p1363" };
      assert.ok(verifySignature("sha256", signed, verifier, signature));
      assert.deepEqual([JSON.parse(header).alg, JSON.parse(header).kid], [alg, "key-1"]);
      const { iss, sub, aud, exp } = JSON.parse(claims);
      assert.deepEqual([iss, sub, aud], ["postern", "postern", url]);
      assert.ok(at / 1000 < exp && exp <= at / 1000 + 301, `it ends at ${exp}`);
    });
  }

  test("no assertion is used twice, even after a 401", async (site) => {
    const server = await startTokenServer(site.t);
    const oauth2 = { client_id: "postern", private_key: newKeyPair().pem };
    const hook = await guarded(site, server, { oauth2, answer: inTurn(401, 401, 401) });
    assert.equal((await sendOne(hook)).state, "DELIVERED");
    const claims = server.grants.map(({ form }) => form.client_assertion.split(".")[1]);
    const ids = claims.map((part) => JSON.parse(Buffer.from(part, "base64url")).jti);
    assert.ok(ids.length >= 3);
    assert.equal(new Set(ids).size, ids.length);
  });

  test("one token serves many requests, and is in no log, table or attempt", async (site) => {
    const server = await startTokenServer(site.t);
    const hook = await guarded(site, server, { answer: inTurn(500) });
    await site.emitMany(50);
    const deliveries = await hook.settled(50);
    const tokens = pluck(server.grants, "token");
    assert.deepEqual([...new Set(hook.requests.map(bearerOf))], tokens);
    assert.equal(tokens.length, 1);

    const { id } = deliveries.find(({ attempt_count }) => attempt_count === 2);
    const shown = JSON.stringify(await site.api.getDelivery({ id }));
    assert.ok(![shown, ...pluck(site.postern.services, "log")].join().includes(tokens[0]));
    assert.deepEqual(await tablesHolding(site.postern, tokens[0]), []);
    const metrics = await scrape(site.postern.replicas.sender[0]);
    assert.ok(metrics['postern_sender_token_requests_total{outcome="ok"}'] >= 1);
  });

  test("two endpoints of one client never share a token", async (site) => {
    const server = await startTokenServer(site.t);
    const bearers = [];
    for (const tenant of ["a", "b"]) {
      const hook = await guarded(site, server, { tenant });
      await site.emit({ tenant });
      bearers.push(bearerOf((await hook.received(1))[0]));
    }
    assert.deepEqual(bearers, pluck(server.grants, "token"));
  });

  test("a new secret or URL brings a new token, and without oauth2 there is none", async (site) => {
    const server = await startTokenServer(site.t);
    const hook = await guarded(site, server);
    await sendOne(hook);
    await hook.update({ oauth2: { client_secret: "next" } }, ["oauth2.client_secret"]);
    await sendOne(hook);
    const oauth2 = { token_url: server.url, ...CLIENT, client_secret: "third" };
    await hook.update({ url: `${hook.receiver.url}/2`, oauth2 });
    await sendOne(hook);
    assert.deepEqual(hook.requests.map(bearerOf), pluck(server.grants, "token"));

    await hook.update({}, ["oauth2"]);
    await sendOne(hook);
    assert.equal(hook.requests[3].headers.authorization, undefined);
  });

  test("a token in use is renewed before it ends", async (site) => {
    const server = await startTokenServer(site.t, { lifetime: 2 });
    const hook = await guarded(site, server);
    const early = ({ at }, n) => n > 0 && at - server.grants[n - 1].at < 1950;
    // A slow machine can miss the last fifth of one token's life, so this goes on to the next.
    await until(async () => (await site.emit()) && server.grants.some(early), "an early renewal");
    const inUse = () =>
      hook.requests.some((request) => bearerOf(request) !== server.grants[0].token);
    await until(async () => (await site.emit()) && inUse(), "a new token to be used");
  });

  test("a token that has ended is not sent", async (site) => {
    const server = await startTokenServer(site.t, { lifetime: 1 });
    const hook = await guarded(site, server);
    await sendOne(hook);
    await until(() => Date.now() > hook.requests[0].at + 1100);
    await sendOne(hook);
    assert.notEqual(bearerOf(hook.requests[1]), bearerOf(hook.requests[0]));
  });

  test("a 401 brings one new token and one more request, in the same attempt", async (site) => {
    const server = await startTokenServer(site.t);
    const hook = await guarded(site, server, { answer: inTurn(200, 401), ...ONCE });
    await sendOne(hook);
    assert.equal((await sendOne(hook)).state, "DELIVERED");
    const [first, second] = pluck(server.grants, "token");
    assert.deepEqual(hook.requests.map(bearerOf), [first, first, second]);
    assert.equal(hook.requests[2].text, hook.requests[1].text);

    hook.receiver.answer = 401;
    assert.deepEqual(pluck((await sendOne(hook)).attempts, "status_code"), [401]);
    assert.deepEqual([hook.requests.length, server.grants.length], [5, 3]);
  });

  test("requests that get 401 together share the new token", async (site) => {
    const server = await startTokenServer(site.t);
    const refusal = gate();
    const answer = (request) => (bearerOf(request) === server.grants[0].token ? refusal : 200);
    const hook = await guarded(site, server, { answer, ...ONCE });
    await site.emitMany(4);
    await hook.received(4);
    refusal.open(401);
    assert.deepEqual(pluck(await hook.settled(4), "state"), Array(4).fill("DELIVERED"));
    assert.equal(server.grants.length, 2);
  });

  const secret = newSecret();
  for (const [fault, answer, cause] of [
    ["answers 500", 500, /500/],
    ["answers 410", 410, /410/],
    ["redirects", { status: 307, headers: { location: "/elsewhere" } }, /307/],
    ["sends no JSON", { status: 200, body: "<html>" }, /./],
    ["sends no token", json(200, { token_type: "Bearer" }), /access_token/],
    ["sends a token with a line break", json(200, { access_token: "a\r\nx-extra: 1" }), /./],
    [
      "rejects the client, and repeats its secret",
      json(401, { error: "invalid_client", error_description: `${secret} is wrong` }),
      /check oauth2\.client_id and oauth2\.client_secret/,
    ],
  ]) {
    test(`a token server that ${fault} is the endpoint's failure, named as such`, async (site) => {
      const server = await startReceiver(site.t, answer);
      const oauth2 = { ...CLIENT, client_secret: secret };
      const hook = await guarded(site, server, { oauth2, ...ONCE });
      await site.api.sendTestEvent({ endpoint_id: hook.id });
      const [{ error, response }] = (await hook.settled(1))[0].attempts;
      assert.match(error, /^oauth2 token server: /);
      assert.match(error, cause);
      assert.ok(!`${error}${response}`.includes(secret));
      const { consecutive_failures, gone } = await hook.health();
      assert.deepEqual([consecutive_failures, gone], [1, false]);
      assert.deepEqual([server.requests.length, hook.requests.length], [1, 0]);
    });
  }

  test("a private key that is rejected is named", async (site) => {
    const server = await startReceiver(site.t, json(400, { error: "invalid_client" }));
    const oauth2 = { client_id: "postern", private_key: newKeyPair().pem };
    const { attempts } = await sendOne(await guarded(site, server, { oauth2, ...ONCE }));
    assert.match(attempts[0].error, /^oauth2 token server: .*check .*oauth2\.private_key/);
  });

  test("a token server that hangs holds up no other endpoint", async (site) => {
    const answer = gate();
    const hanging = await startReceiver(site.t, () => answer);
    const held = await Promise.all(range(10).map(() => guarded(site, hanging)));
    await site.emitMany(4);
    await hanging.received(10);

    const others = [await guarded(site, await startTokenServer(site.t)), await site.hook()];
    await site.emit();
    for (const other of others) await other.received(1);
    assert.equal(hanging.open, 10);

    answer.open(json(200, { access_token: "late", token_type: "bearer" }));
    for (const hook of held) assert.equal(bearerOf((await hook.received(5))[4]), "late");
    assert.equal(hanging.requests.length, 10);
  });

  test("a token server that never answers times out, and is named", async (site) => {
    const policy = { request_timeout: duration(300), max_attempts: 1 };
    const hook = await guarded(site, await startReceiver(site.t, HANG), { policy });
    assert.match((await sendOne(hook)).attempts[0].error, /^oauth2 token server: /);
  });

  test("the endpoint's own TLS applies to its token server", async (site) => {
    const authority = await createAuthority(site.t);
    const demand = { ca: authority.pem, requestCert: true };
    const server = await startTokenServer(site.t, {
      tls: { ...(await authority.issue()), ...demand },
    });
    const tls = { ca_certificates: authority.pem, ...presenting(await authority.issue()) };
    const oauth2 = { token_url: server.url, ...CLIENT };
    const own = await site.hook(200, { oauth2, tls, ...ONCE }, { tls: await authority.issue() });
    assert.equal((await sendOne(own)).state, "DELIVERED");
    const { attempts } = await sendOne(await guarded(site, server, ONCE));
    assert.match(attempts[0].error, /^oauth2 token server: .*certificate/i);
  });
});

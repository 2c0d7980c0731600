import assert from "node:assert/strict";
import crypto from "node:crypto";

import * as octokit from "@octokit/webhooks-methods";
import Stripe from "stripe";
import { Webhook as Svix } from "svix";

import { duration, gate, test, until } from "../harness/index.js";
import { TABLE_OF } from "../harness/storage/index.js";
import { alone, DAY, HOUR, inTurn, invalid, sharing, tablesHolding, verify } from "./support.js";

const PAYLOAD = '{"id": "in_1", "note":"žluťoučký 🐎", "total":1.10}';
const STRIPE = { scheme: "TIMESTAMPED_HMAC", header: "Stripe-Signature" };
const GITHUB = { scheme: "BODY_HMAC", header: "X-Hub-Signature-256" };
const EVERY_SCHEME = [{ scheme: "STANDARD_V1" }, { scheme: "STANDARD_V1A" }, STRIPE, GITHUB];

const newSecret = () => `whsec_${crypto.randomBytes(24).toString("base64")}`;
const base64Of = (key) => key.slice(key.indexOf("_") + 1);

function verifyEd25519(publicKey, { headers, text }) {
  const x = Buffer.from(base64Of(publicKey), "base64").toString("base64url");
  const key = crypto.createPublicKey({ format: "jwk", key: { kty: "OKP", crv: "Ed25519", x } });
  const signed = Buffer.from(`${headers["webhook-id"]}.${headers["webhook-timestamp"]}.${text}`);
  return [...headers["webhook-signature"].matchAll(/v1a,(\S+)/g)].some(([, signature]) =>
    crypto.verify(null, signed, key, Buffer.from(signature, "base64")),
  );
}

// The schemes that verify with these keys, each by its makers' own library where there is one.
async function verifiedBy({ secret, public_key }, request) {
  const { body, text, headers } = request;
  const checks = {
    standard: () => verify(secret, request),
    ed25519: () => verifyEd25519(public_key, request),
    stripe: () => Stripe.webhooks.constructEvent(body, headers["stripe-signature"], secret),
    github: () => octokit.verify(secret, text, headers["x-hub-signature-256"]),
  };
  const passed = [];
  for (const [name, check] of Object.entries(checks)) {
    if (
      await Promise.resolve()
        .then(check)
        .catch(() => false)
    )
      passed.push(name);
  }
  return passed;
}

async function next(site, hook, event) {
  const before = hook.requests.length;
  await site.emit({ payload: PAYLOAD, ...event });
  return (await hook.received(before + 1))[before];
}

sharing("on the wire", { settings: { log_level: "debug" } }, (test) => {
  test("a Stripe receiver keeps its secret and its library", async (site) => {
    const secret = "whsec_not-base64!but_Stripe_does_not_mind";
    const hook = await site.hook(200, {
      secret,
      wire_profile: { signatures: [STRIPE], bare_payload: true },
    });
    const request = await next(site, hook);
    assert.equal(request.text, PAYLOAD);
    assert.deepEqual(await verifiedBy({ secret }, request), ["stripe"]);
  });

  test("a GitHub receiver keeps its secret, its library and its headers", async (site) => {
    const secret = "It's a Secret to Everybody";
    const headers = { type_header: "X-GitHub-Event", event_id_header: "X-GitHub-Delivery" };
    const hook = await site.hook(200, {
      secret,
      wire_profile: { signatures: [GITHUB], bare_payload: true, ...headers },
    });
    const request = await next(site, hook, { type: "push" });
    assert.deepEqual(await verifiedBy({ secret }, request), ["github"]);
    assert.equal(request.headers["x-github-event"], "push");
    assert.equal(request.headers["x-github-delivery"], (await hook.deliveries())[0].event_id);
  });

  test("a Svix receiver keeps its secret, its library and its message ids", async (site) => {
    const secret = newSecret();
    const wire_profile = { header_prefix: "svix-", bare_payload: true, event_id_as_id: true };
    const hook = await site.hook(200, { secret: ` ${secret}\n`, wire_profile });
    const { text, headers } = await next(site, hook);
    assert.deepEqual(new Svix(secret).verify(text, headers), JSON.parse(PAYLOAD));
    assert.equal(headers["svix-id"], (await hook.deliveries())[0].event_id);
    assert.deepEqual(
      Object.keys(headers).filter((name) => name.startsWith("webhook-")),
      [],
    );
  });

  test("a custom Content-Type is the only one that is sent", async (site) => {
    const type = "application/vnd.api+json";
    const hook = await site.hook(200, { headers: { "Content-Type": type } });
    const request = await next(site, hook);
    assert.equal(request.headers["content-type"], type);
    verify(hook.secret, request);
  });

  test("an Ed25519 key that the user brings signs as v1a", async (site) => {
    const { d, x } = crypto.generateKeyPairSync("ed25519").privateKey.export({ format: "jwk" });
    const [seed, point] = [d, x].map((part) => Buffer.from(part, "base64url").toString("base64"));
    const hook = await site.hook(200, {
      signing_key: `whsk_${seed}`,
      wire_profile: { signatures: [{ scheme: "STANDARD_V1A" }] },
    });
    assert.equal(hook.endpoint.public_key, `whpk_${point}`);
    assert.deepEqual(await verifiedBy(hook.endpoint, await next(site, hook)), ["ed25519"]);
  });

  test("during a rotation both keys sign, where the scheme has room", async (site) => {
    const hook = await site.hook(200, { wire_profile: { signatures: EVERY_SCHEME } });
    const all = ["standard", "ed25519", "stripe", "github"];
    assert.deepEqual(await verifiedBy(hook.endpoint, await next(site, hook)), all);

    const rotated = await site.api.rotateEndpointSecret({ id: hook.id });
    assert.ok(rotated.previous_secret_expires_at.seconds * 1000 > Date.now() + 23 * HOUR);
    const during = await next(site, hook);
    assert.deepEqual(await verifiedBy(hook.endpoint, during), all);
    assert.deepEqual(await verifiedBy(rotated, during), ["standard", "ed25519", "stripe"]);

    const secret = newSecret();
    const final = await site.api.rotateEndpointSecret({
      id: hook.id,
      secret,
      overlap: duration(0),
    });
    const after = await next(site, hook);
    assert.deepEqual(await verifiedBy({ ...final, secret }, after), all);
    for (const old of [hook.endpoint, rotated]) assert.deepEqual(await verifiedBy(old, after), []);
  });

  test("the old key stops signing when the overlap ends", async (site) => {
    const hook = await site.hook();
    const { id } = hook;
    const rotated = await site.api.rotateEndpointSecret({ id, overlap: duration(300) });
    await until(async () => !(await site.api.getEndpoint({ id })).previous_secret_expires_at);
    const request = await next(site, hook);
    assert.deepEqual(await verifiedBy(rotated, request), ["standard"]);
    assert.deepEqual(await verifiedBy(hook.endpoint, request), []);
  });

  test("a bad rotation is refused, and the key stays", async (site) => {
    const hook = await site.hook();
    const rotate = (request) => site.api.rotateEndpointSecret({ id: hook.id, ...request });
    for (const ms of [-1000, 31 * DAY])
      await invalid(rotate({ overlap: duration(ms) }), /^overlap: /);
    await invalid(rotate({ secret: "hunter2", overlap: duration(0) }), /^secret: (?!.*hunter2)/);
    verify(hook.secret, await next(site, hook));
  });

  test("a retry has the id and bytes that it began with, and the key of the moment", async (site) => {
    const answer = gate();
    const hook = await site.hook(inTurn(answer));
    const first = await next(site, hook);
    await hook.update({ wire_profile: { bare_payload: true, event_id_as_id: true } });
    const { secret } = await site.api.rotateEndpointSecret({ id: hook.id, overlap: duration(0) });
    answer.open(500);
    const [, retry] = await hook.received(2);
    verify(secret, retry);
    assert.deepEqual(
      [retry.headers["webhook-id"], retry.body],
      [first.headers["webhook-id"], first.body],
    );
    assert.equal((await next(site, hook)).text, PAYLOAD);
  });

  test("an idempotency key reaches its header, and cannot break out of it", async (site) => {
    const hook = await site.hook(200, {
      wire_profile: { idempotency_key_header: "Idempotency-Key" },
    });
    const idempotency_key = "é 100%\r\nx-injected: 1";
    const { headers } = await next(site, hook, { idempotency_key });
    assert.equal(decodeURIComponent(headers["idempotency-key"]), idempotency_key);
    assert.equal(headers["x-injected"], undefined);
    assert.equal((await next(site, hook)).headers["idempotency-key"], undefined);
  });

  test("custom headers are sent, and neither they nor the secret are in a table or log", async (site) => {
    const token = crypto.randomUUID();
    const description = crypto.randomUUID();
    const hook = await site.hook(inTurn(500), {
      description,
      headers: { Authorization: `Bearer ${token}` },
    });
    assert.equal((await next(site, hook)).headers.authorization, `Bearer ${token}`);
    await hook.settled(1);
    assert.deepEqual(await tablesHolding(site.postern, description), [TABLE_OF.endpoints]);
    for (const hidden of [token, base64Of(hook.secret)]) {
      assert.deepEqual(await tablesHolding(site.postern, hidden), []);
      for (const { log } of site.postern.services) assert.ok(!log.includes(hidden));
    }
  });
});

test("secrets that cannot be opened stop only their own endpoint, which says why and recovers", async (t) => {
  const site = await alone(t);
  const {
    admin: [admin],
    dispatcher: [dispatcher],
  } = site.postern.replicas;
  const old = await site.hook();
  const master_key = `${crypto.randomBytes(32).toString("base64")},${site.postern.settings.master_key}`;
  await admin.restart({ master_key });
  const sealedAnew = await site.hook(200, { policy: { max_attempts: 10_000 } });

  verify(old.secret, await next(site, old));
  await dispatcher.logged(new RegExp(`${sealedAnew.id}.*master.key`));
  assert.deepEqual(sealedAnew.requests, []);

  await dispatcher.restart({ master_key });
  verify(sealedAnew.secret, (await sealedAnew.received(1))[0]);
  verify(old.secret, await next(site, old));
});

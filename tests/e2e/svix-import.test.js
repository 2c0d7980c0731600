// `postern import svix`, from another environment of the same deployment. A proxy adds what only
// Svix would say.

import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { writeFileSync } from "node:fs";
import { join } from "node:path";

import { Webhook } from "svix";

import { RESET, startReceiver } from "../harness/index.js";
import { allOf } from "./history-support.js";
import { pluck, range, sharing, Site } from "./support.js";
import { json, startProxy } from "./svix-proxy.js";
import { request } from "./svix-support.js";

const ESCAPES = "\x1b[2J\x1b]0;title\x07\u202e";

const newSecret = () => `whsec_${randomBytes(24).toString("base64")}`;
const counts = (some) => ({ created: 0, updated: 0, unchanged: 0, refused: 0, ...some });

// The Svix API of a site, on which every call must succeed.
function svixApi(site) {
  const call = (method) => async (path, body) => {
    const { status, text, json } = await request(site, method.toUpperCase(), path, { body });
    assert.ok(status < 300, `${method} ${path}: ${status} ${text}`);
    return json;
  };
  return Object.fromEntries(["get", "post", "patch", "delete"].map((name) => [name, call(name)]));
}

// An object without what an import cannot keep.
const timeless = (object) => ({ ...object, createdAt: undefined, updatedAt: undefined });

// A move to `site` from a source that has the application acme.
class Move {
  static async to(site) {
    const move = new Move();
    move.site = site;
    move.source = await Site.create(site.t, site.postern);
    move.proxy = await startProxy(move.source);
    move.receiver = await startReceiver(site.t);
    [move.from, move.to] = [svixApi(move.source), svixApi(site)];
    move.acme = await move.from.post("/app", { name: "Acme", uid: "acme" });
    return move;
  }

  endpoint(fields, app = "acme") {
    return this.from.post(`/app/${app}/endpoint`, { url: this.receiver.url, ...fields });
  }

  // Changes the items of the source's lists at routes that match.
  edit(pattern, change) {
    this.proxy.script = async ({ route }, forward) => {
      if (!pattern.test(route)) return undefined;
      const page = JSON.parse((await forward()).body);
      return json({ ...page, data: page.data.map((item) => ({ ...item, ...change(item) })) });
    };
  }

  run(flags = [], { url = this.proxy.origin, token = this.source.key, ...options } = {}) {
    const args = ["import", "svix", "--url", url, "--token", token, ...flags];
    return this.site.run(args, { check: false, ...options });
  }

  // Runs an import that must end with `code`, and returns its counts and its notes.
  async counted({ code = 0, flags = [], ...options } = {}) {
    const exit = await this.run(["--json", ...flags], options);
    assert.equal(exit.code, code, exit.stderr);
    return { ...JSON.parse(exit.stdout), notes: exit.stderr };
  }

  // Runs an import that must fail, and returns what it said.
  async failure(options) {
    const { code, stderr } = await this.run([], options);
    assert.equal(code, 1, stderr);
    return stderr;
  }

  tenants() {
    return allOf(this.site.api.listTenants, { page_size: 500 });
  }

  types() {
    return allOf(this.site.api.listTypes, { page_size: 500 });
  }

  endpoints() {
    return allOf(this.site.api.listEndpoints, { page_size: 500 });
  }

  everything() {
    return Promise.all([this.types(), this.tenants(), this.endpoints()]);
  }

  // What Postern made of an endpoint of the source.
  async copyOf({ id }) {
    return (await this.endpoints()).find(({ imported_id }) => imported_id === id);
  }

  requestsTo(route) {
    return this.proxy.requests.filter((request) => request.route === route);
  }
}

const moves = (name, declare) =>
  sharing(name, {}, (test) =>
    declare((title, body) => test(title, async (site) => body(await Move.to(site)))),
  );

moves("importing from Svix", (test) => {
  test("everything reads the same afterwards, and a receiver notices nothing", async (move) => {
    const { from, to, site, receiver } = move;
    const secret = newSecret();
    await from.post("/event-type", {
      name: "invoice.paid",
      description: 'é "quoted"',
      groupName: "Billing",
      deprecated: true,
      schemas: { 1: { type: "object", examples: [{ n: 1 }] } },
    });
    await from.post("/event-type", { name: "old", description: "", archived: true });
    await from.patch("/app/acme", { metadata: { plan: "gold" }, throttleRate: 50 });
    const nameless = await from.post("/app", { name: "Société" });
    const main = await move.endpoint({
      uid: "main",
      secret,
      description: "Production",
      filterTypes: ["invoice.paid"],
      channels: ["web"],
      metadata: { team: "a" },
      throttleRate: 20,
      headers: { "x-team": "a" },
    });
    const off = await move.endpoint({ disabled: true }, nameless.id);

    const { types, applications, endpoints } = await move.counted();
    assert.deepEqual([types, applications, endpoints], Array(3).fill(counts({ created: 2 })));
    const atEndpoint = (path) => [path, `${path}/secret`, `${path}/headers`];
    for (const path of [
      "/event-type/invoice.paid",
      "/event-type/old",
      "/app/acme",
      `/app/${move.acme.id}`,
      `/app/${nameless.id}`,
      "/app/acme/endpoint/main",
      ...atEndpoint(`/app/acme/endpoint/${main.id}`),
      ...atEndpoint(`/app/${nameless.id}/endpoint/${off.id}`),
    ]) {
      assert.deepEqual(timeless(await to.get(path)), timeless(await from.get(path)));
    }
    assert.deepEqual(pluck(await move.tenants(), "id").sort(), ["acme", nameless.id]);
    assert.equal((await move.copyOf(off)).status, "DISABLED");
    assert.deepEqual([...new Set(pluck(move.proxy.requests, "method"))], ["GET"]);

    const event = { type: "invoice.paid", tenant: "acme", channels: ["web"] };
    const message = { eventType: event.type, channels: event.channels, payload: { n: 1 } };
    const ids = [(await to.post(`/app/${move.acme.id}/msg`, message)).id];
    await receiver.received(1);
    ids.push(await site.emit({ ...event, payload: '{"n":1}' }));
    for (const [i, { text, headers }] of (await receiver.received(2)).entries()) {
      new Webhook(secret).verify(text, headers);
      assert.deepEqual([text, headers["svix-id"], headers["x-team"]], ['{"n":1}', ids[i], "a"]);
    }
  });

  test("a dry run counts and writes nothing, and a second run changes nothing", async (move) => {
    await move.from.post("/event-type", { name: "a", description: "", schemas: { 1: {} } });
    await move.endpoint({ filterTypes: ["a"], headers: { "X-Team": "a" } });
    const all = async (options) => {
      const { types, applications, endpoints } = await move.counted(options);
      return [types, applications, endpoints];
    };
    assert.deepEqual(await all({ flags: ["--dry-run"] }), Array(3).fill(counts({ created: 1 })));
    assert.deepEqual(await move.everything(), [[], [], []]);

    const { code, stdout } = await move.run();
    assert.equal(code, 0);
    assert.match(stdout, /created +updated +unchanged +refused/i);
    for (const row of ["types", "applications", "endpoints"]) {
      assert.match(stdout, new RegExp(`${row} +1 +0 +0 +0$`, "im"));
    }
    const before = await move.everything();
    assert.deepEqual(await all(), Array(3).fill(counts({ unchanged: 1 })));
    assert.deepEqual(await move.everything(), before);
  });

  test("a later run brings changes, and overwrites those made in Postern", async (move) => {
    const { from, to } = move;
    await from.post("/event-type", { name: "a", description: "First" });
    const fields = { uid: "main", channels: ["web"], headers: { "x-old": "1" }, disabled: true };
    const { id } = await move.endpoint(fields);
    const path = `/app/acme/endpoint/${id}`;
    await move.counted();
    await from.patch("/event-type/a", { description: "Second", archived: true });
    await from.patch("/app/acme", { name: "Acme Ltd" });
    await from.patch(path, { uid: "renamed", channels: null, disabled: false });
    await from.patch(`${path}/headers`, { headers: { "x-old": null } });
    await from.post(`${path}/secret/rotate`, {});
    await to.patch(path, { description: "Made in Postern" });

    const before = await move.everything();
    for (const flags of [["--dry-run"], []]) {
      assert.deepEqual(await move.everything(), before);
      const { types, applications, endpoints } = await move.counted({ flags });
      assert.deepEqual([types, applications, endpoints], Array(3).fill(counts({ updated: 1 })));
    }
    for (const it of ["/event-type/a", "/app/acme", path, `${path}/secret`, `${path}/headers`]) {
      assert.deepEqual(timeless(await to.get(it)), timeless(await from.get(it)));
    }
    assert.equal((await move.endpoints()).length, 1);
  });

  test("a later run keeps what Svix has no word for", async (move) => {
    const { api } = move.site;
    await move.from.post("/event-type", { name: "a", description: "" });
    await move.counted();
    const update = (...paths) => ({ update_mask: { paths } });
    await api.setType({ type: { name: "a", redact: ["/code"] }, ...update("redact") });
    const tenant = { id: "acme", contact_email: "ops@acme.example" };
    await api.setTenant({ tenant, ...update("contact_email") });
    await move.from.patch("/event-type/a", { description: "Changed" });
    await move.from.patch("/app/acme", { name: "Changed" });
    await move.counted();
    const [[type], [{ name, contact_email }]] = await move.everything();
    assert.deepEqual([type.description, type.redact], ["Changed", ["/code"]]);
    assert.deepEqual([name, contact_email], ["Changed", tenant.contact_email]);
  });

  test("each list is read past its first page", async (move) => {
    const { api } = move.source;
    const endpoint = { tenant: "acme", url: move.receiver.url, types: ["*"] };
    for (const n of range(260)) {
      await Promise.all([
        api.setType({ type: { name: `type.${n}` } }),
        api.setTenant({ tenant: { id: `tenant-${n}`, name: "Tenant" } }),
        api.createEndpoint({ endpoint }),
      ]);
    }
    const { types, applications, endpoints } = await move.counted();
    assert.deepEqual(pluck([types, applications, endpoints], "created"), [260, 261, 260]);
    assert.deepEqual(pluck(await move.everything(), "length"), [260, 261, 260]);
    assert.deepEqual((await move.counted()).endpoints, counts({ unchanged: 260 }));
  });

  test("ids in Svix's own form are kept", async (move) => {
    const [app, id] = ["app_1srOrx2ZWZBpBUvZwXKQmoEYga2", "ep_1srOrx2ZWZBpBUvZwXKQmoEYga2"];
    const key = newSecret();
    const page = (...data) => ({ data, iterator: data.at(-1)?.id ?? null, done: true });
    const endpoint = { id, url: move.receiver.url, uid: null, filterTypes: null, channels: null };
    const answers = {
      "/event-type": page(),
      "/app": page({ id: app, name: "Acme", rateLimit: 9, metadata: {} }),
      [`/app/${app}/endpoint`]: page({ ...endpoint, rateLimit: 4, version: 3 }),
      [`/app/${app}/endpoint/${id}/secret`]: { key },
      [`/app/${app}/endpoint/${id}/headers`]: { headers: {}, sensitive: [] },
    };
    move.proxy.script = ({ route }) => (answers[route] ? json(answers[route]) : 404);
    await move.counted();
    assert.equal((await move.to.get(`/app/${app}`)).throttleRate, 9);
    assert.equal((await move.to.get(`/app/${app}/endpoint/${id}`)).throttleRate, 4);

    const message = await move.to.post(`/app/${app}/msg`, { eventType: "a", payload: {} });
    const [{ text, headers }] = await move.receiver.received(1);
    new Webhook(key).verify(text, headers);
    const { data } = await move.to.get(`/app/${app}/msg/${message.id}/endpoint`);
    assert.deepEqual(pluck(data, "id"), [id]);
  });

  test("what is refused is named, and the rest is imported", async (move) => {
    for (const name of ["bad", "good"]) {
      await move.from.post("/event-type", { name, description: "" });
    }
    const [bad, good] = [await move.endpoint(), await move.endpoint()];
    move.edit(/event-type$|endpoint$/, ({ id, name }) => ({
      ...(name === "bad" && { description: "x".repeat(2000) }),
      ...(id === bad.id && { url: "ftp://127.0.0.1/hook" }),
    }));
    for (const flags of [["--dry-run"], []]) {
      const { endpoints, notes } = await move.counted({ code: 1, flags });
      assert.deepEqual(endpoints, counts({ created: 1, refused: 1 }));
      assert.match(notes, new RegExp(`${bad.id}.*url`));
      assert.match(notes, /bad.*description/);
    }
    assert.deepEqual(pluck(await move.types(), "name"), ["good"]);
    assert.deepEqual(pluck(await move.endpoints(), "imported_id"), [good.id]);
  });

  test("an endpoint whose new form is refused stays as it was", async (move) => {
    const endpoint = await move.endpoint();
    await move.counted();
    const before = await move.copyOf(endpoint);
    move.edit(/endpoint$/, () => ({ url: "ftp://127.0.0.1/hook" }));
    assert.deepEqual((await move.counted({ code: 1 })).endpoints, counts({ refused: 1 }));
    assert.deepEqual(await move.copyOf(endpoint), before);
  });

  test("an endpoint with a hidden header waits for the operator, whose work is kept", async (move) => {
    const { site, receiver } = move;
    const endpoint = await move.endpoint({ headers: { Authorization: "Bearer a", "x-team": "a" } });
    for (const run of ["first", "second"]) {
      const { notes } = await move.counted();
      assert.match(notes, new RegExp(`${endpoint.id}.*authorization`, "i"), run);
      assert.equal((await move.copyOf(endpoint)).status, "PAUSED", run);
    }
    await site.emit({ tenant: "acme" });

    const path = `/app/acme/endpoint/${endpoint.id}/headers`;
    await move.to.patch(path, { headers: { authorization: "Bearer a" } });
    await site.run(["endpoints", "resume", (await move.copyOf(endpoint)).id]);
    assert.equal((await receiver.received(1))[0].headers.authorization, "Bearer a");
    assert.deepEqual((await move.counted()).endpoints, counts({ unchanged: 1 }));

    await move.from.patch(path, { headers: { "x-team": "b" } });
    assert.deepEqual((await move.counted()).endpoints, counts({ updated: 1 }));
    await site.emit({ tenant: "acme" });
    const [, { headers }] = await receiver.received(2);
    assert.deepEqual([headers.authorization, headers["x-team"]], ["Bearer a", "b"]);
  });

  test("an endpoint with an enabled transformation is paused", async (move) => {
    const [plain, off, on] = [await move.endpoint(), await move.endpoint(), await move.endpoint()];
    move.proxy.script = ({ route }) => {
      if (!route.endsWith("/transformation")) return undefined;
      const code = route.includes(plain.id) ? null : "function handler(it) { return it; }";
      return json({ code, enabled: route.includes(on.id) });
    };
    assert.match((await move.counted()).notes, new RegExp(`${on.id}.*transformation`));
    const copies = await Promise.all([plain, off, on].map((it) => move.copyOf(it)));
    assert.deepEqual(pluck(copies, "status"), ["ACTIVE", "ACTIVE", "PAUSED"]);
  });

  test("a plan that has no transformations does not stop the run", async (move) => {
    const endpoint = await move.endpoint();
    move.proxy.script = ({ route }) =>
      route.endsWith("/transformation") ? json({}, 403) : undefined;
    await move.counted();
    assert.equal((await move.copyOf(endpoint)).status, "ACTIVE");
  });

  test("a transformation or a flag that comes after the first run is noted", async (move) => {
    await move.from.post("/event-type", { name: "late", description: "" });
    const endpoint = await move.endpoint();
    await move.counted();
    move.edit(/event-type$/, () => ({ featureFlags: ["beta"] }));
    assert.match((await move.counted()).notes, /\blate\b.*flag/);
    move.proxy.script = ({ route }) =>
      route.endsWith("/transformation") ? json({ code: "…", enabled: true }) : undefined;
    assert.match((await move.counted()).notes, new RegExp(`${endpoint.id}.*transformation`));
  });

  test("a type with feature flags is hidden from customers", async (move) => {
    const flags = { one: { featureFlag: "beta" }, many: { featureFlags: ["beta"] }, open: {} };
    for (const name in flags) await move.from.post("/event-type", { name, description: "" });
    move.edit(/event-type$/, ({ name }) => flags[name]);
    const { notes } = await move.counted();
    assert.match(notes, /\bone\b.*flag/);
    assert.match(notes, /\bmany\b.*flag/);
    const visible = (await move.types()).map((it) => [it.name, it.customer_visible]);
    assert.deepEqual(Object.fromEntries(visible), { one: false, many: false, open: true });
  });

  test("an endpoint that has gone is disabled, but not one that Postern made", async (move) => {
    const [gone, kept] = [await move.endpoint(), await move.endpoint()];
    await move.counted();
    const own = await move.site.hook(200, { tenant: "acme" });
    await move.from.delete(`/app/acme/endpoint/${gone.id}`);
    await move.counted({ flags: ["--dry-run"] });
    assert.equal((await move.copyOf(gone)).status, "ACTIVE");

    assert.match((await move.counted()).notes, new RegExp(gone.id));
    assert.equal((await move.copyOf(gone)).status, "DISABLED");
    assert.equal((await move.copyOf(kept)).status, "ACTIVE");
    assert.equal((await move.site.api.getEndpoint({ id: own.id })).status, "ACTIVE");
  });

  test("an endpoint that is made again with its uid takes over from the old one", async (move) => {
    const old = await move.endpoint({ uid: "main" });
    await move.counted();
    await move.from.delete("/app/acme/endpoint/main");
    const fresh = await move.endpoint({ uid: "main" });
    await move.counted();
    assert.equal((await move.to.get("/app/acme/endpoint/main")).id, fresh.id);
    assert.equal((await move.copyOf(fresh)).status, "ACTIVE");
    assert.equal((await move.copyOf(old)).status, "DISABLED");
  });

  test("a dry run foresees that a uid will be free", async (move) => {
    await move.endpoint({ uid: "main" });
    await move.counted();
    await move.from.delete("/app/acme/endpoint/main");
    await move.endpoint({ uid: "main" });
    const { endpoints } = await move.counted({ flags: ["--dry-run"] });
    assert.deepEqual(endpoints, (await move.counted()).endpoints);
  });

  test("a uid can pass from one endpoint to an older one", async (move) => {
    const [older, newer] = [await move.endpoint(), await move.endpoint({ uid: "main" })];
    await move.counted();
    await move.from.patch(`/app/acme/endpoint/${newer.id}`, { uid: null });
    await move.from.patch(`/app/acme/endpoint/${older.id}`, { uid: "main" });
    await move.counted();
    assert.equal((await move.to.get("/app/acme/endpoint/main")).id, older.id);
    assert.equal((await move.copyOf(newer)).external_id, "");
  });

  test("an application that has gone gets only a note", async (move) => {
    await move.endpoint();
    await move.counted();
    const before = await move.everything();
    await move.from.delete("/app/acme");
    assert.match((await move.counted()).notes, new RegExp(`acme|${move.acme.id}`));
    assert.deepEqual(await move.everything(), before);
  });

  test("a uid that is another application's tenant is refused, with its endpoints", async (move) => {
    await move.endpoint();
    await move.from.post("/app", { name: "Globex", uid: "globex" });
    const taken = await move.to.post("/app", { name: "Another", uid: "acme" });
    for (const flags of [["--dry-run"], []]) {
      const { applications, notes } = await move.counted({ code: 1, flags });
      assert.deepEqual(applications, counts({ created: 1, refused: 1 }));
      assert.match(notes, /acme/);
    }
    assert.deepEqual(await move.to.get("/app/acme"), taken);
    assert.deepEqual(await move.endpoints(), []);
  });

  test("an application whose uid has changed keeps its tenant", async (move) => {
    await move.endpoint();
    await move.counted();
    for (const uid of ["acme-ltd", null]) {
      await move.from.patch(`/app/${move.acme.id}`, { uid });
      const { applications, endpoints } = await move.counted();
      assert.deepEqual(
        [applications, endpoints],
        [counts({ updated: 1 }), counts({ unchanged: 1 })],
      );
      const [tenant, ...others] = await move.tenants();
      assert.deepEqual([tenant.id, tenant.uid, others], ["acme", uid ?? "", []]);
      assert.equal(tenant.application_id, move.acme.id);
    }
  });
});

moves("the source of an import", (test) => {
  test("its URL and token can be given as people type them", async (move) => {
    const [{ origin }, { key }] = [move.proxy, move.source];
    const file = (text) => {
      const path = join(move.site.t.directory(), "token");
      writeFileSync(path, text);
      return `@${path}`;
    };
    for (const options of [
      ...["/", "/api/v1", "/api/v1/"].map((end) => ({ url: origin + end })),
      ...[`${key}\n`, `\ufeff${key}\r\n`].map((text) => ({ token: file(text) })),
      { token: "-", input: `${key}\n` },
    ]) {
      const { applications } = await move.counted({ ...options, flags: ["--dry-run"] });
      assert.equal(applications.created, 1, JSON.stringify(options));
    }
  });

  test("its URL can have a path", async (move) => {
    move.proxy.script = (request) => {
      if (!request.path.startsWith("/svix/api/v1/")) return 404;
      request.path = request.path.slice("/svix".length);
    };
    const { applications } = await move.counted({ url: `${move.proxy.origin}/svix/` });
    assert.equal(applications.created, 1);
  });

  test("a bad URL or token is refused before any request", async (move) => {
    const { host } = new URL(move.proxy.origin);
    assert.match(await move.failure({ url: `ftp://${host}` }), /url/i);
    assert.match(await move.failure({ token: "-", input: "\n" }), /token/i);
    assert.match(await move.failure({ token: "-", input: "one\ntwo\n" }), /token/i);
    assert.match(await move.failure({ token: `@${move.site.t.directory()}/absent` }), /absent/);
    assert.equal((await move.site.run(["import", "svix"], { check: false })).code, 2);
    assert.deepEqual(move.proxy.requests, []);
  });

  test("a wrong token is tried once, and is not printed", async (move) => {
    const said = await move.failure({ token: "testsk_wrong" });
    assert.match(said, /401/);
    assert.doesNotMatch(said, /testsk_wrong/);
    assert.equal(move.proxy.requests.length, 1);
    assert.deepEqual(await move.everything(), [[], [], []]);
  });

  test("no secret is printed, and Postern's key is not sent", async (move) => {
    const secret = newSecret();
    await move.endpoint({ secret, headers: { "x-key": "private-value" } });
    const { code, stdout, stderr } = await move.run();
    assert.equal(code, 0, stderr);
    for (const it of [secret, "private-value", move.source.key, move.site.key]) {
      assert.ok(!(stdout + stderr).includes(it));
    }
    assert.ok(!JSON.stringify(move.proxy.requests).includes(move.site.key));
  });

  test("a 429 is waited out", async (move) => {
    move.proxy.script = ({ route }) => {
      if (route !== "/app" || move.requestsTo("/app").length > 1) return undefined;
      return json({ code: "rate_limit", detail: "Slow down" }, 429, { "retry-after": "2" });
    };
    assert.equal((await move.counted()).applications.created, 1);
    const [first, second] = move.requestsTo("/app");
    assert.ok(second.at - first.at >= 1900, `it waited ${second.at - first.at} ms`);
  });

  for (const [name, answer] of Object.entries({
    "a 429 without Retry-After": 429,
    "a 502": { status: 502, body: "<html>Bad gateway</html>" },
    "a broken connection": RESET,
  })) {
    test(`${name} is tried again`, async (move) => {
      move.proxy.script = ({ number }) => (number <= 2 ? answer : undefined);
      assert.equal((await move.counted()).applications.created, 1);
    });
  }

  test("a 500 that lasts ends the run and disables nothing, and the next goes on", async (move) => {
    const first = await move.endpoint();
    await move.counted();
    await move.endpoint();
    move.proxy.script = ({ route }) => (route.endsWith("/endpoint") ? 500 : undefined);
    assert.match(await move.failure(), /500/);
    assert.equal((await move.copyOf(first)).status, "ACTIVE");
    move.proxy.script = () => {};
    assert.deepEqual((await move.counted()).endpoints, counts({ created: 1, unchanged: 1 }));
  });

  test("an endpoint is never imported without its secret", async (move) => {
    await move.endpoint();
    for (const answer of [json({ code: "forbidden", detail: "No" }, 403), json({})]) {
      move.proxy.script = ({ route }) => (route.endsWith("/secret") ? answer : undefined);
      assert.match(await move.failure(), /secret/);
      assert.deepEqual(await move.endpoints(), []);
    }
  });

  test("an endpoint that is deleted during the run does not stop it", async (move) => {
    const [gone, kept] = [await move.endpoint(), await move.endpoint()];
    move.edit(/endpoint$/, () => ({}));
    const list = move.proxy.script;
    move.proxy.script = async (...args) => {
      const answer = await list(...args);
      if (answer) await move.from.delete(`/app/acme/endpoint/${gone.id}`);
      return answer;
    };
    assert.match((await move.counted()).notes, new RegExp(gone.id));
    assert.deepEqual(pluck(await move.endpoints(), "imported_id"), [kept.id]);
  });

  test("a redirect is not followed", async (move) => {
    move.proxy.script = () => ({ status: 307, headers: { location: move.receiver.url } });
    assert.match(await move.failure(), /307|redirect/i);
    assert.deepEqual(move.receiver.requests, []);
  });

  test("an answer that is no list is an error, not an empty list", async (move) => {
    const endpoint = await move.endpoint();
    await move.counted();
    for (const body of ["<html>Sign in</html>", "", '{"data": [', "[]", "{}", '{"data": 7}']) {
      move.proxy.script = ({ route }) =>
        route.endsWith("/endpoint") ? { status: 200, body } : undefined;
      assert.match(await move.failure(), /\/endpoint/, body);
      assert.equal((await move.copyOf(endpoint)).status, "ACTIVE", body);
    }
  });

  for (const [name, iteratorOf] of Object.entries({
    "never advances": () => "app_1",
    "goes in a circle": (number) => `app_${number % 2}`,
    "is missing": () => null,
  })) {
    test(`an iterator that ${name} is an error`, async (move) => {
      move.proxy.script = ({ route, number }) => {
        if (route !== "/app") return undefined;
        // The list ends at last, so that an import that notices nothing does too.
        return json({ data: [move.acme], iterator: iteratorOf(number), done: number > 100 });
      };
      assert.match(await move.failure(), /neither ends nor goes on/);
    });
  }

  test("fields that Postern does not know are passed over", async (move) => {
    await move.from.post("/event-type", { name: "a", description: "" });
    await move.endpoint();
    const extra = { novelty: { deep: [1, null] }, tags: ["a"] };
    move.proxy.script = async (_, forward) => {
      const { status, body } = await forward();
      const value = JSON.parse(body);
      const data = value.data?.map((item) => ({ ...item, ...extra }));
      return json({ ...value, ...extra, data }, status);
    };
    const { types, applications, endpoints } = await move.counted();
    assert.deepEqual([types, applications, endpoints], Array(3).fill(counts({ created: 1 })));
  });

  test("its terminal escapes are not printed", async (move) => {
    await move.from.post("/event-type", { name: "a", description: "" });
    await move.endpoint();
    const detail = json({ code: `code${ESCAPES}`, detail: `marked${ESCAPES}` }, 400);
    for (const arrange of [
      () => move.edit(/event-type$/, () => ({ name: `marked${ESCAPES}` })),
      () => move.edit(/app$/, () => ({ name: ESCAPES, uid: `${ESCAPES}${"x".repeat(300)}` })),
      () => move.edit(/endpoint$/, () => ({ uid: ESCAPES, url: `ftp://127.0.0.1/${ESCAPES}` })),
      () => (move.proxy.script = () => detail),
    ]) {
      arrange();
      const { code, stdout, stderr } = await move.run();
      assert.equal(code, 1, stderr);
      for (const it of "\x1b\x07\u202e") assert.ok(!(stdout + stderr).includes(it), stderr);
    }
  });
});

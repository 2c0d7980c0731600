// What the API gives a support desk, so that it says only what is true and loses no one's edit.

import assert from "node:assert/strict";

import { createDatabase, duration, startPostgres, test, until } from "../harness/index.js";
import { ageHeartbeats } from "../harness/storage/index.js";
import { allOf, ONCE, PATIENT } from "./history-support.js";
import { change, HIDDEN, openPortal, SHOWN, tenant } from "./portal-support.js";
import { alone, HOUR, inTurn, pluck, range, refused, sharing, Site, statusOf } from "./support.js";

const headersOf = (lines) =>
  Object.fromEntries(
    lines
      .map((line) => /^(.*?): ?(.*)$/.exec(line))
      .map(([, name, text]) => [name.toLowerCase(), text]),
  );

const attemptsOf = async (hook, { api } = hook.site) =>
  (await api.getDelivery({ id: (await hook.settled(1))[0].id })).attempts;

function attemptTests(test) {
  test("an attempt shows both sides' headers, with secrets masked", async (site) => {
    const answer = ({ number }) => ({
      status: number === 1 ? 500 : 200,
      headers: { "X-Request-Id": `r${number}`, "Set-Cookie": "session=c00kie" },
    });
    const hook = await site.hook(answer, { headers: { "X-Key": "s3cr3t" } });
    await site.emit();

    const attempts = await attemptsOf(hook);
    assert.equal(attempts.length, 2);
    for (const { number, request_headers, response_headers } of attempts) {
      const [asked, answered] = [request_headers, response_headers].map(headersOf);
      const { headers } = hook.requests[number - 1];
      assert.deepEqual(
        [asked["webhook-id"], asked["content-type"], asked["webhook-signature"], asked["x-key"]],
        [headers["webhook-id"], "application/json", "[masked]", "[masked]"],
      );
      for (const [name, text] of Object.entries(asked))
        if (text !== "[masked]") assert.equal(text, headers[name], name);
      assert.deepEqual(
        [answered["x-request-id"], answered["set-cookie"], answered.date],
        [`r${number}`, "[masked]", undefined],
      );
    }
    assert.doesNotMatch(JSON.stringify(attempts), /s3cr3t|c00kie/);
  });

  test("it does not guess at the headers of an endpoint that has changed since", async (site) => {
    const hook = await site.hook();
    await site.emit();
    await hook.settled(1);
    await hook.update({ headers: { "X-New": "1" } });
    assert.deepEqual((await attemptsOf(hook))[0].request_headers, []);
  });

  test("a response's headers are bounded, may hold any bytes, and echo no redacted field", async (site) => {
    const many = Object.fromEntries(range(50).map((n) => [`x-${n}`, "é".repeat(50)]));
    const hook = await site.hook({ status: 200, headers: many }, { tenant: "a" });
    const echo = await site.hook(({ text }) => ({ status: 200, headers: { "x-echo": text } }), {
      tenant: "b",
    });
    await site.emit({ tenant: "a" });
    await site.emit({ tenant: "b", payload: '{"code":"418093"}', redact: ["/code"] });
    const kept = (await attemptsOf(hook))[0].response_headers;
    assert.ok(kept.length > 0 && kept.length < 50);
    assert.deepEqual((await attemptsOf(echo))[0].response_headers, []);
  });

  test("a period selects deliveries by the time that they show as emitted", async (site) => {
    const hook = await site.hook();
    const id = await site.emit();
    const [{ emitted_at }] = await hook.settled(1);
    assert.deepEqual(emitted_at, (await site.api.getEvent({ id })).created_at);
    const within = (period) => allOf(site.api.listDeliveries, { endpoint_id: hook.id, ...period });
    assert.equal((await within({ since: emitted_at })).length, 1);
    assert.equal((await within({ until: emitted_at })).length, 0);
  });
}

function healthTests(test) {
  const BRITTLE = { ...PATIENT, breaker_threshold: 1, breaker_cooldown: duration(HOUR) };

  test("health names what blocks an endpoint, and until when", async (site) => {
    for (const [cause, answer, ends, block] of [
      ["PAUSED", 200, false, (hook) => hook.pause()],
      ["HELD", 200, false, () => site.api.createHold({ scope: "TENANT", tenant: "HELD" })],
      ["GONE", 410, false],
      ["BREAKER_OPEN", 500, true],
      ["RESTING", { status: 429, headers: { "retry-after": "3600" } }, true],
    ]) {
      const hook = await site.hook(answer, { tenant: cause, policy: BRITTLE });
      assert.ok(!(await hook.health()).blocker);
      await site.emit({ tenant: cause });
      await hook.attempted(1);
      await block?.(hook);
      const { blocker } = await hook.health();
      assert.deepEqual([blocker.cause, Boolean(blocker.until)], [cause, ends]);
    }
  });

  test("an endpoint whose deliveries are exhausted by 429s does not read as healthy", async (site) => {
    const hook = await site.hook(inTurn(200, 429), { policy: ONCE });
    for (const count of [1, 2]) {
      await site.emit();
      await hook.settled(count);
    }
    const { failing_since, last_error } = await hook.health();
    assert.ok(failing_since);
    assert.match(last_error, /429/);
  });
}

function editTests(test) {
  test("create_only adds a type once, however many try", async (site) => {
    const add = (n) =>
      site.api.setType({ type: { name: "a", description: `${n}` }, create_only: true });
    const outcomes = await Promise.all(range(4).map((n) => statusOf(add(n))));
    assert.deepEqual([...outcomes].sort(), [...Array(3).fill("ALREADY_EXISTS"), "OK"]);
    const { stderr } = await site.run(["types", "set", "a", "--create-only"], { check: false });
    assert.match(stderr, /already|exists/i);
    const [{ description }] = await allOf(site.api.listTypes);
    assert.equal(description, `${outcomes.indexOf("OK")}`);
  });

  const EDITORS = {
    async type({ api }) {
      await api.setType({ type: { name: "a" } });
      return {
        read: async () => (await api.listTypes({ name: "a", with_use: true })).types[0],
        write: (description, etag) => api.setType({ type: { name: "a", description }, etag }),
      };
    },
    async endpoint(site) {
      const { id } = await site.hook();
      const update_mask = { paths: ["description"] };
      return {
        read: () => site.api.getEndpoint({ id }),
        write: (description, etag) =>
          site.api.updateEndpoint({ endpoint: { id, description }, update_mask, etag }),
      };
    },
  };

  for (const [thing, open] of Object.entries(EDITORS)) {
    test(`of edits to one ${thing} that give the same etag, only the first is made`, async (site) => {
      const { read, write } = await open(site);
      const { etag } = await read();
      const outcomes = await Promise.all(range(4).map((n) => statusOf(write(`${n}`, etag))));
      assert.deepEqual([...outcomes].sort(), ["ABORTED", "ABORTED", "ABORTED", "OK"]);

      const stored = await read();
      assert.equal(stored.description, `${outcomes.indexOf("OK")}`);
      const written = await write("with the new etag", stored.etag);
      assert.equal(written.etag, (await read()).etag);
      await write("with none");
    });
  }

  test("an endpoint's etag follows its headers and status, and not its traffic", async (site) => {
    const hook = await site.hook(inTurn(500));
    const etags = [hook.endpoint.etag];
    const note = async () => etags.push((await allOf(site.api.listEndpoints))[0].etag);
    await site.emit();
    await hook.settled(1);
    await note();
    assert.equal(etags[1], etags[0]);
    for (const edit of [
      () => hook.update({ headers: { "X-Key": "1" } }),
      () => hook.update({ headers: { "X-Key": "2" } }),
      () => hook.pause(),
    ]) {
      await edit();
      await note();
    }
    assert.equal(new Set(etags).size, 4);
  });

  test("an etag does not bring back a type that was deleted", async (site) => {
    const { etag } = await site.api.setType({ type: { name: "a" } });
    await site.api.deleteType({ name: "a" });
    await refused(site.api.setType({ type: { name: "a" }, etag }), "ABORTED");
  });
}

function portalTests(test) {
  test("a portal is told that an endpoint gets hidden types, but not their names", async (site) => {
    const portal = await openPortal(site);
    const hook = await site.hook(200, { tenant, types: [SHOWN.type, HIDDEN.type, "signin.*"] });
    const seen = await portal.api.getEndpoint({ id: hook.id });
    assert.deepEqual([seen.types, seen.gets_hidden_types], [[SHOWN.type], true]);

    const described = await change(portal, hook, { description: "mine" });
    assert.equal(described.gets_hidden_types, true);
    await site.emit(HIDDEN);
    await hook.received(1);

    const saved = await change(portal, hook, { types: ["invoice.*"] });
    assert.equal(saved.gets_hidden_types, false);
    const { types } = await site.api.getEndpoint({ id: hook.id });
    assert.deepEqual(types.sort(), ["invoice.*", "signin.*", HIDDEN.type]);
    const all = [seen, described, saved, await allOf(portal.api.listEndpoints)];
    assert.doesNotMatch(JSON.stringify(all), /signin\./);
  });

  test("a read-only link sees what a link sees, and changes nothing", async (site) => {
    await openPortal(site);
    const hook = await site.hook(200, { tenant });
    await site.emit(SHOWN);
    const [delivery] = await hook.settled(1);
    const { stdout } = await site.run([
      "portal",
      "link",
      "--tenant",
      tenant,
      "--read-only",
      "--json",
    ]);
    const portal = new Site(site.t, site.postern, site.environment, JSON.parse(stdout).token);

    const [{ api }, { id }] = [portal, hook];
    assert.deepEqual(pluck(await allOf(api.listEndpoints), "id"), [id]);
    assert.equal((await api.getDelivery({ id: delivery.id })).request_body, hook.requests[0].text);
    for (const call of [
      () => portal.hook(200, { tenant }),
      () => change(portal, hook, { description: "mine" }),
      () => api.pauseEndpoint({ id }),
      () => api.deleteEndpoint({ id }),
      () => api.rotateEndpointSecret({ id }),
      () => api.resetEndpointHealth({ id }),
      () => api.sendTestEvent({ endpoint_id: id }),
      () => api.retryDelivery({ id: delivery.id }),
      () => api.replayDeliveries({ endpoint_id: id }),
    ]) {
      assert.equal(await statusOf(call()), "PERMISSION_DENIED", `${call}`);
    }
  });

  test("only an operator's key sets whom Postern mails", async (site) => {
    const [contact_email, id] = ["ops@acme.test", tenant];
    await site.api.setTenant({ tenant: { id, contact_email } });
    const api = await site.clientWith(["READ", "MANAGE_ENDPOINTS"]);
    const set = (fields) =>
      api.setTenant({ tenant: { id, ...fields }, update_mask: { paths: Object.keys(fields) } });
    await refused(set({ contact_email: "other@acme.test" }), "PERMISSION_DENIED");
    await refused(set({ contact_email: "" }), "PERMISSION_DENIED");
    await refused(api.setTenant({ tenant: { id: "new", contact_email } }), "PERMISSION_DENIED");
    await set({ name: "Acme" });
    await api.setTenant({ tenant: { id, name: "Acme", contact_email } });
    assert.equal((await site.api.getTenant({ id })).contact_email, contact_email);
  });
}

sharing("a support desk", {}, (test) => {
  for (const declare of [attemptTests, healthTests, editTests, portalTests]) declare(test);
});

test("status calls no service missing just because the database was down", async (t) => {
  const postgres = await startPostgres(t);
  const site = await alone(t, { db: await createDatabase(t, postgres) });
  const missing = ({ services }) =>
    pluck(
      services.filter((seen) => seen.missing),
      "service",
    );
  await until(async () => (await site.api.getStatus()).services.every((seen) => seen.last_seen_at));

  // The sender has long been silent, as it is after a long outage until it finds its way back.
  await site.postern.replicas.sender[0].stop();
  await until(async () => {
    await ageHeartbeats(site, "10 minutes", "sender");
    return missing(await site.api.getStatus()).includes("sender");
  }, "the sender to be missed");

  await postgres.stop();
  await refused(site.api.getStatus(), "UNAVAILABLE");
  await postgres.start();
  const status = await until(() => site.api.getStatus().catch(() => {}), "admin to reconnect");
  assert.deepEqual(missing(status), []);
});

import assert from "node:assert/strict";

import { createAuthority, duration, RESET, startReceiver } from "../harness/index.js";
import { create, newKeyPair, presenting, samples, TOPIC_ARN } from "./destination-support.js";
import { allOf, cli } from "./history-support.js";
import { Hook, invalid, pluck, sharing, Site, tablesHolding } from "./support.js";

const valueAt = (fields, path) => path.split(".").reduce((it, name) => it?.[name], fields);

const elsewhere = (path, value) => (fields) => {
  const [name, inner] = path.split(".");
  if (!inner) return [path, { url: `${fields.url}2` }];
  return [path, { [name]: { ...fields[name], [inner]: value ?? `${fields[name][inner]}2` } }];
};

const NEW_URL = elsewhere("url");

async function withClientKey(t, { HTTP }) {
  const tls = presenting(await (await createAuthority(t)).issue());
  return { url: HTTP.url.replace("http", "https"), tls };
}

const withPrivateKey = (_, { HTTP }) => ({
  ...HTTP,
  oauth2: { ...HTTP.oauth2, client_secret: "", private_key: newKeyPair().pem },
});

const sample = (kind) => (_, all) => all[kind];

// Each has a name, its credential, a way to make its fields, and the changes that move it.
const HOLDERS = [
  ["HTTP", "oauth2.client_secret", sample("HTTP"), NEW_URL, elsewhere("oauth2.token_url")],
  ["HTTP", "oauth2.private_key", withPrivateKey, NEW_URL, elsewhere("oauth2.token_url")],
  ["HTTP", "tls.client_key", withClientKey, NEW_URL],
  ["SQS", "aws.secret_access_key", sample("SQS"), NEW_URL],
  ["SNS", "aws.secret_access_key", sample("SNS"), elsewhere("aws.topic_arn", `${TOPIC_ARN}2`)],
  ["EVENTBRIDGE", "aws.secret_access_key", sample("EVENTBRIDGE"), elsewhere("aws.event_bus")],
  ["S3", "aws.secret_access_key", sample("S3"), NEW_URL],
  ["KAFKA", "login.password", sample("KAFKA"), NEW_URL],
  ["RABBITMQ", "login.password", sample("RABBITMQ"), NEW_URL],
];

const policy = { max_attempts: 1, request_timeout: duration(300) };

const fieldsOf = async ({ t }, make) => make(t, samples(await startReceiver(t, RESET)));

const exported = async ({ api }) => (await api.exportEndpoints()).endpoints;

// A line of PEM is found in a text however that writes its line breaks.
const traceOf = (secret) => secret.split("\n")[2] ?? secret;

// What an endpoint must still be after a move.
function portable(endpoint) {
  const local = ["id", "environment", "external_id", "health", "created_at", "updated_at", "etag"];
  return Object.fromEntries(Object.entries(endpoint).filter(([name]) => !local.includes(name)));
}

sharing("destinations' credentials", { settings: { log_level: "debug" } }, (test) => {
  for (const [name, path, make, ...moves] of HOLDERS) {
    test(`${name}: ${path} is sealed, and only an export shows it`, async (site) => {
      const fields = await fieldsOf(site, make);
      const secret = valueAt(fields, path);
      // An answer to a call with an idempotency key is stored too.
      const api = site.postern.client(site.key, { "idempotency-key": "create" });
      const hook = new Hook(site, await create({ ...site, api }, { ...fields, policy }));
      const { id } = await site.api.sendTestEvent({ endpoint_id: hook.id });
      await hook.settled(1);

      const shown = JSON.stringify([
        hook.endpoint,
        await hook.update({ description: "Changed." }),
        await hook.health(),
        await site.api.getEndpoint({ id: hook.id }),
        await site.api.listEndpoints(),
        await site.api.getDelivery({ id }),
        await site.api.explainEvent({ id }),
        await allOf(site.api.listAuditEntries, {}),
        pluck(site.postern.services, "log"),
      ]);
      assert.ok(!shown.includes(traceOf(secret)));
      assert.deepEqual(await tablesHolding(site.postern, traceOf(secret)), []);
      assert.equal(valueAt((await exported(site))[0], path), secret);
    });

    test(`${name}: ${path} is kept by an update, but must be given again for a move`, async (site) => {
      let fields = await fieldsOf(site, make);
      const [parent, field] = path.split(".");
      const secret = fields[parent][field];
      const hook = new Hook(site, await create(site, fields));
      const blank = (all) => ({ ...all, [parent]: { ...all[parent], [field]: "" } });
      await hook.update(blank(fields), ["url", parent]);
      assert.equal(valueAt((await exported(site))[0], path), secret);

      for (const move of moves) {
        const [moved, changes] = move(fields);
        fields = { ...fields, ...changes };
        await invalid(hook.update(blank(fields), [moved]), new RegExp(path));
        await invalid(hook.update(blank(fields), ["url", parent]), new RegExp(path));
        const updated = await hook.update(fields, [moved, path]);
        assert.equal(valueAt(updated, moved), valueAt(fields, moved));
      }
    });
  }

  test("clearing the settings drops their credential", async (site) => {
    const fields = await fieldsOf(site, sample("KAFKA"));
    const hook = new Hook(site, await create(site, fields));
    await hook.update({}, ["login"]);
    await invalid(hook.update({ login: { username: "postern" } }), /login\.password/);
  });

  test("every kind moves to another environment by export and import", async (site) => {
    for (const [, , make] of HOLDERS) await create(site, await fieldsOf(site, make));
    await site.hook(200, { cloudevents: "STRUCTURED" });
    const { stdout: input } = await cli(site, "endpoints export");
    const other = await Site.create(site.t, site.postern);
    const bringIn = async () => (await other.run(["endpoints", "import", "-"], { input })).stdout;
    await bringIn();

    const [before, after] = [await exported(site), await exported(other)];
    const byUrl = (a, b) => a.url.localeCompare(b.url);
    assert.deepEqual(after.sort(byUrl).map(portable), before.sort(byUrl).map(portable));
    assert.match(await bringIn(), /unchanged +10|10 unchanged/);
  });
});

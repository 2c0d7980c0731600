// No sender runs here, so nothing is connected to.

import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

import { createAuthority, run, startReceiver, test as lone } from "../harness/index.js";
import { create, newKeyPair, presenting, samples, TOPIC_ARN } from "./destination-support.js";
import { cli, cliError } from "./history-support.js";
import { change, openPortal, SHOWN, tenant } from "./portal-support.js";
import { alone, invalid, sharing, statusOf } from "./support.js";

const replicas = { sender: 0, sweeper: 0, relay: 0, dispatcher: 0 };

// `fields` with the value at a path such as `aws.region` replaced.
function altered(fields, path, value) {
  const [name, inner] = path.split(".");
  const next = typeof value === "function" ? value(fields[name]) : value;
  return { ...fields, [name]: inner ? { ...fields[name], [inner]: next } : next };
}

const scheme = (name) => (url) => url.replace(/^\w+/, name);
const path = (rest) => (url) => url.replace(/(:\d+)\/.*/, `$1${rest}`);
const withUser = (url) => url.replace("//", "//user:password@");

const LOGIN = { username: "u", password: "p" };
const AWS = { region: "eu-west-1", access_key_id: "a", secret_access_key: "s" };

// Each is a path and a bad value for it. The refusal must name that path, or the third item.
const REFUSALS = {
  HTTP: [
    ["oauth2.token_url", ""],
    ["oauth2.token_url", "ftp://127.0.0.1/token"],
    ["oauth2.client_id", ""],
    ["oauth2.client_id", "x".repeat(1025)],
    ["oauth2.client_secret", ""],
    ["oauth2.client_secret", "x".repeat(1025)],
    ["oauth2.method", "PRIVATE_KEY_JWT", "oauth2.(private_key|client_secret)"],
    ["oauth2.method", 99],
    ["oauth2.scopes", Array(21).fill("a")],
    ["headers", { Authorization: "Bearer mine" }],
    ["cloudevents", 99],
    ["aws", AWS],
    ["login", LOGIN],
    ["rabbitmq", { exchange: "x" }],
    ["url", scheme("kafka")],
  ],
  SQS: [
    ["url", ""],
    ["url", scheme("amqps")],
    ["aws", undefined],
    ["aws.region", ""],
    ["aws.region", "eu west/1"],
    ["aws.access_key_id", ""],
    ["aws.access_key_id", "a\r\nb"],
    ["aws.secret_access_key", ""],
    ["aws.topic_arn", TOPIC_ARN],
    ["headers", { "X-Mine": "1" }],
    ["cloudevents", "BINARY"],
    ["login", LOGIN],
  ],
  SNS: [
    ["aws.topic_arn", ""],
    ["aws.topic_arn", "events"],
    ["aws.event_bus", "events"],
  ],
  EVENTBRIDGE: [
    ["aws.region", ""],
    ["aws.source", "x".repeat(257)],
    ["aws.topic_arn", TOPIC_ARN],
  ],
  S3: [
    ["url", ""],
    ["url", (url) => `${url}?acl`],
    ["url", withUser],
    ["aws.source", "billing"],
  ],
  KAFKA: [
    ["url", scheme("https")],
    ["url", path("")],
    ["url", path("/a/b")],
    ["url", path("/a%20b")],
    ["url", path(`/${"t".repeat(250)}`)],
    ["url", path(",/events")],
    ["url", withUser],
    ["login.username", ""],
    ["login.password", ""],
    ["login.password", "x".repeat(1025)],
    ["login.mechanism", 99],
    ["headers", { "X-Mine": "1" }],
    ["oauth2", { client_id: "id" }],
    ["aws", AWS],
  ],
  RABBITMQ: [
    ["url", scheme("kafkas")],
    ["url", withUser],
    ["login", undefined],
    ["login.mechanism", "SCRAM_SHA_256"],
    ["rabbitmq.exchange", "x".repeat(256)],
    ["rabbitmq.routing_key", "x".repeat(256)],
  ],
};

// Gives the cases that were accepted, or refused without the field's name.
async function misjudged(site, sample, cases) {
  const wrong = [];
  for (const [field, value, named = field] of cases) {
    const fields = altered(sample, field, value);
    const { status, details } = await create(site, fields).catch((error) => error);
    if (status === "INVALID_ARGUMENT" && new RegExp(named).test(details)) continue;
    wrong.push(`${field} = ${String(value).slice(0, 60)}: ${details ?? "accepted"}`);
  }
  return wrong;
}

const shownIn = async (site, line) => JSON.parse((await cli(site, `${line} --json`)).stdout);

async function exported({ api }, { id }) {
  return (await api.exportEndpoints()).endpoints.find((endpoint) => endpoint.id === id);
}

sharing(
  "destinations' settings",
  { replicas, settings: { portal_kinds: "sqs,kafka,http" } },
  (test) => {
    for (const [kind, cases] of Object.entries(REFUSALS)) {
      test(`${kind}: each bad setting is refused by name`, async (site) => {
        const sample = samples(await startReceiver(site.t))[kind];
        assert.equal((await create(site, sample)).kind, kind);
        assert.deepEqual(await misjudged(site, sample, cases), []);
      });
    }

    test("a key must be strong and its certificate's own, and PEM must be whole", async (site) => {
      const authority = await createAuthority(site.t);
      const { url, oauth2 } = samples(await startReceiver(site.t)).HTTP;
      const sample = {
        url: scheme("https")(url),
        oauth2: { ...oauth2, client_secret: "", private_key: newKeyPair().pem },
        tls: { ...presenting(await authority.issue()), ca_certificates: authority.pem },
      };
      await create(site, sample);
      const cases = [
        ["oauth2.private_key", "not a key"],
        ["oauth2.private_key", newKeyPair("rsa", { modulusLength: 1024 }).pem],
        ["oauth2.private_key", newKeyPair("ec", { namedCurve: "P-384" }).pem],
        ["tls.client_key", newKeyPair().pem],
        ["tls.client_key", ""],
        ["tls.client_certificate", "", "tls.client_(certificate|key)"],
        ["tls.client_certificate", "not a certificate"],
        ["tls.ca_certificates", authority.pem.slice(0, 200)],
        ["tls.ca_certificates", authority.pem.repeat(40)],
      ];
      assert.deepEqual(await misjudged(site, sample, cases), []);
    });

    test("a client key that is slow to sign with is refused", async (site) => {
      const key = "-newkey ec -pkeyopt ec_paramgen_curve:P-521 -nodes -keyout key.pem";
      const cwd = site.t.directory();
      const { stdout: cert } = await run(
        "openssl",
        `req -x509 -subj /CN=client ${key}`.split(" "),
        { cwd },
      );
      const tls = presenting({ cert, key: readFileSync(join(cwd, "key.pem")) });
      const url = scheme("https")((await startReceiver(site.t)).url);
      await invalid(create(site, { url, tls }), /tls\.client_key: .*ECDSA of up to 384/);
    });

    test("an SNS URL must be in the region of its topic", async (site) => {
      const url = "https://sns.us-east-1.amazonaws.com/";
      const fields = { kind: "SNS", url, aws: { ...AWS, topic_arn: TOPIC_ARN } };
      await invalid(create(site, fields), /url: is in us-east-1/);
    });

    test("a portal makes the kinds that portal_kinds offers, and no other", async (site) => {
      const portal = await openPortal(site);
      const offered = ["HTTP", "KAFKA", "SQS"];
      assert.deepEqual((await portal.api.getPortal()).kinds.sort(), offered);
      for (const [kind, sample] of Object.entries(samples(await startReceiver(site.t)))) {
        const status = await statusOf(create(portal, { ...sample, tenant, types: [SHOWN.type] }));
        assert.equal(status, offered.includes(kind) ? "OK" : "PERMISSION_DENIED", kind);
      }
    });

    test("a portal cannot send the host's credentials elsewhere, and can give its own", async (site) => {
      const portal = await openPortal(site);
      const [first, second] = [await startReceiver(site.t), await startReceiver(site.t)].map(
        samples,
      );
      const endpoint = await create(site, { ...first.KAFKA, tenant, types: [SHOWN.type] });
      const { url, login } = second.KAFKA;
      await invalid(change(portal, endpoint, { url }), /login\.password/);
      assert.equal((await change(portal, endpoint, { url, login })).login.password, "");
      assert.deepEqual((await exported(site, endpoint)).login, login);
    });

    test("a portal that changes what a credential is used for must give it again", async (site) => {
      const portal = await openPortal(site);
      const { pem } = await createAuthority(site.t);
      const all = samples(await startReceiver(site.t));
      for (const [kind, credential, field, value] of [
        ["HTTP", "oauth2.client_secret", "oauth2.scopes", ["admin"]],
        ["HTTP", "oauth2.client_secret", "oauth2.audience", "admin"],
        ["KAFKA", "login.password", "tls.ca_certificates", pem],
        ["KAFKA", "login.password", "login.mechanism", "PLAIN"],
        ["RABBITMQ", "login.password", "rabbitmq.exchange", "other"],
        ["RABBITMQ", "login.password", "rabbitmq.routing_key", "other"],
      ]) {
        const sample = { ...all[kind], tenant, types: [SHOWN.type] };
        const [first, second] = [await create(site, sample), await create(site, sample)];
        const update = ({ api }, { id }, ...paths) =>
          api.updateEndpoint({
            endpoint: { ...altered(sample, field, value), id },
            update_mask: { paths },
          });
        await invalid(update(portal, first, field), new RegExp(credential));
        await update(portal, first, field, credential);
        await update(site, second, field);
      }
    });

    test("the CLI has a flag for each setting, and prints no credential", async (site) => {
      const all = samples(await startReceiver(site.t));
      const authority = await createAuthority(site.t);
      const identity = await authority.issue();
      const keyFile = join(site.t.directory(), "key.pem");
      const { pem } = newKeyPair();
      writeFileSync(keyFile, pem);

      const { token_url, client_secret } = all.HTTP.oauth2;
      const [{ secret_access_key }, { password }] = [all.SQS.aws, all.KAFKA.login];
      const oauth2 = `--oauth2-token-url ${token_url} --oauth2-client-id id`;
      const aws = `--aws-region eu-west-1 --aws-access-key-id AKIDEXAMPLE --aws-secret-access-key ${secret_access_key}`;
      const login = `--username postern --password ${password}`;
      const tls = { ...presenting(identity), ca_certificates: authority.pem };
      const asked = { method: "CLIENT_SECRET_POST", scopes: ["a", "b"], audience: "hooks" };
      for (const [wanted, flags] of [
        [
          { ...all.HTTP, oauth2: { ...all.HTTP.oauth2, ...asked }, cloudevents: "BINARY" },
          `${oauth2} --oauth2-client-secret ${client_secret} --oauth2-method client-secret-post --oauth2-scopes a,b --oauth2-audience hooks --cloudevents binary`,
        ],
        [
          { ...all.HTTP, oauth2: { private_key: pem, key_id: "k" } },
          `${oauth2} --oauth2-private-key @${keyFile} --oauth2-key-id k`,
        ],
        [all.SQS, aws],
        [all.SNS, `${aws} --aws-topic-arn ${TOPIC_ARN}`],
        [all.EVENTBRIDGE, `${aws} --aws-event-bus events --aws-source billing`],
        [all.S3, aws],
        [
          { ...all.KAFKA, tls },
          `${login} --sasl-mechanism scram-sha-512 --tls-client-certificate @${identity.certFile} --tls-client-key @${identity.keyFile} --tls-ca-certificates @${authority.bundle}`,
        ],
        [all.RABBITMQ, `${login} --exchange x --routing-key k`],
      ]) {
        const target = `--kind ${wanted.kind.toLowerCase()} --url ${wanted.url}`;
        const made = await shownIn(
          site,
          `endpoints create --all-tenants --types * ${target} ${flags}`,
        );
        assertHas(await exported(site, made), wanted);
        const printed = JSON.stringify(made) + (await cli(site, `endpoints get ${made.id}`)).stdout;
        for (const secret of [client_secret, secret_access_key, password, "PRIVATE KEY"]) {
          assert.ok(!printed.includes(secret), printed);
        }
      }
    });

    test("the CLI changes one setting and keeps the rest, and --reset drops a group", async (site) => {
      const { HTTP, KAFKA } = samples(await startReceiver(site.t));
      const [http, kafka] = [await create(site, HTTP), await create(site, KAFKA)];
      await cli(site, `endpoints update ${http.id} --oauth2-audience hooks`);
      assertHas((await exported(site, http)).oauth2, { ...HTTP.oauth2, audience: "hooks" });
      const moved = `endpoints update ${kafka.id} --url ${KAFKA.url}-2`;
      assert.match(await cliError(site, moved), /password/);
      await cli(site, `${moved} --password next`);
      assertHas((await exported(site, kafka)).login, { ...KAFKA.login, password: "next" });

      await cli(site, `endpoints update ${http.id} --reset oauth2`);
      await cli(site, `endpoints update ${kafka.id} --reset login`);
      assert.equal((await exported(site, http)).oauth2, null);
      assert.equal((await exported(site, kafka)).login, null);
    });
  },
);

// Every value in `wanted` must be in `actual`. A file's last line break may have been cut.
function assertHas(actual, wanted) {
  for (const [name, value] of Object.entries(wanted)) {
    if (typeof value === "object") assertHas(actual[name], value);
    else assert.equal(actual[name].trim(), value.trim(), name);
  }
}

lone(
  "by default a portal offers only HTTP, and a broker needs TLS unless it is internal",
  async (t) => {
    const settings = { allow_loopback: false, internal_cidrs: "127.0.0.1/32" };
    const site = await alone(t, { replicas, settings });
    assert.deepEqual((await site.api.getPortal()).kinds, ["HTTP"]);
    const { KAFKA, RABBITMQ } = samples(await startReceiver(t));
    for (const sample of [KAFKA, RABBITMQ]) {
      const plain = { ...sample, url: sample.url.replace("s://", "://") };
      await invalid(create(site, plain), /url: .*internal/);
      assert.equal((await create(site, { ...plain, internal: true })).url, plain.url);
    }
    const admin = site.postern.add("admin", { portal_kinds: "http,pull" });
    assert.match(await admin.refusal(), /portal_kinds/);
  },
);

// What can be told from the rendered manifests alone.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { BlockList } from "node:net";

import { ROLES, run, test } from "../harness/index.js";
import { CHART, EVERYTHING, fileOf, find, render, selects, settingsOf, source } from "./chart.js";

const podOf = (objects, role) => find(objects, "Deployment", role).spec.template;
const containerOf = (objects, role) => podOf(objects, role).spec.containers[0];

/** The Secrets that a pod refers to, in any way. */
function secretsOf({ spec }) {
  const variables = [...spec.containers, ...(spec.initContainers ?? [])].flatMap(
    (c) => c.env ?? [],
  );
  const names = [
    ...variables.map(({ valueFrom }) => valueFrom?.secretKeyRef?.name),
    ...(spec.volumes ?? []).map(({ secret }) => secret?.secretName),
  ];
  return [...new Set(names.filter(Boolean))].sort();
}

test("rendering again changes nothing, and makes no Secret", async () => {
  const objects = await render(...EVERYTHING);
  assert.deepEqual(await render(...EVERYTHING, "--is-upgrade"), objects);
  assert.ok(objects.every(({ kind }) => kind !== "Secret"));
});

test("senders get no database, key or identity, and only migrations get the owner's", async () => {
  const objects = await render(...EVERYTHING);
  const sender = podOf(objects, "sender");
  assert.deepEqual(secretsOf(sender), ["postern-sender", "postern-sender-tls"]);
  assert.equal(sender.spec.serviceAccountName, undefined);
  assert.equal(sender.spec.initContainers, undefined);
  assert.equal(sender.spec.automountServiceAccountToken, false);
  assert.deepEqual(
    sender.spec.volumes.map(({ name }) => name),
    ["receivers", "tls"],
  );

  const migration = find(objects, "Job", "migrate").spec.template;
  assert.deepEqual(secretsOf(migration), ["database-ca", "postern-owner"]);
  for (const role of ROLES) assert.ok(!secretsOf(podOf(objects, role)).includes("postern-owner"));
});

test("only admin and the sweeper get the audit signing key, and the sweeper no other", async () => {
  const objects = await render(...EVERYTHING);
  const keysOf = (role) =>
    containerOf(objects, role)
      .env.map(({ valueFrom }) => valueFrom?.secretKeyRef)
      .filter((from) => from?.name === "postern-keys")
      .map(({ key }) => key);
  const holders = ROLES.filter((role) => keysOf(role).includes("audit-signing-key"));
  assert.deepEqual(holders, ["admin", "sweeper"]);
  assert.deepEqual(keysOf("sweeper"), ["audit-signing-key"]);
});

test("only the dispatcher gets the collector's address and headers", async () => {
  const objects = await render(...EVERYTHING);
  const otlpOf = (role) => containerOf(objects, role).env.filter(({ name }) => /OTLP/.test(name));
  assert.deepEqual(
    ROLES.filter((role) => otlpOf(role).length > 0),
    ["dispatcher"],
  );
  const [, { valueFrom }] = otlpOf("dispatcher");
  assert.deepEqual(valueFrom.secretKeyRef, { name: "collector", key: "headers" });
});

test("the console's URL is the one given, else the Ingress's, else a port-forward's", async () => {
  const ingress = "ingress.enabled=true,ingress.host=hooks.example";
  const urls = {
    [`${ingress},console.url=https://edge.example:8443`]: "https://edge.example:8443",
    [`${ingress},ingress.tlsSecret=hooks`]: "https://hooks.example",
    [ingress]: "http://hooks.example",
    "ingress.host=hooks.example": "http://127.0.0.1:7450",
    "tls.enabled=true": "https://127.0.0.1:7450",
  };
  for (const [values, url] of Object.entries(urls)) {
    const { args } = containerOf(await render("--set", values), "admin");
    assert.ok(args.includes(`--console-url=${url}`), values);
  }
});

test("every setting can be set, and the chart sets none that does not exist", async () => {
  const objects = await render(...EVERYTHING, "--set", "settings=null");
  const schema = JSON.parse(readFileSync(`${CHART}/values.schema.json`, "utf8"));
  const offered = new Set(Object.keys(schema.properties.settings.properties));
  // The default names are those in the certificate.
  offered.add("dispatcher_name").add("relay_name");
  const known = new Set();
  for (const role of ROLES) {
    const settings = await settingsOf(`postern-${role}`);
    const { args, env } = containerOf(objects, role);
    const used = [
      ...args.map((flag) => flag.match(/^--([a-z0-9-]+)=/)[1].replaceAll("-", "_")),
      ...env.flatMap(({ name }) => name.match(/^POSTERN_(.*)/)?.[1].toLowerCase() ?? []),
    ];
    for (const name of used) assert.ok(settings.includes(name), `${role} has no ${name}`);
    for (const name of used) offered.add(name);
    for (const name of settings) known.add(name);
  }
  const differing = [...known, ...offered].filter((name) => known.has(name) !== offered.has(name));
  assert.deepEqual(differing, [], `add to or remove from values.schema.json: ${differing}`);
});

test("settings reach the services as they were typed", async (t) => {
  const typed = {
    sender_max_bytes: "1048576",
    retain_events: "off",
    chore_prune: "on",
    prune_time: "12:30",
    breaker_threshold: "0",
    relay_cadence: "off",
    database_timeout: "30s",
    retain_answers: "2d",
  };
  const lines = Object.entries(typed).map(([name, text]) => `  ${name}: ${text}\n`);
  const objects = await render("--values", fileOf(t, `settings:\n${lines.join("")}`));
  const { env } = containerOf(objects, "sweeper");
  for (const [setting, text] of Object.entries(typed)) {
    assert.equal(env.find(({ name }) => name === `POSTERN_${setting.toUpperCase()}`).value, text);
  }
  const [migration] = find(objects, "Job", "migrate").spec.template.spec.containers;
  assert.deepEqual(migration.env.at(-1), { name: "POSTERN_DATABASE_TIMEOUT", value: "30s" });
});

test("the migration's own annotations win, and reach no service", async () => {
  const objects = await render(...EVERYTHING);
  const note = ({ metadata }) => metadata.annotations["example.com/note"];
  assert.equal(note(find(objects, "Job", "migrate").spec.template), "migration");
  for (const role of ROLES) assert.equal(note(podOf(objects, role)), "pod");
});

test("the notes count the connections of old and new pods alike", async () => {
  const args = ["install", "postern", CHART, "--dry-run=client"];
  assert.match((await run("helm", args)).stdout, /can hold 96 database connections/);
});

test("an optional value may be null", async () => {
  const optional = [
    "pods.labels",
    "pods.annotations",
    "migrations.podAnnotations",
    "database.sidecarVolumes",
    "console.url",
    "console.portalOrigins",
    "ingress.trustedProxies",
    "networkPolicy.kinds",
    "networkPolicy.extraPorts",
    "tracing",
  ];
  assert.deepEqual(await render(...optional.map((name) => `--set=${name}=null`)), await render());
});

test("a mistake in the values is refused, and named", async () => {
  const mistakes = {
    "replica=3": /replica/,
    "sender.replica=3": /replica/,
    "sender.poolSize=3": /poolSize/,
    "relay.poolSize=0": /poolSize/,
    "relay.resources.limit.cpu=1": /limit/,
    "settings.max_attempt=3": /max_attempt/,
    "settings.master_key=secret": /master_key/,
    "settings.audit_signing_key=secret": /audit_signing_key/,
    "settings.otlp_headers=key=secret": /otlp_headers/,
    "tracing.url=collector:4318": /tracing.url/,
    "tracing.headers.secret=collector": /tracing.headers: needs tracing.url/,
    "networkPolicy.kinds={smtp}": /networkPolicy.kinds/,
    "networkPolicy.extraPorts={8443}": /extraPorts: needs networkPolicy.kinds/,
    "console.url=hooks.example": /console.url/,
    "console.portalOrigins={https://app.example/settings}": /portalOrigins/,
    "ingress.enabled=true,ingress.host=*.example": /console.url: is required/,
    "internalCidrs={10.0.0.1}": /internalCidrs/,
    "deniedCidrs={0.0.0.0/0}": /deniedCidrs/,
    "ingress.trustedProxies={0.0.0.0/0}": /trustedProxies/,
    "nat64Cidrs={64:ff9b::/80}": /nat64Cidrs/,
    "settings.relay_cadence=often": /relay_cadence/,
    "settings.relay_http_listen=127.0.0.1:8080": /relay_http_listen/,
    "settings.relay_http_listen=0.0.0.0:7451": /relay_http_listen/,
    "settings.relay_http_listen=0.0.0.0:70000": /relay_http_listen/,
    "sender.replicas=null": /replicas/,
    "shutdown.graceSeconds=null": /graceSeconds/,
    "networkPolicy.dns=null": /dns/,
    "database.url=null": /url/,
    "ingress.enabled=true": /ingress.host/,
    "monitoring.alerts.enabled=true": /runbookUrl/,
    "tls.mutual=true": /tls.mutual: needs tls.enabled/,
    "tls.senderSecret=postern-tls": /tls.senderSecret/,
    "secrets.sender=postern-keys": /secrets.sender/,
    "admin.autoscaling.enabled=true,admin.autoscaling.minReplicas=9": /admin.autoscaling/,
  };
  for (const [value, error] of Object.entries(mistakes)) {
    await assert.rejects(render("--set", value), error, value);
  }
  await assert.rejects(run("helm", ["template", "2nd", CHART]), /begin with a digit/);
});

test("every Service, budget and autoscaler finds its pods and ports", async () => {
  const objects = await render(...EVERYTHING);
  const selected = (selector) =>
    ROLES.filter((role) => selects(selector, podOf(objects, role).metadata.labels));

  for (const { metadata, spec } of objects.filter(({ kind }) => kind === "Service")) {
    const [, name] = metadata.name.split("-");
    assert.deepEqual(
      selected(spec.selector),
      { metrics: ROLES, consumer: ["dispatcher"] }[name] ?? [name],
    );
    for (const role of selected(spec.selector)) {
      const { ports, args, env } = containerOf(objects, role);
      const given = [...args, ...env.map(({ name, value }) => `${name}=${value}`.toLowerCase())];
      for (const { port, targetPort } of spec.ports) {
        assert.equal(ports.find(({ name }) => name === targetPort).containerPort, port);
        assert.ok(given.some((text) => text.endsWith(`listen=0.0.0.0:${port}`)));
      }
    }
  }
  for (const role of ROLES) {
    const { selector } = find(objects, "PodDisruptionBudget", role).spec;
    assert.deepEqual(selected(selector.matchLabels), [role]);
    const { scaleTargetRef } = find(objects, "HorizontalPodAutoscaler", role).spec;
    assert.equal(scaleTargetRef.name, `postern-${role}`);
    assert.equal(find(objects, "Deployment", role).spec.replicas, undefined);
  }
  const metrics = find(objects, "Service", "metrics");
  const monitor = find(objects, "ServiceMonitor", "metrics");
  assert.ok(selects(monitor.spec.selector.matchLabels, metrics.metadata.labels));
  assert.equal(find(objects, "Service", "dispatcher").spec.clusterIP, "None");
});

test("the relay's HTTP port can be moved or closed, and its Service follows", async () => {
  const cases = [
    ["settings=null", "0.0.0.0:7457", 7457],
    ["listenAddress=[::]", "[::]:7457", 7457],
    ["settings.relay_http_listen=0.0.0.0:8080", "0.0.0.0:8080", 8080],
    ["settings.relay_http_listen=", "", undefined],
  ];
  for (const [values, address, port] of cases) {
    const objects = await render("--set", values);
    const { env, ports } = containerOf(objects, "relay");
    const isHttp = ({ name }) => name === "http";
    assert.deepEqual(
      env.filter(({ name }) => name === "POSTERN_RELAY_HTTP_LISTEN").map(({ value }) => value),
      [address],
    );
    assert.equal(ports.find(isHttp)?.containerPort, port, values);
    assert.equal(find(objects, "Service", "relay").spec.ports.find(isHttp)?.port, port, values);
  }
});

/** A function that says whether the senders' policy admits an address, given these values. */
async function policyWith(values) {
  const objects = await render("--set", `networkPolicy.enabled=true,${values}`);
  const { egress } = find(objects, "NetworkPolicy", "sender").spec;
  const blocks = egress.flatMap(({ to }) => to).flatMap(({ ipBlock }) => ipBlock ?? []);
  const family = (text) => (text.includes(":") ? "ipv6" : "ipv4");
  const within = (address, cidr) => {
    const [first, length] = cidr.split("/");
    const list = new BlockList();
    list.addSubnet(first, Number(length), family(first));
    return family(address) === family(first) && list.check(address, family(address));
  };
  for (const { cidr, except = [] } of blocks) {
    for (const each of except) assert.ok(within(each.split("/")[0], cidr), `${each} in ${cidr}`);
  }
  return (address) =>
    blocks.some(
      ({ cidr, except = [] }) => within(address, cidr) && !except.some((c) => within(address, c)),
    );
}

test("the network policy shuts out every network that the address guard does", async () => {
  const admits = await policyWith("internalCidrs={10.20.0.0/16}");
  const table = readFileSync(source("libs/common/domain/guard/address.cc"), "utf8");
  const refused = [...table.matchAll(/\{"([\da-f.:]+)(?:\/\d+)?", (?!kPublic)/g)];
  assert.ok(refused.length > 20);
  for (const [, address] of refused) assert.ok(!admits(address), address);
  for (const address of ["11.0.0.1", "2600::1", "10.20.0.1"]) assert.ok(admits(address), address);
  assert.ok(!admits("10.21.0.1"));
});

test("the network policy shuts out deniedCidrs, except for internalCidrs", async () => {
  const admits = await policyWith(
    "deniedCidrs={34.118.224.0/20,2600:1f00::/56,fd00::/64},internalCidrs={34.118.224.7/32}",
  );
  for (const address of ["34.118.224.1", "2600:1f00::1", "fd00::1"]) {
    assert.ok(!admits(address), address);
  }
  for (const address of ["34.118.240.0", "2600:1f01::1", "34.118.224.7"]) {
    assert.ok(admits(address), address);
  }
});

test("the network policy judges a NAT64 address by the one that it embeds", async () => {
  // Each prefix with a public, an internal, a private and a denied address:
  // 11.0.0.1, 10.20.0.1, 192.168.0.1 and 11.0.2.33.
  const prefixes = {
    "64:ff9b::/96": ["::b00:1", "::a14:1", "::c0a8:1", "::b00:221"],
    "2600:64::/32": [":b00:1::", ":a14:1::", ":c0a8:1::", ":b00:221::"],
    "2600:64::/40": [":b:0:1::", ":a:1400:1::", ":c0:a800:1::", ":b:2:21::"],
    "2600:64::/64": ["::b:0:100:0", "::a:1400:100:0", "::c0:a800:100:0", "::b:2:2100:0"],
  };
  for (const [prefix, endings] of Object.entries(prefixes)) {
    const admits = await policyWith(
      `nat64Cidrs={${prefix}},internalCidrs={10.20.0.0/16},deniedCidrs={11.0.2.33/32}`,
    );
    const verdicts = endings.map((ending) => admits(prefix.split("::")[0] + ending));
    assert.deepEqual(verdicts, [true, true, false, false], prefix);
  }
});

test("the network policy admits every port, or those of the kinds that it is given", async () => {
  const portsWith = async (values) => {
    const objects = await render("--set", `networkPolicy.enabled=true,networkPolicy.${values}`);
    return find(objects, "NetworkPolicy", "sender").spec.egress.at(-1).ports;
  };
  const numbersWith = async (values) => (await portsWith(values)).map(({ port }) => port);
  assert.deepEqual(await portsWith("kinds=null"), [{ protocol: "TCP" }]);
  assert.deepEqual(
    await numbersWith("kinds={http,s3,rabbitmq,email},networkPolicy.extraPorts={443,8443}"),
    [80, 443, 5671, 5672, 25, 465, 587, 8443],
  );

  const proto = readFileSync(source("proto/postern/v1/endpoint.proto"), "utf8");
  const kinds = [...proto.match(/enum Kind \{[^}]*\}/)[0].matchAll(/(\w+) = [1-9]/g)]
    .map(([, name]) => name.toLowerCase().replace("_", "-"))
    .filter((kind) => kind !== "pull");
  assert.ok((await numbersWith(`kinds={${kinds}}`)).includes(9093));
});

test("no network policy stands between any other service and what it calls", async () => {
  const objects = await render(...EVERYTHING);
  const policies = objects.filter(({ kind }) => kind === "NetworkPolicy");
  const confined = ROLES.filter((role) =>
    policies.some(({ spec }) =>
      selects(spec.podSelector.matchLabels, podOf(objects, role).metadata.labels),
    ),
  );
  assert.deepEqual(confined, ["sender"]);
});

test("the network policy lets senders reach no port of the relay's pods", async () => {
  const objects = await render(...EVERYTHING);
  const { labels } = podOf(objects, "relay").metadata;
  const peers = find(objects, "NetworkPolicy", "sender").spec.egress.flatMap(({ to }) => to);
  for (const { podSelector } of peers) {
    assert.ok(!podSelector || !selects(podSelector.matchLabels, labels));
  }
});

test("the longest prefix gives valid and distinct names", async () => {
  const objects = await render(...EVERYTHING, "--set", `fullnameOverride=${"n".repeat(48)}`);
  const names = objects.map(({ kind, metadata }) => `${kind} ${metadata.name}`);
  assert.equal(new Set(names).size, names.length);
  for (const { metadata } of objects) assert.match(metadata.name, /^[a-z-]{1,63}$/);
});

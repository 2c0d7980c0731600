// Installs and upgrades the chart on a real control plane, whose pods are the real binaries.

import assert from "node:assert/strict";
import { Resolver } from "node:dns/promises";
import { readFileSync, writeFileSync } from "node:fs";
import http from "node:http";
import https from "node:https";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";

import { Webhook } from "standardwebhooks";

import {
  connect,
  createAuthority,
  createDatabase,
  createSource,
  POSTGRES,
  ROLES,
  startPostgres,
  startReceiver,
  suite,
  until,
} from "../harness/index.js";
import { handOver } from "../harness/process.js";
import { urlWith } from "../harness/sockets.js";
import { countLiveKeys } from "../harness/storage/index.js";
import { CHART, EVERYTHING, fileOf, source } from "./chart.js";
import { startControlPlane } from "./cluster/control-plane.js";
import { Release } from "./cluster/release.js";
import { gateway, pullOne, signAuditLog, useSandboxes } from "./uses.js";

// Receivers are on loopback here, and DNS has no cache to outwait.
const LOOPBACK = ["--set", "settings.allow_loopback=true,dispatcher.minReadySeconds=0"];

const PAUSED = ["sender", "sweeper"].map(
  (role) => `--set=${role}.replicas=0,${role}.autoscaling.enabled=false`,
);

/** Emits ten events a second until `work` ends, and returns their ids. */
async function emitDuring(db, work) {
  const ids = [];
  const ended = work.then(() => true);
  do ids.push(await db.value("SELECT postern.emit('tick', '{}')"));
  while (!(await Promise.race([ended, sleep(100)])));
  return ids;
}

async function subscribe(release, receiver, ...flags) {
  await release.bootstrap();
  const endpoint = ["--url", receiver.url, "--types", "*", "--all-tenants", ...flags];
  const { secret } = await release.cli("endpoints", "create", ...endpoint);
  return async (ids) => {
    const arrived = () => new Set(receiver.requests.map(({ json }) => json.event_id));
    await release.during(until(() => ids.every(Set.prototype.has, arrived()), "every event"));
    for (const { text, headers } of receiver.requests) new Webhook(secret).verify(text, headers);
  };
}

/** Replaces every pod, and waits for the old ones to exit. */
async function replacePods(release) {
  const old = release.kubelet.running;
  await release.upgrade("--set", "settings.max_attempts=20");
  await release.during(until(() => old.every((pod) => !pod.process.running)));
}

function get(pod, port, path, tls) {
  return new Promise((resolve, reject) => {
    (tls ? https : http).get({ host: pod.ip, port, path, ...tls }, resolve).on("error", reject);
  });
}

const scrape = (pod, tls) => get(pod, 9464, "/metrics", tls).then(text);

/** Uses what admin forwards to the relay and to the dispatcher, and its signing key. */
async function useAdmin(release, delivered, tls) {
  const call = release.gateway(tls);
  const { eventId } = await call("EventService/Emit", { type: "invoice.sent", payload: "{}" });
  await delivered([eventId]);
  const cli = release.cli.bind(release);
  await pullOne(cli, call);
  await signAuditLog(cli);
}

/** An address that a Service has in the cluster's DNS. */
async function addressOf(release, service) {
  const resolver = new Resolver();
  resolver.setServers([release.kubelet.dns]);
  return (await resolver.resolve4(release.host(service)))[0];
}

/** Emits over HTTP, at the relay's Service. */
async function emitAtRelay(release, delivered, tls) {
  const origin = `${tls ? "https" : "http"}://${await addressOf(release, "relay")}:7457`;
  const asRelay = tls && { ...tls, servername: release.host("relay") };
  const call = gateway(origin, release.env.POSTERN_API_KEY, asRelay);
  const { eventId } = await call("EventService/Emit", { type: "invoice.sent", payload: {} });
  await delivered([eventId]);
}

/** Claims over gRPC, at the Service for listeners. */
async function listenAtService(scope, release) {
  const ip = await addressOf(release, "consumer");
  const isConsumer = (name) => name === "postern.v1.ConsumerService";
  const listener = connect(scope, `${ip}:7452`, release.env.POSTERN_API_KEY, isConsumer);

  const pull = ["--kind", "pull", "--types", "job.*", "--all-tenants"];
  const { id } = await release.cli("endpoints", "create", ...pull);
  const { event_id } = await release.cli("emit", "job.queued", "{}");
  const { deliveries } = await listener.claim({ endpoint_id: id, wait: { seconds: 20 } });
  assert.equal(deliveries[0].event_id, event_id);
}

/** A database that takes only TLS, with the roles of deploy/examples/separate-roles.sql. */
async function startStrictDatabase(scope, authority) {
  const home = scope.directory();
  const { key, cert } = await authority.issue();
  const files = {
    ssl_key_file: key,
    ssl_cert_file: cert,
    hba_file: "host all postgres 127.0.0.1/32 md5\nhostssl all all 127.0.0.1/32 md5\n",
  };
  const settings = { ssl: "on" };
  for (const [name, content] of Object.entries(files)) {
    writeFileSync((settings[name] = join(home, name)), content, { mode: 0o600 });
    handOver(home, settings[name]);
  }
  const server = await startPostgres(scope, { settings });
  const db = await createDatabase(scope, server);
  await db.query(readFileSync(source("deploy/examples/separate-roles.sql"), "utf8"));
  const login = async (username) => {
    const password = new URL(db.url).password;
    await db.query(`ALTER ROLE ${username} PASSWORD '${password}'`);
    return urlWith(db.url, { username });
  };
  const [owner, service] = [await login("postern_owner"), await login("postern_service")];
  return { server, db, owner, service };
}

/** The Prometheus Operator's kinds, which accept any spec. */
function defineMonitoringKinds({ call }) {
  const group = "monitoring.coreos.com";
  const schema = {
    openAPIV3Schema: { type: "object", "x-kubernetes-preserve-unknown-fields": true },
  };
  const versions = [{ name: "v1", served: true, storage: true, schema }];
  return Promise.all(
    ["ServiceMonitor", "PrometheusRule"].map((kind) => {
      const plural = `${kind.toLowerCase()}s`;
      return call("POST", "/apis/apiextensions.k8s.io/v1/customresourcedefinitions", {
        metadata: { name: `${plural}.${group}` },
        spec: { group, scope: "Namespaced", names: { kind, plural }, versions },
      });
    }),
  );
}

suite("on a cluster", startControlPlane, (test) => {
  test("the defaults install, upgrade and roll back, and no event is lost", async (t, cluster) => {
    const db = await createDatabase(t);
    const release = await new Release(t, cluster, "defaults").prepare(db.url);
    await assert.rejects(release.kubectl(["run", "lax", "--image=none"]), /violates PodSecurity/);
    await assert.rejects(release.makeSecrets(), /already exists/);

    await release.install(...LOOPBACK);
    for (const role of ROLES) assert.equal(release.kubelet.ready(role).length, 2, role);
    const delivered = await subscribe(release, await startReceiver(t));
    await delivered([(await release.cli("emit", "invoice.paid", "{}")).event_id]);
    await useAdmin(release, delivered);
    await emitAtRelay(release, delivered);
    await listenAtService(t, release);
    await release.helm("test", "postern");
    assert.equal(await countLiveKeys({ db }), 1);

    // The endpoint's secret still signs afterwards, so the master key is the same.
    await delivered(await emitDuring(db, replacePods(release)));
    await delivered(await emitDuring(db, release.helm("rollback", "postern", "--wait")));
    const migrations = release.kubelet.pods.filter((pod) => pod.container.name === "migrate");
    assert.equal(migrations.length, 2);
  });

  test("a new dispatcher gets calls from clients that are already connected", async (t, cluster) => {
    const db = await createDatabase(t);
    const release = await new Release(t, cluster, "scaling").prepare(db.url);
    await release.install(...LOOPBACK, ...ROLES.map((role) => `--set=${role}.replicas=1`));
    const serves = async (pod) => {
      const metrics = await scrape(pod);
      return ["Lease", "FanOut"].every((rpc) => RegExp(`method="[^"]*${rpc}"`).test(metrics));
    };
    const allServe = async () => {
      const each = release.kubelet.ready("dispatcher").map(serves);
      return (await Promise.all(each)).every(Boolean);
    };
    await emitDuring(db, until(allServe));

    await release.upgrade("--set", "dispatcher.replicas=2");
    assert.equal(release.kubelet.ready("dispatcher").length, 2);
    await emitDuring(db, until(allServe, "both dispatchers to serve", 90_000));
  });

  test("the steps of a restore keep the values, and send only at the end", async (t, cluster) => {
    const db = await createDatabase(t);
    const release = await new Release(t, cluster, "restore").prepare(db.url);
    await release.install(...LOOPBACK, ...ROLES.map((role) => `--set=${role}.replicas=1`));
    const delivered = await subscribe(release, await startReceiver(t));

    const { stdout } = await release.helm("get", "values", "postern", "--output", "yaml");
    const saved = ["--values", fileOf(t, stdout)];
    await release.helm("uninstall", "postern");
    const services = "app.kubernetes.io/instance=postern,pod-template-hash";
    await release.kubectl(["wait", "pod", "--for=delete", "--timeout=5m", "--selector", services]);
    await release.during(until(() => release.kubelet.running.length === 0));

    await release.install(...saved, ...PAUSED);
    const running = release.kubelet.running.map(({ container }) => container.name);
    assert.deepEqual(running.sort(), ["admin", "dispatcher", "relay"]);
    const owed = await db.value("SELECT postern.emit('tick', '{}')");
    await release.helm("upgrade", "postern", CHART, "--wait", "--reset-values", ...saved);
    await delivered([owed]);
  });

  test("every option at once installs and upgrades, and no event is lost", async (t, cluster) => {
    await defineMonitoringKinds(cluster);
    const authority = await createAuthority(t);
    const ca = readFileSync(authority.bundle);
    const { server, db, owner, service } = await startStrictDatabase(t, authority);
    const release = await new Release(t, cluster, "everything", "cluster.example").prepare(service);
    const certify = async (secret, services) => {
      const names = services.map((name) => `DNS:${release.host(name)}`).join();
      const { key, cert } = await authority.issue(names);
      await release.secret(secret, { "tls.key": key, "tls.crt": cert, "ca.crt": ca });
      return { key, cert, ca };
    };
    await certify("postern-tls", ["relay", "dispatcher", "consumer", "admin", "metrics"]);
    const client = await certify("postern-sender-tls", ["metrics"]);
    await release.secret("postern-owner", { url: owner });
    await release.secret("collector", { headers: "x-api-key=secret" });
    await release.secret("database-ca", { "ca.crt": ca });
    const billing = await createSource(t, POSTGRES, { server });
    const uri = `${billing.entry.url}?sslrootcert=/etc/postern/source-ca/billing.crt`;
    await release.secret("billing.database", { uri });
    await release.secret("billing-ca", { "root.pem": ca });
    await db.query("CREATE PUBLICATION everything FOR ALL TABLES");
    await release.kubectl(["create", "serviceaccount", "database-user"]);
    await release.kubectl(["create", "configmap", "receivers-ca", `--from-literal=ca.crt=${ca}`]);
    const home = t.directory();
    for (const [name, content] of Object.entries(client)) {
      writeFileSync((release.env[`POSTERN_TLS_${name.toUpperCase()}`] = join(home, name)), content);
    }

    // In two steps, as docs/deploy.md has it after a restore.
    await release.install(...EVERYTHING, ...PAUSED);
    assert.deepEqual(release.kubelet.ready("sender"), []);
    await release.helm("upgrade", "postern", CHART, "--wait", "--reset-values", ...EVERYTHING);
    const receiver = await startReceiver(t, 200, { tls: await authority.issue() });
    const delivered = await subscribe(release, receiver, "--internal");
    await delivered([(await release.cli("emit", "invoice.paid", "{}")).event_id]);
    await delivered([await billing.emit()]);
    await useAdmin(release, delivered, client);
    await emitAtRelay(release, delivered, client);
    const link = await release.cli("portal", "link", "--tenant", "acme");
    assert.match(link.url, /^https:\/\/postern\.example\/portal#/);
    const asAdmin = { ...client, servername: release.host("admin") };
    const portal = (
      await get(release.kubelet.ready("admin")[0], 7450, "/portal", asAdmin)
    ).resume();
    assert.match(
      portal.headers["content-security-policy"],
      /frame-ancestors https:\/\/app\.example https:\/\/staging\.example:8443/,
    );
    await release.helm("test", "postern");
    await delivered(await emitDuring(db, replacePods(release)));
    // Only a dispatcher that has met a violation exports their count.
    await useSandboxes(release.gateway(client));

    const files = ["alerts", "dashboard"].map((name) =>
      readFileSync(source(`deploy/helm/postern/files/${name}.yaml`), "utf8"),
    );
    const missing = new Set(files.join().match(/\bpostern_\w+/g));
    const tls = { ...client, servername: release.host("metrics") };
    const allExported = async () => {
      await db.query("SELECT postern.emit('tick', '{}')");
      for (const pod of release.kubelet.running) {
        for (const name of (await scrape(pod, tls)).match(/^\w+/gm)) missing.delete(name);
      }
      return missing.size === 0;
    };
    t.onFailure(() => `not exported: ${[...missing].join(", ")}`);
    await until(allExported, "every metric that an alert or a panel names");
  });
});

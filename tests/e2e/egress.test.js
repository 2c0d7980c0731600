// Every address here is a loopback server that the test started. The guard's verdicts on other
// addresses are tested as a pure function, in tests/libs/guard.

import assert from "node:assert/strict";
import http from "node:http";
import net from "node:net";

import { createAuthority, startReceiver, test, until } from "../harness/index.js";
import { listen } from "../harness/sockets.js";
import { alone, invalid, pluck, verify } from "./support.js";

const ONCE = { policy: { max_attempts: 1 } };

// A CONNECT proxy that leads to one receiver and nowhere else.
async function startProxy(t, receiver) {
  const proxy = { targets: [] };
  const server = http.createServer().on("connect", ({ url }, near) => {
    proxy.targets.push(url);
    const far = net.connect(receiver.port, "127.0.0.1");
    near.write("HTTP/1.1 200 OK\r\n\r\n");
    near.on("error", () => far.destroy()).pipe(far);
    far.on("error", () => near.destroy()).pipe(near);
  });
  const { port } = await listen(t, server);
  proxy.url = `http://127.0.0.1:${port}`;
  proxy.stop = () => server.close();
  proxy.start = () => server.listen(port, "127.0.0.1");
  return proxy;
}

test("by default a loopback or plain-HTTP URL is refused, at registration and on update", async (t) => {
  const site = await alone(t);
  const hook = await site.hook();
  await site.postern.replicas.admin[0].restart({ allow_loopback: undefined });
  for (const origin of ["http://127.0.0.1", "https://127.0.0.1", "https://localhost"]) {
    const url = `${origin}:${hook.receiver.port}/`;
    await invalid(site.postern.endpoint({ url }), /url: .*loopback/);
    await invalid(site.postern.endpoint({ url }, { internal: true }), /url: .*internal_cidrs/);
    await invalid(hook.update({ url }), /url: .*loopback/);
  }
  assert.equal((await site.api.listEndpoints()).endpoints.length, 1);
});

test("the sender judges for itself, and its refusal is retried without harming health", async (t) => {
  const site = await alone(t, { replicas: { sender: 0 } });
  const sender = await site.postern.add("sender", { allow_loopback: false }).start();
  const hook = await site.hook(200, { policy: { breaker_threshold: 1, max_attempts: 10_000 } });
  await site.emit();
  const [{ attempts }] = await hook.attempted(1, 2);
  assert.match(attempts[0].error, /loopback/);
  assert.equal((await hook.health()).consecutive_failures, 0);
  assert.equal(hook.receiver.sockets.size, 0);

  await sender.stop();
  await sender.start({ allow_loopback: true });
  assert.equal((await hook.settled(1))[0].state, "DELIVERED");
});

test("only internal endpoints use internal_cidrs, even over a connection that is already open", async (t) => {
  const site = await alone(t, {
    settings: { allow_loopback: false, internal_cidrs: "127.0.0.1/32" },
  });
  const hook = await site.hook(200, { internal: true, tenant: "a" });
  await site.emit({ tenant: "a" });
  await hook.settled(1);
  await invalid(site.postern.endpoint(hook.receiver), /url: .*internal/);
  await invalid(hook.update({ internal: false }), /url: .*internal/);

  await site.postern.replicas.admin[0].restart({ allow_loopback: true });
  await hook.update({ internal: false, ...ONCE });
  await site.emit({ tenant: "a" });
  assert.deepEqual(pluck(await hook.settled(2), "state"), ["DELIVERED", "EXHAUSTED"]);
  assert.equal(hook.requests.length, 1);
});

test("denied_cidrs is refused at registration, and by the sender", async (t) => {
  const site = await alone(t, { replicas: { sender: 0 } });
  const denied = { denied_cidrs: "127.0.0.0/8" };
  await site.postern.add("sender", denied).start();
  const hook = await site.hook(200, ONCE);
  await site.emit();
  assert.match((await hook.settled(1))[0].attempts[0].error, /denied_cidrs/);
  assert.equal(hook.receiver.sockets.size, 0);

  await site.postern.replicas.admin[0].restart(denied);
  await invalid(site.postern.endpoint(hook.receiver), /url: .*denied_cidrs/);
  await invalid(hook.update({ url: hook.receiver.url }), /url: .*denied_cidrs/);
  await hook.update({ description: "Its other fields can still be changed." });
});

test("a URL as people paste it is stored as it is requested", async (t) => {
  const site = await alone(t);
  const receiver = await startReceiver(t);
  const pasted = `  HTTP://127.0.0.1:${receiver.port}/caf%C3%A9/é?a=1&b=%20#top\n`;
  const { url } = await site.postern.endpoint({ url: pasted });
  await site.emit();
  const [{ path }] = await receiver.received(1);
  assert.match(path, /^\/caf%C3%A9\/%C3%A9\?a=1&b=%20$/i);
  assert.equal(url, `http://127.0.0.1:${receiver.port}${path}`);
});

test("HTTPS trusts a private authority only through ca_bundle, and checks the name", async (t) => {
  const authority = await createAuthority(t);
  const site = await alone(t);
  const right = await site.hook(200, ONCE, { tls: await authority.issue() });
  const misnamed = await site.hook(200, ONCE, { tls: await authority.issue("DNS:other.invalid") });
  await site.emit();
  for (const hook of [right, misnamed]) {
    assert.match((await hook.settled(1))[0].attempts[0].error, /certificate/i);
  }

  const [sender] = site.postern.replicas.sender;
  await sender.stop();
  await sender.start({ ca_bundle: authority.bundle });
  await site.emit();
  assert.equal((await right.settled(2))[1].state, "DELIVERED");
  verify(right.secret, right.requests[0]);
  assert.match((await misnamed.settled(2))[1].attempts[0].error, /name/i);
  assert.deepEqual(misnamed.requests, []);
});

test("egress_proxy carries all but internal endpoints, and its outage charges nobody", async (t) => {
  const authority = await createAuthority(t);
  const tls = await authority.issue();
  const site = await alone(t, { replicas: { sender: 0 } });
  const outside = await site.hook(
    200,
    { policy: { max_attempts: 1, breaker_threshold: 1 } },
    { tls },
  );
  const inside = await site.hook(200, { internal: true }, { tls });
  const proxy = await startProxy(t, outside.receiver);
  proxy.stop();
  const settings = { egress_proxy: proxy.url, ca_bundle: authority.bundle };
  const sender = await site.postern
    .add("sender", settings, { no_proxy: "*", NO_PROXY: "*" })
    .start();

  await site.emit();
  await inside.settled(1);
  await until(() => sender.log.includes("egress_proxy: "));
  assert.deepEqual(outside.requests, []);
  proxy.start();
  const [{ state, attempt_count }] = await outside.settled(1);
  assert.deepEqual([state, attempt_count], ["DELIVERED", 1]);
  assert.deepEqual(proxy.targets, [`127.0.0.1:${outside.receiver.port}`]);
});

test("proxy variables in the sender's environment are ignored", async (t) => {
  const site = await alone(t, { replicas: { sender: 0 } });
  const decoy = await startReceiver(t);
  const { origin } = new URL(decoy.url);
  const env = {
    http_proxy: origin,
    https_proxy: origin,
    ALL_PROXY: origin,
    no_proxy: "",
    NO_PROXY: "",
  };
  await site.postern.add("sender", {}, env).start();
  const hook = await site.hook();
  await site.emit();
  await hook.settled(1);
  assert.deepEqual([hook.requests.length, decoy.requests.length], [1, 0]);
});

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";

import { binary, createDatabase, Process, run, startReceiver, test } from "../harness/index.js";
import { parseObjects, source } from "./chart.js";
import { gateway, pullOne, signAuditLog, useSandboxes } from "./uses.js";

test("the compose file's commands and variables deliver a webhook, from SQL and the gateway", async (t) => {
  const { stdout } = await run(source("deploy/make-secrets"), ["compose"]);
  const secrets = new Map([...stdout.matchAll(/^(\w+)=(.*)/gm)].map((match) => match.slice(1)));
  const text = readFileSync(source("deploy/compose.yaml"), "utf8").replace(
    /\$\{(\w+)[^}]*\}/g,
    (_, name) => secrets.get(name) ?? assert.fail(`make-secrets gives no ${name}`),
  );
  const [{ services }] = parseObjects(text);
  const db = await createDatabase(t);

  const addresses = {};
  const start = (name) => {
    const { command, environment } = services[name];
    const [program, ...args] = command.map((word) =>
      word.replace(/dns:\/\/\/(\w+):(\d+)/, (_, role, port) => {
        assert.ok(services[role].ports.includes(`127.0.0.1:${port}:${port}`), word);
        return addresses[role];
      }),
    );
    const env = {
      ...environment,
      POSTERN_DATABASE_URL: environment.POSTERN_DATABASE_URL && db.url,
      POSTERN_LISTEN: "127.0.0.1:0",
      POSTERN_HTTP_LISTEN: "127.0.0.1:0",
      POSTERN_RELAY_HTTP_LISTEN: environment.POSTERN_RELAY_HTTP_LISTEN && "127.0.0.1:0",
      POSTERN_ALLOW_LOOPBACK: "true",
    };
    const child = new Process(binary(program), args, { env });
    t.after(() => child.kill());
    t.onFailure(() => child.tail());
    return child;
  };
  assert.equal((await start("migrate").exited).code, 0);
  // Each is told the ports of those before it.
  for (const role of ["dispatcher", "relay", "admin", "sender", "sweeper"]) {
    const service = start(role);
    [, addresses[role]] = await service.logged(/listening on (\S+)\n/);
    await service.logged(/: ready\n/);
    if (role === "relay") [, addresses.relayHttp] = await service.logged(/gateway on (\S+)\n/);
    if (role === "admin") [, addresses.gateway] = await service.logged(/console on (\S+)\n/);
  }

  const env = { POSTERN_DATABASE_URL: db.url, POSTERN_ADMIN_ADDRESS: addresses.admin };
  const cli = async (...args) =>
    JSON.parse((await run(binary("postern"), [...args, "--json"], { env })).stdout);
  env.POSTERN_API_KEY = (await cli("keys", "bootstrap")).secret;
  const receiver = await startReceiver(t);
  await cli("endpoints", "create", "--url", receiver.url, "--types", "*", "--all-tenants");
  const id = await db.value("SELECT postern.emit('invoice.paid', '{}')");
  const [request] = await receiver.received(1);
  assert.equal(request.json.event_id, id);

  const call = gateway(addresses.gateway, env.POSTERN_API_KEY);
  const { eventId } = await call("EventService/Emit", { type: "invoice.sent", payload: "{}" });
  assert.equal((await receiver.received(2))[1].json.event_id, eventId);
  const [, port] = services.relay.environment.POSTERN_RELAY_HTTP_LISTEN.split(":");
  assert.ok(services.relay.ports.includes(`127.0.0.1:${port}:${port}`));
  const atRelay = gateway(addresses.relayHttp, env.POSTERN_API_KEY);
  const direct = await atRelay("EventService/Emit", { type: "invoice.sent", payload: {} });
  assert.equal((await receiver.received(3))[2].json.event_id, direct.eventId);
  await pullOne(cli, call);
  await signAuditLog(cli);
  await useSandboxes(call);

  assert.deepEqual(Object.keys(services.sender.environment), ["POSTERN_SENDER_TOKEN"]);
  const signers = Object.keys(services).filter(
    (name) => services[name].environment.POSTERN_AUDIT_SIGNING_KEY,
  );
  assert.deepEqual(signers, ["sweeper", "admin"]);
});

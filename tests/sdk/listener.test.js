import assert from "node:assert/strict";

import { Hook, pluck, range, sharing } from "../e2e/support.js";
import {
  duration,
  gate,
  HANG,
  millis,
  RESET,
  run,
  startReceiver,
  until,
} from "../harness/index.js";
import { startProxy } from "./proxy.js";
import { PYTHON, SDKS } from "./sdks.js";

const LEASE_MS = 300;

/** A listener extends its short leases often, while the server gives it ones that cannot run out. */
const stretched = ({ name, forward }) =>
  forward(["Claim", "Extend"].includes(name) && { lease_length: duration(600_000) });

/** Starts a listener whose handler does what `answer` says, on an endpoint of its own. */
async function listen(sdk, site, answer, { script = stretched, concurrency = 10 } = {}) {
  const endpoint = { kind: "PULL", types: ["*"], all_tenants: true, policy: { max_attempts: 2 } };
  const handler = await startReceiver(site.t, answer);
  const hook = new Hook(site, await site.api.createEndpoint({ endpoint }), handler);
  const proxy = await startProxy(site, script);
  const input = { endpoint_id: hook.id, handler_url: handler.url, concurrency, lease_ms: LEASE_MS };
  const listener = sdk.start(site.t, "listen", input, proxy.env);

  /** Waits until a lease has been extended thrice, by when the listener has seen what came before. */
  const extended = ({ lease }) => {
    const count = () => proxy.named("Extend").filter((it) => it.request.leases[0] === lease).length;
    const wanted = count() + 3;
    return until(() => count() >= wanted, "the lease to be extended");
  };
  return { hook, handler, proxy, listener, extended };
}

const summary = (deliveries) => deliveries.map((it) => [it.state, it.attempt_count]);

for (const sdk of SDKS) {
  sharing(`${sdk.name}'s listener`, {}, (test) => {
    test("acknowledges, fails or rejects each delivery as its handler does", async (site) => {
      const statusOf = ({ json }) => [200, 500, 410][JSON.parse(json.payload).n];
      const { hook, listener } = await listen(sdk, site, statusOf);
      const ids = await site.emitMany(3, { tenant: "acme" });

      const settled = await hook.settled(3);
      const [done, failed, rejected] = ids.map((id) => settled.find((it) => it.event_id === id));
      assert.deepEqual(summary([done, failed, rejected]), [
        ["DELIVERED", 1],
        ["EXHAUSTED", 2],
        ["EXHAUSTED", 1],
      ]);
      assert.equal(rejected.exhausted_reason, "REJECTED");
      const { attempts } = await site.api.getDelivery({ id: failed.id });
      for (const { error } of attempts) assert.match(error, /answered 500/);

      const { json } = hook.requests.find((it) => it.json.deliveryId === done.id);
      assert.deepEqual([json.eventId, json.tenant, json.payload], [ids[0], "acme", '{"n":0}']);
      assert.equal((await listener.stop()).code, 0);
    });

    test("holds no more deliveries than it has room for, and extends their leases", async (site) => {
      const gates = range(5).map(gate);
      const answer = ({ number }) => gates[number - 1];
      const { hook, handler, proxy, extended } = await listen(sdk, site, answer, {
        concurrency: 2,
      });
      await site.emitMany(5);
      await hook.written(5);

      const [first, second] = pluck(await hook.received(2), "json");
      await Promise.all([first, second].map(extended));
      assert.equal(hook.requests.length, 2);
      assert.equal(millis(proxy.named("Extend")[0].request.lease_length), LEASE_MS);

      // A slow delivery does not keep the other place from being used.
      for (const quick of gates.slice(1)) quick.open(200);
      await hook.settled(4);
      gates[0].open(200);
      assert.deepEqual(summary(await hook.settled(5)), Array(5).fill(["DELIVERED", 1]));
      assert.equal(handler.peak, 2);
    });

    test("stops by finishing what it has begun, and giving back what it has not", async (site) => {
      const [work, lateClaim] = [gate(), gate()];
      let claims = 0;
      const script = async (call) => {
        const answer = await stretched(call);
        const brings = call.name === "Claim" && answer.body.includes("dlv_");
        if (brings && ++claims === 2) await lateClaim;
        return answer;
      };
      const { hook, proxy, listener, extended } = await listen(sdk, site, () => work, { script });
      await site.emit();
      const [{ json: begun }] = await hook.received(1);
      await site.emit();
      await until(() => claims === 2);

      listener.signal("SIGTERM");
      await extended(begun);
      lateClaim.open();
      await until(() => proxy.named("Release").length > 0);
      await extended(begun);
      work.open(200);

      assert.equal((await listener.exited).code, 0);
      assert.equal(hook.requests.length, 1);
      assert.deepEqual(summary(await hook.deliveries()), [
        ["DELIVERED", 1],
        ["PENDING", 0],
      ]);
      const { deliveries } = await site.api.claim({ endpoint_id: hook.id, wait: duration(30_000) });
      assert.deepEqual(pluck(deliveries, "attempt"), [1]);
    });

    test("notices that it has lost a lease, and goes on", async (site) => {
      const answer = ({ number }) => (number === 1 ? HANG : 200);
      const { hook, handler, listener } = await listen(sdk, site, answer);
      await site.emit();
      const [{ json }] = await hook.received(1);

      await site.api.release({ leases: [json.lease] });
      await listener.logged(/lost the lease/);
      assert.deepEqual(summary(await hook.settled(1)), [["DELIVERED", 1]]);
      if (sdk.interrupts) await until(() => handler.open === 0, "the handler to give up");
    });

    test("outlasts a failure of each of its calls, but not a revoked key", async (site) => {
      const work = gate();
      let revoked = false;
      const script = (call) => {
        if (revoked) call.headers.authorization = "Bearer revoked";
        return call.number === 1 ? RESET : stretched(call);
      };
      const { hook, listener, extended } = await listen(sdk, site, () => work, { script });
      await site.emit();
      await extended((await hook.received(1))[0].json);
      work.open(200);
      assert.deepEqual(summary(await hook.settled(1)), [["DELIVERED", 1]]);

      revoked = true;
      const { code, stderr } = await listener.exited;
      assert.equal(code, 1);
      assert.match(stderr, /unauthenticated/i);
    });
  });
}

sharing("Python's async listener", {}, (test) => {
  test("acknowledges the work of a handler that is not async, and does not repeat it", async (site) => {
    const endpoint = { kind: "PULL", types: ["*"], all_tenants: true };
    const hook = new Hook(site, await site.api.createEndpoint({ endpoint }));
    await site.emit();
    const program = `
import asyncio, postern
async def main():
    task = asyncio.create_task(postern.AsyncClient().listen("${hook.id}", lambda _: task.cancel()))
    await asyncio.wait([task])
asyncio.run(main())`;
    await run(PYTHON, ["-c", program], { env: (await startProxy(site)).env });
    assert.deepEqual(summary(await hook.deliveries()), [["DELIVERED", 1]]);
  });
});

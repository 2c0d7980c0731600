// Work that makes the relay, the dispatcher and the sweeper run their statements. Each step is given
// a Site in an environment of its own.

import { duration, until } from "../../harness/index.js";
import { ageLeases, holdEndpointLock } from "../../harness/storage/index.js";
import { inbox, leasesOf } from "../pull-support.js";
import { inTurn } from "../support.js";

export const TRAFFIC = {
  async emitting(site) {
    const hook = await site.hook(200, { filters: [{ pointer: "/n", equals: "0" }] });
    const event = { idempotency_key: "once", payload: '{"n":0}', redact: ["/n"] };
    await site.emit(event);
    await site.emit(event);
    await site.emitMany(1, event);
    await site.emit({ payload: event.payload, deliver_at: new Date(Date.now() + 100) });
    await hook.settled(2);
  },

  async ordering(site) {
    const hook = await site.hook(inTurn(500), { ordered: true });
    await site.emitMany(3, { ordering_key: "k" });
    await hook.settled(3);
  },

  async inspectingAndTransforming(site) {
    const type = { name: "test.event", schema: "false", schema_mode: "WARN", search: ["/n"] };
    await site.api.setType({ type });
    const transformation = "function handler(webhook) { return webhook; }";
    const hook = await site.hook(inTurn(500), { transformation });
    await site.emit({ payload: '{"n":0}' });
    await hook.settled(1);
  },

  async probing(site) {
    const policy = { breaker_threshold: 1, breaker_cooldown: duration(100) };
    const hook = await site.hook(inTurn(500), { policy });
    await site.emit();
    await hook.settled(1);
  },

  async pulling(site) {
    await site.api.setType({ type: { name: "test.event", customer_visible: true } });
    const box = await inbox(site, { customer_types_only: true });
    const poll = box.take(1);
    await site.roundTrip();
    await site.emit();
    await site.api.extend(leasesOf(await poll));
    await ageLeases(site, "2 hours");
    await box.ack(await box.take(1));
    await site.api.acceptNonce({ scope: "s", nonce: "n" });
    await site.api.checkNonce({ scope: "s", nonce: "n" });
  },

  async deadLettering(site) {
    const hook = await site.hook();
    await site.emitMany(2, (n) => ({ type: n ? "fine" : "poison", ordering_key: "k" }));
    await hook.settled(1);
  },

  async steppingAside(site) {
    const hook = await site.hook();
    const session = await holdEndpointLock(site, hook);
    await site.emit();
    await site.postern.replicas.relay[0].logged(/lock timeout/);
    await session.query("COMMIT");
    await hook.settled(1);
  },

  async deleting(site) {
    const hook = await site.hook();
    await hook.pause();
    await site.emit();
    await hook.written(1);
    await site.api.deleteEndpoint({ id: hook.id });
    await hook.settled(1);
  },

  // This one comes last, since it leaves the dispatcher stopped.
  async losingTheDispatcher(site) {
    const [[relay], [dispatcher]] = [site.postern.replicas.relay, site.postern.replicas.dispatcher];
    await dispatcher.stop();
    const earlier = relay.log.length;
    await site.emit();
    await until(() => /Z (warning|error) .*dispatcher/.test(relay.log.slice(earlier)));
  },
};

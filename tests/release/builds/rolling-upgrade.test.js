import assert from "node:assert/strict";

import { ROLES, test } from "../../harness/index.js";
import { Traffic } from "../checks/traffic.js";
import { assertNames } from "../support/breaks.js";
import { Installation } from "../support/installation.js";
import { CURRENT_BIN, releasedBuild } from "../support/releases.js";

const { release, bin: RELEASED_BIN } = releasedBuild();

async function startReleased(t) {
  const postern = await Installation.create(t, RELEASED_BIN);
  await postern.start(RELEASED_BIN);
  const traffic = await Traffic.start(t, postern);
  await traffic.addEndpoint();
  return { postern, traffic };
}

/** Each service is replaced while work is under way, and each mixture must then finish it. */
async function roll(postern, traffic, bin) {
  for (const role of ROLES) {
    await traffic.emit();
    await postern.replace(bin, role);
    await traffic.emit();
    await traffic.settle();
  }
  await traffic.addEndpoint();
}

// Both rolls go in the same order, so every two services meet with either one being the newer.
test(`${release.name}: a rolling upgrade and a rollback lose nothing`, async (t) => {
  const { postern, traffic } = await startReleased(t);
  await traffic.emit();
  await postern.cli(CURRENT_BIN, ["migrate"]);
  await roll(postern, traffic, CURRENT_BIN);
  await postern.cli(RELEASED_BIN, ["migrate"]);
  await roll(postern, traffic, RELEASED_BIN);
  await traffic.emit();
  await traffic.settle();
  assert.deepEqual(traffic.check(), []);

  // Both builds have written to the audit log, and each must accept what the other signed.
  await postern.replace(CURRENT_BIN, "admin");
  await postern.cli(CURRENT_BIN, ["audit", "checkpoint"]);
  await postern.replace(RELEASED_BIN, "admin");
  const verdict = await postern.json(RELEASED_BIN, ["audit", "verify", "--scope", "tenant:acme"]);
  assert.equal(Number(verdict.signed_through), 3);
});

test(`${release.name}: its services and the new ones share one queue`, async (t) => {
  const { postern, traffic } = await startReleased(t);
  await postern.cli(CURRENT_BIN, ["migrate"]);
  await postern.start(CURRENT_BIN, ["dispatcher"]);
  const dispatcher_address = postern.replicas.at(-1).address;
  await postern.start(CURRENT_BIN, ["relay", "sender", "sweeper"], { dispatcher_address });
  for (let round = 0; round < 10; round++) await traffic.emit();
  await traffic.settle();
  assert.deepEqual(traffic.check(), []);
});

test(`${release.name}: a webhook that is lost, reordered or changed is named`, async (t) => {
  const { traffic } = await startReleased(t);
  await traffic.emit();
  await traffic.settle();
  const accepted = traffic.receiver.requests.filter(({ status }) => status === 200);
  const [first] = accepted;
  const changed = { ...first, json: first.json, text: `${first.text} ` };
  assertNames(traffic.check(accepted.slice(1)), /never came/);
  assertNames(traffic.check([...accepted].reverse()), /out of order/);
  assertNames(traffic.check([...accepted, changed]), /other bytes/, /badly signed/);
});

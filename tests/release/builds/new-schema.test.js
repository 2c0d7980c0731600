import assert from "node:assert/strict";

import { startReceiver, test } from "../../harness/index.js";
import { checkAnswers, startForReading } from "../checks/answers.js";
import { checkDeliveries, finishDeliveries } from "../checks/webhooks.js";
import { assertNames } from "../support/breaks.js";
import { upgrade } from "../support/dump.js";
import { CURRENT_BIN, releasedBuild } from "../support/releases.js";

const { release, bin: RELEASED_BIN } = releasedBuild();

test(`${release.name}: its services read the new schema as they read their own`, async (t) => {
  const postern = await upgrade(t, release, CURRENT_BIN);
  await startForReading(postern, RELEASED_BIN);
  assert.deepEqual(await checkAnswers(release, postern), []);
});

test(`${release.name}: its services deliver what was owed, on the new schema`, async (t) => {
  const receiver = await startReceiver(t);
  const postern = await upgrade(t, release, CURRENT_BIN, receiver);
  const delivered = await finishDeliveries(postern, RELEASED_BIN, receiver);
  assert.deepEqual(checkDeliveries(release, delivered), []);
});

test(`${release.name}: a schema that its services cannot read is named`, async (t) => {
  const postern = await upgrade(t, release, CURRENT_BIN);
  await postern.db.query("ALTER TABLE postern.holds RENAME reason TO note");
  await startForReading(postern, RELEASED_BIN);
  assertNames(await checkAnswers(release, postern), /ListHolds.* answered 200 and now answers/);
});

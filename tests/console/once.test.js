// A slip of the hand, a slow call or a lost answer never does a thing twice.

import assert from "node:assert/strict";

import { ONCE } from "../e2e/history-support.js";
import { range } from "../e2e/support.js";
import { startReceiver, until } from "../harness/index.js";
import { poison } from "../harness/storage/index.js";
import {
  browsing,
  button,
  delayCalls,
  dialog,
  field,
  go,
  lists,
  loseAnswer,
  recordCalls,
  rows,
  shows,
  takeSecret,
} from "./support.js";

// The second half of a double click, on whatever has come to lie under the pointer.
async function clickAgain(page, target) {
  const { x, y, width, height } = await target.boundingBox();
  await page.mouse.move(x + width / 2, y + height / 2);
  await page.mouse.down({ clickCount: 2 });
  await page.mouse.up({ clickCount: 2 });
}

const prepare = () => ({ settings: { event_max_attempts: 2 } });

browsing("doing it once", prepare, (test) => {
  test("a double click tests, rotates and sends again once", async (site) => {
    const hook = await site.hook();
    const page = await site.console(`/endpoints/${hook.id}`);
    const methods = ["SendTestEvent", "RotateEndpointSecret", "RetryDelivery"];
    const calls = methods.map((method) => recordCalls(page, method));

    await button(page, "Send a test").dblclick();
    const [delivery] = await hook.settled(1);
    await button(page, "Rotate secret").click();
    await button(dialog(page), "Rotate").dblclick();
    await button(page, "Done").waitFor();
    await clickAgain(page, button(page, "Done"));
    await page.keyboard.press("Escape");
    await page.keyboard.press("Escape");
    assert.match(await takeSecret(page), /^whsec_/);

    await go(page, `/deliveries/${delivery.id}`);
    await button(page, "Send again").dblclick();
    await hook.attempted(1, 2);
    assert.deepEqual(
      calls.map(({ length }) => length),
      [1, 1, 1],
    );
  });

  test("a double click requeues one dead letter, and Requeue all the rest", async (site) => {
    const hook = await site.hook();
    const cure = await poison(site);
    await site.emitMany(4, { type: "poison" });
    const page = await site.console("/dead-letters");
    await lists(page, 4);
    await cure();
    const calls = recordCalls(page, "RequeueDeadLetter");
    await button(page, "Requeue").first().click();
    await lists(page, 3);
    await clickAgain(page, button(page, "Requeue").first());

    await button(page, "Requeue all").click();
    assert.equal(calls.length, 1);
    await loseAnswer(page, "RequeueDeadLetter");
    await button(dialog(page), "Requeue all").click();
    await button(page, "Continue").click();
    await shows(dialog(page), "Requeue finished");
    await shows(dialog(page), "3 events went back to the outbox.");
    await hook.received(4);
  });

  test("a second try after a lost answer makes no second endpoint", async (site) => {
    const receiver = await startReceiver(site.t);
    const page = await site.console("/endpoints");
    await button(page, "Add endpoint").click();
    await field(dialog(page), "URL").fill(receiver.url);
    await field(dialog(page), "Tenant").fill("acme");
    await field(page, "Other types").fill("test.*");
    await loseAnswer(page, "CreateEndpoint");
    await button(page, "Add").click();
    await shows(dialog(page), "It may have worked all the same.");
    await button(page, "Add").click();
    assert.match(await takeSecret(page), /^whsec_/);
    assert.equal((await site.api.listEndpoints()).endpoints.length, 1);
  });

  test("a replay keeps to the chosen endpoint, and counts truly after a lost answer", async (site) => {
    const hooks = await Promise.all(range(2).map(() => site.hook(500, { policy: ONCE })));
    await site.emitMany(3);
    for (const hook of hooks) await hook.settled(3);
    const [chosen, other] = hooks;
    chosen.receiver.answer = 200;

    const page = await site.console("/deliveries");
    await field(page, "Endpoint").selectOption(chosen.id);
    await lists(page, 3);
    await loseAnswer(page, "ReplayDeliveries", ({ dryRun }) => !dryRun);
    await button(page, "Replay failures").click();
    await shows(dialog(page), "3 deliveries to replay.");
    await button(page, "Replay").click();
    await shows(dialog(page), "Replay stopped");
    await chosen.received(6);
    await button(page, "Continue").click();
    await shows(dialog(page), "3 deliveries queued again.");
    await button(page, "Close").click();
    await lists(page, 3, "Delivered");
    assert.deepEqual([chosen.requests.length, other.requests.length], [6, 3]);
  });

  test("a pause whose answer was lost does not swallow a later one", async (site) => {
    const { id } = await site.hook();
    const page = await site.console(`/endpoints/${id}`);
    await loseAnswer(page, "PauseEndpoint");
    for (const name of ["Pause", "Resume", "Pause"]) await button(page, name).click();
    await until(async () => (await site.api.getEndpoint({ id })).status === "PAUSED");
  });

  test("a slow delete cannot be made to look cancelled", async (site) => {
    const { id } = await site.hook();
    const page = await site.console("/endpoints");
    await rows(page).click();
    const letThrough = await delayCalls(page, "DeleteEndpoint");
    await button(page, "Delete").click();
    await button(dialog(page), "Delete").click();
    await shows(dialog(page), "It is too late to cancel.");
    assert.ok(await button(page, "Cancel").isDisabled());
    for (const key of ["Escape", "Escape", "Escape"]) await page.keyboard.press(key);
    await shows(dialog(page), "It is too late to cancel.");

    letThrough();
    await shows(page, "No endpoints yet");
    await assert.rejects(site.api.getEndpoint({ id }), { status: "NOT_FOUND" });
  });
});

import assert from "node:assert/strict";

import { deadLetters, idAt } from "../e2e/sources-support.js";
import { ago, HOUR } from "../e2e/support.js";
import {
  adoptTable,
  createSource,
  fitValve,
  NUMBERED_TABLE,
  POSTGRES,
  SourcesFile,
} from "../harness/index.js";
import { emitWithId } from "../harness/storage/index.js";
import { browsing, button, link, lists, overflow, PHONE, rows, shows } from "./support.js";

function prepare(scope) {
  const file = new SourcesFile(scope);
  return { settings: { sources: file.path }, file };
}

function list({ t }, file, source) {
  file.list(source);
  t.after(() => file.remove(source));
}

browsing("sources in the console", prepare, (test) => {
  test("the overview shows a stuck source's backlog and age, and its recovery", async (site, {
    file,
  }) => {
    const entry = { environment: site.environment };
    const source = await createSource(site.t, POSTGRES, { entry });
    for (const age of [2.5 * HOUR, 0]) await emitWithId(source, idAt(ago(age)));
    const valve = await fitValve(source);
    await valve.shut();
    list(site, file, source);

    const page = await site.console("/", PHONE);
    const card = page.getByRole("region", { name: "Sources" });
    const row = card.getByRole("row").filter({ hasText: source.name });
    const cell = (label) => row.locator(`[data-label="${label}"]`);
    await shows(cell("State"), "Failing");
    await shows(cell("Backlog"), /^2$/);
    await shows(cell("Oldest"), "2 h");
    await shows(cell("Last drained"), "Never");
    await shows(page.getByRole("alert"), "the valve is shut");
    assert.equal(await overflow(page), 0);

    await link(page, "Sources").click();
    await shows(rows(page).filter({ hasText: source.name }), "the valve is shut");
    await link(page, "Overview").click();

    await valve.open();
    await shows(cell("State"), "Working");
    await shows(cell("Backlog"), /^0$/);
    assert.equal(await cell("Oldest").textContent(), "");
  });

  test("an event names its source, and an invalid row cannot be requeued", async (site, {
    file,
  }) => {
    const hook = await site.hook(200, { types: ["invoice.*"] });
    const columns = { ...NUMBERED_TABLE.entry.columns, event_id: "event_id" };
    const source = await adoptTable(site.t, POSTGRES, {
      layout: { ...NUMBERED_TABLE.layout, event_id: "text" },
      entry: { environment: site.environment, columns },
    });
    await source.insert([
      { type: "invoice.paid", payload: "{cut short", event_id: null },
      { type: "invoice.sent", payload: "{}", event_id: "not an id" },
    ]);
    list(site, file, source);
    await deadLetters(site, 2);

    const page = await site.console("/dead-letters");
    await lists(page, 2, `source ${source.name}:`);
    assert.equal(await button(page, "Requeue").count(), 1);
    await button(rows(page).filter({ hasText: "invoice.sent" }), "Requeue").click();
    await hook.received(1);
    await lists(page, 1);

    await link(page, "postern.source.invalid_row").click();
    await shows(page.getByRole("region", { name: "Details" }), source.name);
    await shows(page, "{cut short");
    assert.equal(await button(page, "Requeue").count(), 0);
  });
});

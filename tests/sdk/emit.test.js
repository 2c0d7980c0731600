import assert from "node:assert/strict";

import { sharing } from "../e2e/support.js";
import { prepare, test } from "../harness/index.js";
import { countEvents } from "../harness/storage/index.js";
import { assertArrived, BARE, emitting, EVENTS } from "./events.js";
import { results, SDKS } from "./sdks.js";

sharing("emitting in a transaction", {}, (test) => {
  for (const sdk of SDKS) {
    for (const library of sdk.libraries) {
      test(`${sdk.name}, ${library}: a commit arrives whole, and a rollback does not`, async (site) => {
        const { environment, db } = site;
        const hook = await site.hook();
        const [rolledBack, refused, mistyped, committed] = await sdk.ask("transact", {
          library,
          url: db.url,
          transactions: [
            emitting([BARE], { environment, commit: false }),
            emitting([BARE, { ...BARE, type: "no spaces" }], { environment }),
            emitting([BARE, { ...BARE, tenant: 1.5 }], { environment }),
            emitting(EVENTS, { environment }),
          ],
        });

        assert.match(results([rolledBack])[0][0], /^evt_/);
        assert.match(refused.error.message, /type: must be/);
        assert.match(mistyped.error.message, /tenant: must be/);
        await assertArrived(site, hook, results([committed])[0]);
      });
    }

    // Go's compiler does this.
    if (sdk.name !== "Go") {
      test(`${sdk.name}: a misspelt field, or a string for a list, is refused`, async (site) => {
        const slips = [{ tennant: "acme" }, { channels: "web" }, { redact: "/code" }];
        const outcomes = await sdk.ask("transact", {
          library: sdk.libraries[0],
          url: site.db.url,
          transactions: slips.map((slip) => emitting([{ ...BARE, ...slip }], site)),
        });
        const named = outcomes.map(({ error }) => error?.message.split(":")[0]);
        assert.deepEqual(named, slips.flatMap(Object.keys));
      });
    }

    for (const library of sdk.pools) {
      test(`${sdk.name}, ${library}: what has no one transaction is refused`, async (site) => {
        const transactions = [emitting([BARE], site)];
        const [{ error }] = await sdk.ask("transact", { library, url: site.db.url, transactions });
        assert.match(error.message, /would not keep to your transaction/);
        assert.equal(await countEvents(site), 0);
      });
    }
  }
});

test("every SDK emits into a schema of another name, with only the host's grant", async (t) => {
  // It is a reserved word, so it works only in quotes.
  const schema = "order";
  const postern = await prepare(t, { settings: { schema } });
  await postern.cli(["migrate"]);
  const { name, url } = await postern.db.createRole();
  await postern.db.query(`GRANT EXECUTE ON ALL FUNCTIONS IN SCHEMA "${schema}" TO ${name}`);

  for (const sdk of SDKS) {
    const input = { library: sdk.libraries[0], url, transactions: [emitting([BARE])] };
    results(await sdk.ask("transact", { ...input, schema }));
    const [{ error }] = await sdk.ask("transact", { ...input, schema: 'a".b' });
    assert.match(error.message, /schema: must be/);
  }
  assert.equal(await countEvents(postern), SDKS.length);
});

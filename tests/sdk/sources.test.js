import assert from "node:assert/strict";

import { sharingSources } from "../e2e/sources-support.js";
import { MYSQL } from "../harness/index.js";
import { assertArrived, BARE, emitting, EVENTS } from "./events.js";
import { results, SDKS } from "./sdks.js";

sharingSources("emitting in a source", {}, (test) => {
  for (const sdk of SDKS.filter(({ mysql }) => mysql)) {
    test(`${sdk.name}: a commit arrives whole, and a rollback does not`, async (site, team) => {
      const source = team.list(await team.install({ environment: undefined }));
      const hook = await site.hook();
      const { environment } = site;
      const outcomes = await sdk.ask("transact", {
        library: team.dialect === MYSQL ? sdk.mysql : sdk.libraries[0],
        url: source.db.url,
        transactions: [
          emitting([BARE], { environment, commit: false }),
          emitting(EVENTS, { environment }),
        ],
      });

      const [[rolledBack], ids] = results(outcomes);
      assert.match(rolledBack, /^evt_/);
      await assertArrived(site, hook, ids);
    });
  }
});

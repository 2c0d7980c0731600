import assert from "node:assert/strict";

import { test } from "../../harness/index.js";
import { checkMigrations } from "../checks/migrations.js";
import { assertNames } from "../support/breaks.js";
import { releases, ROOT } from "../support/releases.js";
import { migrationsIn } from "../support/sql-files.js";

for (const release of releases()) {
  test(`${release.name}: its migrations are as it released them`, async () => {
    assert.deepEqual(checkMigrations(release, migrationsIn(ROOT)), []);
  });

  test(`${release.name}: an edited, missing or inserted migration is named`, async () => {
    const [first, , ...rest] = migrationsIn(ROOT);
    const edited = { ...first, sql: `${first.sql}\n` };
    const inserted = { name: "0003_extra.sql", sql: "SELECT" };
    assertNames(
      checkMigrations(release, [edited, inserted, ...rest]),
      /0001_events.sql was edited/,
      /0002_emit.sql is missing/,
      /0003_extra.sql is new/,
    );
  });
}

// A small tree that keeps every rule, and a way to check a doctored copy of it.

import { execFileSync, spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

const SCRIPT = fileURLToPath(new URL("../../scripts/check-layers", import.meta.url));

export const PLATFORM = "libs/common/platform";
export const DOMAIN = "libs/common/domain";
export const STORE = "libs/common/store";

/** @type {(path: string) => string} */
export const include = (path) => `#include "${path}"`;

/** @type {(name: string, body: string) => string} */
export const inNamespace = (name, body) => `namespace ${name} {\n${body}\n}`;

const SOUND = {
  [`${PLATFORM}/text.h`]: inNamespace("postern", "int Width();"),
  [`${PLATFORM}/db/db.h`]: include(`${PLATFORM}/text.h`),
  [`${DOMAIN}/wire/wire.h`]: include(`${DOMAIN}/guard/guard.h`),
  [`${DOMAIN}/guard/guard.h`]: include(`${DOMAIN}/policy/policy.h`),
  [`${DOMAIN}/kinds/pull/pull.cc`]: inNamespace("postern::kinds::pull", "int n = Endpoint::PULL;"),
  [`${STORE}/owners.txt`]: "queue: queue lanes\nevent_log: events",
  [`${STORE}/migrations/0001_all.sql`]: `CREATE TABLE queue (); CREATE TABLE lanes ();
    CREATE TABLE events (); UPDATE lanes SET paused = true WHERE kind = 2;`,
  [`${STORE}/queue/queue.cc`]: include(`${STORE}/queue/sql.h`),
  [`${STORE}/queue/put.inc.sql`]: "INSERT INTO queue SELECT id FROM {{source}} WHERE kind <> 2",
  [`${STORE}/event_log/insert.sql`]:
    "WITH new AS (INSERT INTO events VALUES (1)) {{queue/put: new}}",
  "services/admin/routes.cc": include("services/admin/web/pages.h"),
  "services/admin/web/pages.h": include("services/admin/call.h"),
  "services/admin/call.h": inNamespace("postern::admin", "struct Call {};"),
  "services/admin/main.cc": `${include(`${STORE}/queue/queue.h`)}\nint main() {}`,
  "services/sender/job.h": inNamespace("postern::sender", "struct Call {};"),
  "cli/commands/run.cc": include("cli/dev/stack.h"),
  "console/src/kinds/pull.ts": "Endpoint_Kind.PULL",
  "examples/schema.sql": "CREATE TABLE invoices ();",
};

/**
 * Checks the sound tree with these files added or replaced.
 * @param {Record<string, string>} files
 * @returns {{ status: number | null, faults: string[] }} Each fault is "FILE:LINE: RULE".
 */
export function check(files) {
  const root = mkdtempSync(join(tmpdir(), "postern-layers-"));
  try {
    for (const [path, text] of Object.entries({ ...SOUND, ...files })) {
      mkdirSync(dirname(join(root, path)), { recursive: true });
      writeFileSync(join(root, path), `${text}\n`);
    }
    execFileSync("git", ["init", "--quiet", root]);
    const { status, stderr } = spawnSync(SCRIPT, [root], { encoding: "utf8", timeout: 60_000 });
    const lines = stderr.split("\n").filter(Boolean);
    return { status, faults: lines.map((line) => line.split(": ", 2).join(": ")) };
  } finally {
    rmSync(root, { recursive: true });
  }
}

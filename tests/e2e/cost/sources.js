// Work that makes the relay run its statements for sources.

import { createSource, fitValve, POSTGRES, until } from "../../harness/index.js";
import { emitWithId } from "../../harness/storage/index.js";
import { deadLetters, statusOfSource } from "../sources-support.js";
import { statusOf } from "../support.js";

export async function drainSource(site, file, log) {
  const entry = { environment: site.environment };
  // The source is in the same cluster, so that what the relay runs there is recorded too.
  const source = await createSource(site.t, POSTGRES, { server: log.db, entry });
  source.entry.url += new URL(log.watchedUrl).search;
  const valve = await fitValve(source);
  const hook = await site.hook();
  await valve.shut();
  for (const type of ["a", "a", "b"]) await source.emit({ type, idempotency_key: "k" });
  await source.emit({ environment: "other" });
  await emitWithId(source, await site.emit());
  file.list(source);
  await valve.met();
  await valve.open();
  await source.emptied();
  for (const { event_id } of await deadLetters(site, 3)) {
    await statusOf(site.api.requeueDeadLetter({ event_id }));
  }
  await hook.settled(4);
  await statusOfSource(site, source, ({ error }) => !error);

  file.remove(source);
  const sessions = () => source.db.count("pg_stat_activity WHERE usename = $1", [source.role.name]);
  await until(async () => (await sessions()) === 0, "the relay to leave the source");
}

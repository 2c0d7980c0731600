import { writeFileSync } from "node:fs";
import { join } from "node:path";

import { handOver, Process } from "./process.js";
import { freePort } from "./ports.js";
import { urlWith } from "./sockets.js";

/**
 * Starts PgBouncer in transaction mode. Its pool is small and rotates, so a client's next
 * transaction is all but sure to run in another session.
 *
 * @param {import("./scope.js").Scope} scope
 * @param {string} url A database's.
 * @returns {Promise<string>} The URL of the same database through PgBouncer.
 */
export async function startPgBouncer(scope, url) {
  const { hostname, port, username, password } = new URL(url);
  const cwd = scope.directory();
  const listenPort = await freePort();
  const files = {
    "users.txt": `"${username}" "${decodeURIComponent(password)}"\n`,
    "pgbouncer.ini": `[databases]
* = host=${hostname} port=${port || 5432}
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = ${listenPort}
unix_socket_dir =
auth_type = md5
auth_file = users.txt
pool_mode = transaction
default_pool_size = 6
server_round_robin = 1
max_client_conn = 200
`,
  };
  for (const [name, text] of Object.entries(files)) writeFileSync(join(cwd, name), text);
  handOver(cwd, ...Object.keys(files).map((name) => join(cwd, name)));

  const bouncer = new Process("/usr/sbin/pgbouncer", ["pgbouncer.ini"], {
    cwd,
    unprivileged: true,
  });
  scope.after(() => bouncer.kill());
  scope.onFailure(() => bouncer.tail());
  await bouncer.logged(/process up/);
  return urlWith(url, { hostname: "127.0.0.1", port: String(listenPort) });
}

import { readFileSync, statSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

import { Process } from "../tests/harness/index.js";
import { freePort } from "../tests/harness/ports.js";

/** The length of a delivery's id. The baseline pads its ids to match. */
export const ID_LENGTH = 52;

const TIME_LENGTH = "1700000000.000".length;
const LINE_LENGTH = TIME_LENGTH + 1 + ID_LENGTH + 1;
const FLUSH_MS = 100;

/**
 * How long the `slow` URL takes to answer. Without a module, nginx can only delay a request for
 * lacking a password, so that location asks for one and then turns the refusal into a 200.
 */
const SLOW_MS = 200;

/** Longer than a lease, so a delivery that was merely stranded is not called lost. */
const PATIENCE_MS = 75_000;

/** nginx, which answers 200 and logs each request's time and id in a line of fixed length. */
export class Receiver {
  #log;

  /**
   * @param {string} log
   * @param {number} pid
   * @param {{http: string, https: string, slow: string}} urls
   */
  constructor(log, pid, urls) {
    this.#log = log;
    this.pid = pid;
    this.urls = urls;
  }

  /** Forgets every request so far. */
  async clear() {
    await this.flushed();
    truncateSync(this.#log);
  }

  /** Waits until the log holds every request so far. */
  flushed() {
    return sleep(3 * FLUSH_MS);
  }

  /** @returns {number} Requests so far, for the price of one system call. */
  count() {
    return Math.floor(statSync(this.#log).size / LINE_LENGTH);
  }

  /**
   * Waits for `count` requests. Throws if they stop short.
   *
   * @param {number} count
   */
  async reached(count) {
    let [seen, grewAt] = [this.count(), Date.now()];
    while (seen < count) {
      if (Date.now() - grewAt > PATIENCE_MS) {
        throw new Error(`lost deliveries: requests stopped at ${seen} of ${count}`);
      }
      await sleep(FLUSH_MS);
      const now = this.count();
      if (now > seen) [seen, grewAt] = [now, Date.now()];
    }
  }

  /** @returns {Map<string, number>} When each id first came, in order, in ms since the epoch. */
  arrivals() {
    const log = readFileSync(this.#log);
    const arrivals = new Map();
    for (let at = 0; at + LINE_LENGTH <= log.length; at += LINE_LENGTH) {
      const end = at + LINE_LENGTH - 1;
      if (log[end] !== 0x0a) throw new Error(`an id is not ${ID_LENGTH} characters long`);
      const id = log.toString("latin1", end - ID_LENGTH, end);
      if (arrivals.has(id)) continue;
      arrivals.set(id, Math.round(Number(log.toString("latin1", at, at + TIME_LENGTH)) * 1000));
    }
    return arrivals;
  }

  /**
   * Waits for exactly `count` different ids. A duplicate does not stand in for a missing one.
   *
   * @param {number} count
   */
  async all(count) {
    for (;;) {
      const requests = this.count();
      const arrivals = this.arrivals();
      if (arrivals.size === count) return arrivals;
      if (arrivals.size > count) throw new Error(`${arrivals.size} ids arrived, not ${count}`);
      await this.reached(requests + count - arrivals.size);
    }
  }
}

/**
 * @param {import("../tests/harness/scope.js").Scope} scope
 * @param {{key: Buffer, cert: Buffer}} tls
 * @returns {Promise<Receiver>}
 */
export async function startNginx(scope, { key, cert }) {
  const home = scope.directory();
  const [http, https] = [await freePort(), await freePort()];
  const temporary = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"];
  writeFileSync(join(home, "tls.pem"), Buffer.concat([cert, key]));
  writeFileSync(
    join(home, "nginx.conf"),
    `daemon off;
     master_process off;
     pid nginx.pid;
     error_log stderr notice;
     events { worker_connections 16384; }
     http {
       ${temporary.map((kind) => `${kind}_temp_path ${kind};`).join(" ")}
       log_format arrival '$msec $http_webhook_id';
       access_log access.log arrival buffer=256k flush=${FLUSH_MS}ms;
       keepalive_requests 1000000000;
       client_max_body_size 2m;
       server {
         listen 127.0.0.1:${http} backlog=4096;
         listen 127.0.0.1:${https} backlog=4096 ssl;
         ssl_protocols TLSv1.2 TLSv1.3;
         ssl_certificate tls.pem;
         ssl_certificate_key tls.pem;
         location / { return 200; }
         location = /slow {
           auth_basic slow;
           auth_basic_user_file /dev/null;
           auth_delay ${SLOW_MS}ms;
           error_page 401 = @answer;
         }
         location @answer { return 200; }
       }
     }`,
  );
  const nginx = new Process("/usr/sbin/nginx", ["-p", home, "-c", "nginx.conf", "-e", "stderr"]);
  scope.after(() => nginx.kill());
  scope.onFailure(() => nginx.tail());
  await nginx.logged(/using the "\w+" event method/);
  return new Receiver(join(home, "access.log"), nginx.pid, {
    http: `http://127.0.0.1:${http}/hook`,
    https: `https://127.0.0.1:${https}/hook`,
    slow: `https://127.0.0.1:${https}/slow`,
  });
}

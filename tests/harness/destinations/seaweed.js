import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";

import { freePort } from "../ports.js";
import { until } from "../until.js";
import { AwsClient } from "./aws.js";
import { newName, Server } from "./server.js";

/** The bucket that the store starts with. Each bucket takes volumes of its own, so tests share it. */
export const BUCKET = "events";

/**
 * Starts SeaweedFS as an S3 store.
 *
 * @param {import("../scope.js").Scope} scope
 * @returns {Promise<AwsClient>} With the only key that works.
 */
export async function startSeaweed(scope) {
  const home = scope.directory();
  const key = { access_key_id: newName(), secret_access_key: newName() };
  const credentials = [{ accessKey: key.access_key_id, secretKey: key.secret_access_key }];
  const identities = [
    { name: "postern", credentials, actions: ["Admin", "Read", "Write", "List"] },
  ];
  writeFileSync(join(home, "s3.json"), JSON.stringify({ identities }));

  /** @type {Record<string, string | number | boolean>} */
  const flags = {
    dir: home,
    ip: "127.0.0.1",
    "ip.bind": "127.0.0.1",
    "master.telemetry": false,
    "master.volumeSizeLimitMB": 256,
    "volume.max": 32,
    "volume.minFreeSpace": 0,
    "filer.localSocket": join(home, "filer.sock"),
    s3: true,
    "s3.config": join(home, "s3.json"),
    "s3.localSocket": join(home, "s3.sock"),
    "s3.port.iceberg": 0,
  };
  for (const part of ["master", "volume", "filer", "s3"]) {
    flags[`${part}.port`] = await freePort();
    const grpc = (flags[`${part}.port.grpc`] = await freePort());
    // No flag moves these sockets, and a server that is killed leaves them.
    scope.after(() => rmSync(`/tmp/seaweedfs-${part}-grpc-${grpc}.sock`, { force: true }));
  }
  const command = [
    "weed",
    "server",
    ...Object.entries(flags).map(([name, it]) => `-${name}=${it}`),
  ];
  const env = {
    HOME: home,
    // One volume is enough, where it would make seven.
    WEED_MASTER_VOLUME_GROWTH_COPY_1: "1",
    // A key in its environment would take the place of the one above.
    AWS_ACCESS_KEY_ID: undefined,
    AWS_SECRET_ACCESS_KEY: undefined,
  };
  await new Server(scope, command, /Start Seaweed S3 API Server/, { env, cwd: home }).start();

  const client = new AwsClient(Number(flags["s3.port"]), key);
  // A new master takes the first object, and then stalls or fails until it is 15 seconds old.
  for (const object of ["", "/first", "/second", "/third"]) {
    const request = { method: "PUT", path: `/${BUCKET}${object}`, body: object };
    const put = () => client.send("s3", request).catch(() => false);
    await until(put, `SeaweedFS to take ${request.path}`, 120_000);
  }
  return client;
}

// Runs Postern's real binaries on a real PostgreSQL, for tests and benchmarks.
//
//   test("a committed event arrives", async (t) => {
//     const postern = await deploy(t);
//     const receiver = await startReceiver(t);
//     await postern.endpoint(receiver, { tenant: "acme" });
//     await postern.emit("invoice.paid", "{}", { tenant: "acme" });
//     await receiver.received(1);
//   });

export { applyBrake } from "./brake.js";
export { createAuthority } from "./certificates.js";
export { createDatabase } from "./database.js";
export { deploy, prepare, QUICK } from "./deployment.js";
export { DIALECTS, MYSQL, POSTGRES } from "./dialects.js";
export {
  connect,
  duration,
  INTERNAL_METHODS,
  millis,
  PUBLIC_METHODS,
  RPC_PATHS,
  timestamp,
} from "./grpc.js";
export { get, scrape } from "./http.js";
export { startLink } from "./link.js";
export { startMysql } from "./mysql.js";
export { startPgBouncer } from "./pgbouncer.js";
export { postgresProgram, startPostgres, startStandby } from "./postgres.js";
export { Process, run } from "./process.js";
export { gate, HANG, RESET, startReceiver } from "./receiver.js";
export { scoped, suite, test } from "./scope.js";
export { binary, ROLES } from "./service.js";
export { adoptTable, createSource, NUMBERED_TABLE, sourceSql } from "./source.js";
export { replaceFile, SourcesFile } from "./sources-file.js";
export { behindTlsEnd } from "./tls-end.js";
export { until } from "./until.js";
export { fitValve } from "./valve.js";

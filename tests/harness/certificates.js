import { readFileSync } from "node:fs";
import { join } from "node:path";

import { run } from "./process.js";

/** @typedef {{key: Buffer, cert: Buffer, keyFile: string, certFile: string}} Identity */

/**
 * @callback Issue
 * @param {string} [names] A subjectAltName.
 * @param {{endsIn?: number}} [options] The seconds until it ends, in place of 30 days.
 * @returns {Promise<Identity>}
 */

const LIFETIME_SECONDS = 30 * 86_400;

/**
 * A certificate lasts whole days from now, so one that ends sooner is made in the past.
 *
 * @param {number} endsIn
 */
const backdated = (endsIn) => ({
  LD_PRELOAD: "/usr/$LIB/faketime/libfaketime.so.1",
  FAKETIME: String(endsIn - LIFETIME_SECONDS),
});

/**
 * Makes a certificate authority that nobody trusts yet.
 *
 * @param {import("./scope.js").Scope} scope
 * @returns {Promise<{bundle: string, pem: string, issue: Issue}>} `bundle` is the path of `pem`.
 */
export async function createAuthority(scope) {
  const cwd = scope.directory();
  const create = (name, args = [], env = {}) => {
    const key = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes"];
    const files = ["-keyout", `${name}.key`, "-out", `${name}.pem`];
    return run("openssl", ["req", "-x509", "-subj", `/CN=${name}`, ...key, ...files, ...args], {
      cwd,
      env,
    });
  };
  await create("authority");

  let issued = 0;
  return {
    bundle: join(cwd, "authority.pem"),
    pem: readFileSync(join(cwd, "authority.pem"), "utf8"),
    async issue(names = "IP:127.0.0.1,DNS:localhost", { endsIn } = {}) {
      const name = `server-${++issued}`;
      const signer = ["-CA", "authority.pem", "-CAkey", "authority.key"];
      const env = endsIn === undefined ? {} : backdated(endsIn);
      await create(name, [...signer, "-addext", `subjectAltName=${names}`], env);
      const [keyFile, certFile] = [".key", ".pem"].map((suffix) => join(cwd, name + suffix));
      return { key: readFileSync(keyFile), cert: readFileSync(certFile), keyFile, certFile };
    },
  };
}

// scripts/install-svix-sdk installs what these tests run.

import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";

import { run } from "../../harness/index.js";
import { sharing } from "../support.js";
import { startProxy } from "../svix-proxy.js";

const source = (path) => fileURLToPath(new URL(`../../../${path}`, import.meta.url));

const PYTHON = source("build/svix-sdk/bin/python");
const PATHS = { 2: "", 1: source("build/svix-sdk/1.x") };

const ROUTES = readdirSync(source("proto/postern/svix"))
  .map((name) => readFileSync(source(`proto/postern/svix/${name}`), "utf8"))
  .flatMap((text) => text.match(/(?<=^ +at: ")[^"]+/gm) ?? [])
  .concat("GET /health", "GET /health/ping");

sharing("Svix's Python SDK", {}, (test) => {
  for (const [line, PYTHONPATH] of Object.entries(PATHS)) {
    test(`${line}.x drives every route, and verifies what arrives`, async (site) => {
      assert.ok(existsSync(PYTHON), "run scripts/install-svix-sdk first");
      const proxy = await startProxy(site);
      const { code, stderr } = await run(PYTHON, [source("tests/e2e/tools/svix_sdk.py")], {
        env: {
          PYTHONPATH,
          SVIX_LINE: line,
          SVIX_SERVER_URL: proxy.origin,
          SVIX_AUTH_TOKEN: site.key,
          no_proxy: "*",
        },
        check: false,
        timeout: 240_000,
      });
      assert.equal(code, 0, stderr);

      const served = proxy.requests
        .filter(({ status }) => status < 300)
        .map(({ method, route }) => `${method} ${route}`);
      const missed = ROUTES.filter((route) => {
        const pattern = new RegExp(`^${route.replace(/\{\w+\}/g, "[^/]+")}$`);
        return !served.some((it) => pattern.test(it));
      });
      assert.ok(ROUTES.includes("POST /app/{app_id}/msg"));
      assert.deepEqual(missed, []);
    });
  }
});

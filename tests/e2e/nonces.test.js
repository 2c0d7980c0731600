import assert from "node:assert/strict";

import { shadowTables, tablesOpenTo } from "../harness/storage/index.js";
import { racing } from "./history-support.js";
import { invalid, range, sharing, Site } from "./support.js";

const CALL = "SELECT postern.accept_nonce($1, $2, environment => $3) AS accepted";

const accept = async (site, scope, nonce, session = site.db) =>
  (await session.query(CALL, [scope, nonce, site.environment])).rows[0].accepted;

const seen = ({ db, environment }, scope, nonce) =>
  db.value("SELECT postern.nonce_seen($1, $2, environment => $3)", [scope, nonce, environment]);

const acceptedBy = async (api, scope, nonce) => (await api.acceptNonce({ scope, nonce })).accepted;
const seenBy = async (api, scope, nonce) => (await api.checkNonce({ scope, nonce })).seen;

sharing("nonces", { replicas: { relay: 2, sender: 0, sweeper: 0 } }, (test) => {
  test("SQL and the RPCs keep one record, and a look-up adds nothing to it", async (site) => {
    const { api } = site;
    assert.deepEqual([await seen(site, "s", "a"), await seenBy(api, "s", "a")], [false, false]);
    assert.deepEqual([await accept(site, "s", "a"), await acceptedBy(api, "s", "b")], [true, true]);
    for (const nonce of ["a", "b"]) {
      assert.ok((await seen(site, "s", nonce)) && (await seenBy(api, "s", nonce)));
      assert.ok(!(await accept(site, "s", nonce)) && !(await acceptedBy(api, "s", nonce)));
    }
  });

  test("a repeat leaves the transaction usable, and a rollback frees the nonce", async (site) => {
    const session = await site.db.connect();
    await session.query("BEGIN");
    assert.equal(await accept(site, "s", "a", session), true);
    assert.equal(await accept(site, "s", "a", session), false);
    assert.equal(await accept(site, "s", "b", session), true);
    assert.equal(await seen(site, "s", "a"), false);
    await session.query("ROLLBACK");
    assert.equal(await accept(site, "s", "a"), true);
  });

  test("a repeat waits for the transaction that has the nonce, and is then refused", async (site) => {
    const rival = (nonce, call) =>
      racing(site, (first) => accept(first, "s", nonce), call, "heldUpBy");
    assert.equal(await rival("a", () => accept(site, "s", "a")), false);
    assert.equal(await rival("b", () => acceptedBy(site.api, "s", "b")), false);
  });

  test("of many calls at once with one nonce, one is accepted", async (site) => {
    for (const nonce of range(20).map(String)) {
      const verdicts = await Promise.all(
        range(8).map((n) => (n % 2 ? accept(site, "s", nonce) : acceptedBy(site.api, "s", nonce))),
      );
      assert.equal(verdicts.filter(Boolean).length, 1);
    }
  });

  test("scopes, environments and tenants' keys share none, however they are spelt", async (site) => {
    const pairs = ["", "/", ":", "\n", "'"].flatMap((mark) => [
      [`a${mark}b`, "c"],
      ["a", `b${mark}c`],
    ]);
    pairs.push(["a", "n"], ["A", "n"], ["a", "N"], ["a", "n "], ["acme/a", "n"]);
    const clients = [
      site.api,
      (await Site.create(site.t, site.postern)).api,
      await site.clientWith(["CONSUME"], "acme"),
      await site.clientWith(["CONSUME"], "acme/a"),
    ];
    for (const api of clients) {
      for (const pair of pairs) assert.ok(await acceptedBy(api, ...pair), JSON.stringify(pair));
    }
  });

  test("SQL and the RPCs accept and refuse the same things", async (site) => {
    const longest = `${"é".repeat(127)}x`;
    assert.ok((await accept(site, longest, longest)) && (await seenBy(site.api, longest, longest)));
    for (const bad of ["", `${longest}x`, null]) {
      for (const field of ["scope", "nonce"]) {
        const { scope, nonce } = { scope: "s", nonce: "n", [field]: bad };
        const message = new RegExp(`^${field}: `);
        for (const call of [accept, seen]) {
          await assert.rejects(call(site, scope, nonce), { code: "22023", message });
        }
        for (const call of [acceptedBy, seenBy])
          await invalid(call(site.api, scope, nonce), message);
      }
    }
    await invalid(acceptedBy(site.api, "s", "a\0b"), /^nonce: /);
    const astray = { db: site.db, environment: "a/b" };
    await assert.rejects(accept(astray, "s", "n"), { code: "22023", message: /^environment: / });
  });

  test("a receiver needs the usual grant, and no table rights", async (site) => {
    const { name, url } = await site.db.createRole();
    const session = await site.db.connect(url);
    await assert.rejects(accept(site, "s", "n", session), { code: "42501" });
    await site.db.query(`GRANT EXECUTE ON ALL FUNCTIONS IN SCHEMA postern TO ${name}`);
    await shadowTables(site, session);

    const { rows } = await session.query(
      "SELECT postern.accept_nonce('grant', 'n') AS new, postern.nonce_seen('grant', 'm') AS seen",
    );
    assert.deepEqual(rows, [{ new: true, seen: false }]);
    assert.ok(await seenBy(site.postern.api, "grant", "n"), "the default environment has it");
    assert.deepEqual(await tablesOpenTo(site, session), []);
  });

  test("a retention under twice the signatures' tolerance stops start-up", async ({ postern }) => {
    for (const role of ["sweeper", "admin"]) {
      const stderr = await postern.add(role, { retain_nonces: "599s" }).refusal();
      assert.match(stderr, /retain_nonces .*: must be 10m or more/);
    }
    const sweeper = await postern.add("sweeper", { retain_nonces: "600s" }).start();
    assert.equal((await sweeper.stop()).code, 0);
  });
});

import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

import { Webhook } from "svix";

import { binary, run, startReceiver } from "../harness/index.js";
import { sharing, Site } from "./support.js";
import { svixOf } from "./svix-support.js";

const ROOT = fileURLToPath(new URL("../../", import.meta.url));

const read = (page) => readFileSync(join(ROOT, "docs", page), "utf8");

const blocks = (page, language) =>
  [...read(page).matchAll(/^```(\w+)\n(.*?)^```$/gms)]
    .filter((match) => match[1] === language)
    .map((match) => match[2]);

const envOf = ({ postern, key }, more) => ({ ...postern.env, POSTERN_API_KEY: key, ...more });

sharing("the pages about Svix", {}, (test) => {
  test("the example sends a webhook, and the move's commands take its endpoint along", async (old) => {
    const { t, postern } = old;
    const receiver = await startReceiver(t);
    await run(process.execPath, ["--input-type=module"], {
      input: blocks("svix.md", "js")[0],
      cwd: ROOT,
      env: envOf(old, { RECEIVER_URL: receiver.url }),
    });
    await receiver.received(1);
    const [{ id }] = (await svixOf(old).endpoint.list("acme")).data;
    const { key } = await svixOf(old).endpoint.getSecret("acme", id);

    const site = new Site(t, postern);
    const cwd = t.directory();
    writeFileSync(join(cwd, "svix-token"), `${old.key}\n`);
    const env = envOf(site, {
      PATH: `${dirname(binary("postern"))}:${process.env.PATH}`,
      SVIX_SERVER_URL: postern.replicas.admin[0].consoleUrl,
    });
    const type = (script) => run("bash", ["-euc", script], { cwd, env });
    for (const script of blocks("moving-from-svix.md", "sh")) await type(script);
    const later = await site.hook(200, { tenant: "acme" });
    await site.db.query(blocks("moving-from-svix.md", "sql")[0]);

    const message = await svixOf(site).message.get("acme", "invoice-42");
    const [before, after] = await receiver.received(2);
    const [made] = await later.received(1);
    for (const [secret, { text, headers }] of [
      [key, before],
      [key, after],
      [later.secret, made],
    ]) {
      new Webhook(secret).verify(text, headers);
      assert.deepEqual(JSON.parse(text), { invoice: 42 });
    }
    for (const { headers } of [after, made]) assert.equal(headers["svix-id"], message.id);

    await postern.drained();
    const [, wayBack] = read("moving-from-svix.md").split("## The way back");
    const { stdout } = await type(wayBack.match(/(?<=`)postern [^`]+/g).join("\n"));
    for (const it of ["postern.endpoint.create", id, key]) assert.ok(stdout.includes(it), it);
  });
});

// The ready-made transformations, held to the shapes and limits that each chat service documents,
// and what portals may do with code.

import assert from "node:assert/strict";

import { test } from "../harness/index.js";
import { change, HIDDEN, openPortal, SHOWN, tenant } from "./portal-support.js";
import { alone, range, refused, sharing, statusOf } from "./support.js";
import { code, preview, sending, WAITING } from "./transformations-support.js";

const MENTIONS = "<!channel> <@U1> <http://127.0.0.1|a> & @everyone ```";

const AWKWARD = [
  {},
  null,
  [],
  "",
  { note: MENTIONS },
  { long: "😀".repeat(20_000) },
  { long: `a${"😀".repeat(20_000)}` },
  { long: '<&"\\\u0001'.repeat(10_000) },
  Object.fromEntries(range(300).map((n) => [`${"key".repeat(100)}${n}`, n % 2 ? "" : { n }])),
];

function assertText(text, most) {
  assert.ok(text.trim().length >= 1 && text.length <= most, `${text.length} is not 1 to ${most}`);
  assert.doesNotMatch(text, /\p{Surrogate}/u);
}

// Slack reads angle brackets as mentions and links, unless they and the ampersand are escaped.
const assertEscaped = (text) => assert.doesNotMatch(text, /[<>]|&(?!amp;|lt;|gt;)/);

const SHAPES = {
  SLACK({ text, blocks = [] }) {
    assertText(text, 40_000);
    assertEscaped(text);
    assert.ok(blocks.length <= 50);
    for (const block of blocks) {
      assert.ok(["header", "section"].includes(block.type));
      if (block.type === "header") assert.equal(block.text.type, "plain_text");
      assertText(block.text.text, block.type === "header" ? 150 : 3000);
      if (block.text.type === "mrkdwn") assertEscaped(block.text.text);
    }
  },

  DISCORD({ content, embeds = [], allowed_mentions }) {
    assert.deepEqual(allowed_mentions, { parse: [] });
    assert.ok((content || embeds.length > 0) && embeds.length <= 10);
    if (content) assertText(content, 2000);
    const texts = embeds.flatMap(({ title, description, fields = [] }) => {
      assert.ok(fields.length <= 25);
      const named = fields.flatMap(({ name, value }) => [
        [name, 256],
        [value, 1024],
      ]);
      return [[title, 256], [description, 4096], ...named].filter(([text]) => text !== undefined);
    });
    for (const [text, most] of texts) assertText(text, most);
    assert.ok(texts.map(([text]) => text).join("").length <= 6000);
  },

  TEAMS(message) {
    assert.ok(Buffer.byteLength(JSON.stringify(message)) <= 28_000);
    const [{ contentType, content }] = message.attachments;
    assert.deepEqual(
      [message.type, contentType, content.type],
      ["message", "application/vnd.microsoft.card.adaptive", "AdaptiveCard"],
    );
    assert.match(content.version, /^1\.[0-5]$/);
    for (const block of content.body) {
      assert.ok(["TextBlock", "RichTextBlock"].includes(block.type));
      for (const { text } of block.inlines ?? [block]) assertText(text, 28_000);
    }
  },
};

function templateTests(test) {
  for (const [template, assertShape] of Object.entries(SHAPES)) {
    test(`${template} needs only a URL`, async (site) => {
      const hook = await site.hook();
      await site.run(["endpoints", "update", hook.id, "--template", template.toLowerCase()]);
      await site.emit({ type: "invoice.paid", payload: '{"invoice":9007199254740993}' });
      const [{ json, text, headers }] = await hook.received(1);
      assertShape(json);
      assert.match(text, /invoice\.paid[^]*9007199254740993/);
      assert.equal(headers["content-type"], "application/json");
      assert.match((await site.api.getEndpoint({ id: hook.id })).transformation, /handler/);
    });

    test(`${template} keeps within its limits and pings nobody, whatever the event`, async (site) => {
      for (const payload of AWKWARD) {
        const fields = { transformation_template: template, type: "t".repeat(255) };
        const made = await preview(site, "", JSON.stringify(payload), fields);
        assert.equal(made.error, "");
        assertShape(JSON.parse(made.payload));
      }
    });
  }
}

function portalTests(test) {
  test("a portal writes and previews code, on nothing that it may not see", async (site) => {
    const portal = await openPortal(site);
    const transformation = code('webhook.url += "/mine";');
    const hook = await portal.hook(200, { tenant, transformation, headers: { "X-Own": "1" } });
    const shown = await site.emit(SHOWN);
    assert.equal((await hook.received(1))[0].path, "/hook/mine");
    assert.equal((await portal.api.getPortal()).transformations, true);

    await site.api.setType({ type: { name: HIDDEN.type, example: HIDDEN.payload } });
    const theirs = await site.hook(200, { tenant: "other", transformation });
    const run = (sample) => portal.api.previewTransformation({ transformation, ...sample });
    assert.equal((await run({ event_id: shown })).payload, "{}");
    for (const event of [HIDDEN, { ...SHOWN, tenant: "other" }])
      await refused(run({ event_id: await site.emit(event) }), "NOT_FOUND");
    await refused(run({ event_id: shown, endpoint_id: theirs.id }), "NOT_FOUND");
    const example = await run({ type: HIDDEN.type }).catch(({ details }) => details);
    assert.doesNotMatch(JSON.stringify(example), /418093/);
  });

  test("a portal's code cannot take the host's headers to another path", async (site) => {
    const portal = await openPortal(site);
    const hook = await site.hook(200, { tenant, headers: { "X-Key": "host's" }, policy: WAITING });
    await change(portal, hook, { transformation: code('webhook.url += "/echo";') });
    await site.emit(SHOWN);
    const [{ id, attempts }] = await hook.attempted(1);
    assert.match(attempts[0].error, /^transformation: .*(path|url)/i);

    await change(portal, hook, { transformation: sending("1") });
    await site.api.retryDelivery({ id });
    const [{ path, text }] = await hook.received(1);
    assert.deepEqual([path, text], ["/hook", "1"]);
  });
}

sharing("chat templates and portals", { settings: { portal_transformations: true } }, (test) => {
  for (const declare of [templateTests, portalTests]) declare(test);
});

test("portals cannot use code unless the operator says so", async (t) => {
  const site = await alone(t, { replicas: { relay: 0, sender: 0, sweeper: 0 } });
  const portal = await openPortal(site);
  const transformation = sending("1");
  const hook = await site.hook(200, { tenant, transformation });
  const calls = [
    () => portal.hook(200, { tenant, transformation }),
    () => portal.hook(200, { tenant, transformation_template: "SLACK" }),
    () => change(portal, hook, { transformation: sending("2") }),
    () => change(portal, hook, { transformation: "" }),
    () => preview(portal, transformation, "{}", { type: SHOWN.type }),
  ];
  for (const call of calls) assert.equal(await statusOf(call()), "PERMISSION_DENIED", `${call}`);
  assert.equal((await portal.api.getPortal()).transformations, false);
  await change(portal, hook, { description: "mine" });
  assert.equal((await site.api.getEndpoint({ id: hook.id })).transformation, transformation);
});

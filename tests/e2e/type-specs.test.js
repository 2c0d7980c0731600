// The catalogue as an AsyncAPI document, and from an OpenAPI one.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";

import { Parser } from "@asyncapi/parser";

import { allOf } from "./history-support.js";
import { pluck, range, sharing, Site } from "./support.js";

const SAMPLE = fileURLToPath(new URL("specs/webhooks.yaml", import.meta.url));
const YAML = readFileSync(SAMPLE, "utf8");
const DRAFT_7 = "http://json-schema.org/draft-07/schema#";

const importing = (site, input, ...flags) =>
  site.run(["types", "import", "-", ...flags], { input, check: false });

async function imported(site, input, ...flags) {
  const { code, stdout, stderr } = await importing(site, input, ...flags);
  assert.equal(code, 0, stderr);
  return stdout.trim();
}

const catalogueOf = async ({ api }) =>
  Object.fromEntries((await allOf(api.listTypes)).map((type) => [type.name, type]));

const webhook = (media) => ({ post: { requestBody: { content: { "application/json": media } } } });
const openApi = (webhooks, rest) => JSON.stringify({ webhooks, ...rest, openapi: "3.1.0" });

// The export, and its messages by name as AsyncAPI's parser resolves them.
async function published(site) {
  const { stdout } = await site.run(["types", "export", "--format", "asyncapi"]);
  const { document, diagnostics } = await new Parser().parse(stdout);
  const errorsAndWarnings = diagnostics.filter(({ severity }) => severity < 2);
  assert.deepEqual(errorsAndWarnings, []);
  const messages = document.operations().flatMap((operation) => [...operation.messages()]);
  return {
    text: stdout,
    messages: Object.fromEntries(messages.map((it) => [it.name(), it.json()])),
  };
}

const publish = ({ api }, name, schema, fields) =>
  api.setType({
    type: { name, customer_visible: true, schema: JSON.stringify(schema), ...fields },
  });

function exportTests(test) {
  test("AsyncAPI has the types that portals list, with their schemas and examples", async (site) => {
    assert.deepEqual((await published(site)).messages, {});
    const example = '{"id":9007199254740993,"total":1.10}';
    const fields = { example, description: "Paid.", group: "Billing", deprecated: true };
    await publish(site, "invoice.paid", { required: ["id"] }, fields);
    for (const name of ["a/b", "a:b", "a_b"]) await publish(site, name);
    await publish(site, "hidden", {}, { customer_visible: false });
    await publish(site, "archived", {}, { archived: true });

    const { text, messages } = await published(site);
    assert.deepEqual(Object.keys(messages).sort(), ["a/b", "a:b", "a_b", "invoice.paid"]);
    const { description, tags, deprecated, payload, examples } = messages["invoice.paid"];
    assert.deepEqual(
      [description, pluck(tags, "name"), deprecated, payload.required, pluck(examples, "payload")],
      ["Paid.", ["Billing"], true, ["id"], [JSON.parse(example)]],
    );
    assert.match(text, /"id": 9007199254740993,\s+"total": 1\.10\n/);
    assert.doesNotMatch(text, /hidden|archived/);
  });

  test("its references lead where they did, however a schema wrote them", async (site) => {
    const [text, number] = [{ type: "string" }, { type: "number" }];
    await publish(site, "new", {
      $id: "urn:postern:new",
      properties: {
        pointer: { $ref: "#/$defs/a%20b" },
        anchor: { $ref: "#count" },
        id: { $ref: "urn:postern:inner" },
        self: { $ref: "#" },
        pair: { prefixItems: [text, { $ref: "#/properties/pair/prefixItems/0" }], items: false },
        beside: { $ref: "#count", minimum: 1 },
      },
      $defs: {
        "a b": text,
        count: { $anchor: "count", ...number },
        inner: { $id: "urn:postern:inner", items: { $ref: "#/$defs/own" }, $defs: { own: number } },
      },
    });
    const old = { $schema: DRAFT_7, items: { $ref: "#/definitions/a" }, definitions: { a: text } };
    await publish(site, "old", old);
    await publish(site, "any", true);
    const data = { $ref: "#/no/reference" };
    await publish(site, "data", { properties: { $ref: text } }, { example: JSON.stringify(data) });

    const { messages } = await published(site);
    const { pointer, anchor, id, self, pair, beside } = messages.new.payload.properties;
    const leads = [
      pointer,
      anchor,
      id.items,
      self.properties.anchor,
      ...pair.items,
      ...beside.allOf,
    ];
    assert.deepEqual(
      pluck([...leads, messages.old.payload.items], "type").join(" "),
      "string number number number string string number string",
    );
    assert.deepEqual([pair.additionalItems, beside.minimum], [false, 1]);
  });

  test("the default format carries schemas and search, and no etag", async (site) => {
    await publish(site, "a", { type: "object" }, { schema_mode: "ENFORCE", search: ["/id"] });
    const { stdout } = await site.run(["types", "export"]);
    assert.doesNotMatch(stdout, /etag/);
    const other = await Site.create(site.t, site.postern);
    assert.equal(await imported(other, stdout), "1 created, 0 updated, 0 unchanged");
    const stale = JSON.stringify({ ...JSON.parse(stdout), etag: "stale" });
    assert.equal(
      await imported(other, stale, "--format", "jsonl"),
      "0 created, 0 updated, 1 unchanged",
    );
    assert.equal((await other.run(["types", "export"])).stdout, stdout);
  });
}

function importTests(test) {
  test("OpenAPI's webhooks become types, whose schemas stand alone", async (site) => {
    assert.match((await site.run(["types", "import", SAMPLE])).stdout, /^3 created/);
    const { "invoice.paid": paid, "invoice.voided": voided, ping } = await catalogueOf(site);
    assert.deepEqual(
      [paid, voided, ping].map((type) => [type.description, type.deprecated, type.example]),
      [
        [
          "An invoice was paid, in € or £.",
          false,
          '{"id":9007199254740993,"total":1.10,"zip":"01234","country":"NO","due":"2024-03-01",' +
            '"note":null,"lines":[{"rate":0.5,"count":2}]}',
        ],
        ["An invoice was voided.", true, '{"total":1e2}'],
        ["", false, ""],
      ],
    );
    assert.match(paid.schema, /"maximum":18446744073709551615/);
    assert.doesNotMatch(paid.schema, /components|unused/);
    for (const [{ name }, payload, violation] of [
      [paid, "[]", /^\(root\): type/],
      [paid, '{"id":1,"replaces":{}}', /^\/replaces: required/],
      [paid, '{"id":1,"lines":[{"parts":[{"rate":""}]}]}', /^\/lines\/0\/parts\/0\/rate: type/],
      [voided, '{"total":""}', /^\/total: type/],
    ]) {
      assert.match((await site.api.checkPayload({ type: name, payload })).violation, violation);
    }

    for (const { name } of [paid, voided])
      await site.run(["types", "set", name, "--customer-visible"]);
    assert.deepEqual(Object.keys((await published(site)).messages), [paid.name, voided.name]);
  });

  test("a document is read alike however it was saved", async (site) => {
    await imported(site, YAML);
    for (const text of [
      `\ufeff${YAML.replaceAll("\n", "\r\n")}`,
      YAML.replaceAll("\n", "\r"),
      `%YAML 1.2\n---\n${YAML}...\n`,
      `${YAML.replace("openapi: 3.1.0\n", "")}"openapi": 3.1`,
    ]) {
      assert.equal(await imported(site, text), "0 created, 0 updated, 3 unchanged");
    }

    const line = openApi({ a: webhook({ example: "😀" }) });
    assert.match(await imported(site, line), /^1 created/);
    const indented = `\ufeff${JSON.stringify(JSON.parse(line), null, "\t")}\r\n`;
    assert.match(await imported(site, indented), /1 unchanged/);
    assert.match(await imported(site, line, "--format", "openapi"), /1 unchanged/);
  });

  test("it sets what it says of a type, and leaves the rest", async (site) => {
    const own = { customer_visible: true, redact: ["/a"], group: "G", search: ["/b"] };
    const described = { description: "Ours", example: "{}", schema: "{}", deprecated: true };
    await site.api.setType({ type: { name: "a", ...own, ...described, schema_mode: "ENFORCE" } });
    const { a: before } = await catalogueOf(site);
    const schema = { $schema: DRAFT_7, items: [{ type: "string" }] };
    const input = openApi({ a: webhook({ schema }) });

    assert.equal(await imported(site, input, "--dry-run"), "0 created, 1 updated, 0 unchanged");
    assert.deepEqual((await catalogueOf(site)).a, before);
    await imported(site, input);
    const { a: after } = await catalogueOf(site);
    const { etag, updated_at } = after;
    assert.deepEqual(
      { ...after, schema: JSON.parse(after.schema) },
      { ...before, schema, deprecated: false, etag, updated_at },
    );
  });

  test("a fault is named, and nothing is imported", async (site) => {
    const second = (z, rest) => openApi({ a: webhook({}), z }, rest);
    const withSchema = (schema, example) => second(webhook({ schema, example }));
    const doubling = range(20).map((n) => `a${n + 1}: &a${n + 1} [*a${n}, *a${n}]`);
    for (const [input, cause, ...flags] of [
      [YAML.replace("3.1.0", "3.0.3"), /3\.0\.3.*3\.1/],
      ['{"swagger":"2.0"}', /only OpenAPI 3\.1/],
      ["openapi: 3.1.0\npaths: {}", /no map of webhooks/],
      ["openapi: 3.1.0\nwebhooks:\n  a:\n\tpost: {}", /line 4: .*tabs/],
      ["openapi: 3.1.0\nwebhooks:\n  a: {}\n  a: {}", /line 4: the key a is repeated/],
      ["openapi: 3.1.0\n---\nopenapi: 3.1.0", /second document/],
      ["openapi: 3.1.0\na: &a [*a]", /line 2: .*alias of itself/],
      [`openapi: 3.1.0\na0: &a0 ${"x".repeat(1 << 16)}\n${doubling.join("\n")}`, /too large/],
      ['{\n"openapi": "3.1.0",\n}', /line 3: is not valid JSON/],
      [openApi({ "new pet": webhook({}) }), /webhooks: new pet: name: /],
      [second({ get: {} }), /webhooks: z: has no post/],
      [second({ $ref: "#/webhooks/z" }), /webhooks: z: .*circle/],
      [second({ post: { requestBody: { content: { "text/xml": {} } } } }), /z: .*no JSON/],
      [withSchema({ $ref: "pet.yaml#/Pet" }), /z: .*pet\.yaml#\/Pet is outside the document/],
      [withSchema({ items: { $ref: "#/components/schemas/Pet" } }), /z: .*Pet names nothing/],
      [withSchema({ type: "whole" }), /z: schema: /],
      [withSchema({ type: "number" }, "1"), /z: example: .*must be number/],
      ['{"name":"a"}', /no openapi field/, "--format", "openapi"],
      [YAML, /--format: /, "--format", "asyncapi"],
    ]) {
      const { code, stderr } = await importing(site, input, ...flags);
      assert.equal(code, 1, `${cause}`);
      assert.match(stderr, cause);
    }
    assert.deepEqual(await catalogueOf(site), {});
  });
}

sharing("descriptions of an API", { replicas: { relay: 0, sender: 0, sweeper: 0 } }, (test) => {
  for (const declare of [exportTests, importTests]) declare(test);
});

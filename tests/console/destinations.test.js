import assert from "node:assert/strict";

import { SHOWN, tenant } from "../e2e/portal-support.js";
import { createAuthority, startReceiver } from "../harness/index.js";
import {
  browsing,
  button,
  card,
  dialog,
  field,
  link,
  overflow,
  PHONE,
  recordAnswers,
  save,
  shows,
  takeSecret,
} from "./support.js";

const SECRET = "hunter2-hunter2";
const AWS_KEY = { "Access key id": "AKIDEXAMPLE", "Secret access key": SECRET };
const LOGIN = { Username: "postern", Password: SECRET };

const prepare = () => ({ settings: { portal_kinds: "http,sqs", portal_transformations: true } });

async function fill(page, values) {
  for (const [label, value] of Object.entries(values)) await field(dialog(page), label).fill(value);
}

async function chooseKind(page, label) {
  const option = field(dialog(page), "Kind").getByRole("option", { name: `${label}:` });
  await field(dialog(page), "Kind").selectOption(await option.getAttribute("value"));
}

// Waits for the new endpoint's page, and gives the endpoint as it is stored.
async function added(site, page) {
  await page.waitForURL("**/endpoints/ep_*");
  return site.api.getEndpoint({ id: page.url().split("/").at(-1) });
}

browsing("destinations in the pages", prepare, (test) => {
  test("an operator makes each kind, and its page shows all but the credential", async (site) => {
    const { port } = await startReceiver(site.t);
    const at = `127.0.0.1:${port}`;
    const aws = { Region: "eu-west-1", ...AWS_KEY };
    const service = { "Service URL": `http://${at}/`, ...aws };
    const topic = "arn:aws:sns:eu-west-1:123456789012:orders";
    const page = await site.console("/endpoints");
    const answers = recordAnswers(page);
    for (const [kind, label, values] of [
      ["SQS", "Amazon SQS", { "Queue URL": `http://${at}/123456789012/orders`, ...aws }],
      ["SNS", "Amazon SNS", { "Topic ARN": topic, ...service }],
      ["EVENTBRIDGE", "Amazon EventBridge", { "Event bus": "orders", Source: "shop", ...service }],
      ["S3", "Amazon S3", { "Bucket URL": `http://${at}/bucket/in`, ...aws }],
      ["KAFKA", "Kafka", { "Brokers and topic": `kafka://${at}/orders`, ...LOGIN }],
      [
        "RABBITMQ",
        "RabbitMQ",
        { "Broker and virtual host": `amqp://${at}/shop`, Exchange: "in", ...LOGIN },
      ],
      ["EMAIL", "Email", { "Mail server": `smtp://${at}`, From: "hooks@example.com" }],
    ]) {
      await button(page, "Add endpoint").click();
      await chooseKind(page, label);
      if (kind === "KAFKA") await page.getByRole("checkbox", { name: "Login" }).check();
      await fill(
        page,
        kind === "EMAIL" ? values : { ...values, Tenant: tenant, "Other types": "*" },
      );
      await button(page, "Add").click();
      assert.equal((await added(site, page)).kind, kind);
      if (kind !== "EMAIL") await takeSecret(page);
      for (const value of Object.values(values)) {
        if (value !== SECRET) await shows(page.locator("main"), value);
      }
      await link(page.getByRole("navigation"), "Endpoints").click();
    }
    assert.ok(!(await answers()).includes(SECRET));
  });

  test("a portal offers the host's kinds, and a new queue needs its key again", async (site) => {
    const queue = await startReceiver(site.t);
    const page = await site.portal(tenant, PHONE);
    await button(page, "Add endpoint").click();
    const offered = await field(page, "Kind").getByRole("option").allTextContents();
    assert.deepEqual(offered, ["HTTP: posted to a URL", "Amazon SQS: sent to a queue"]);
    await chooseKind(page, "Amazon SQS");
    await fill(page, { "Queue URL": `${queue.url}/one`, Region: "eu-west-1", ...AWS_KEY });
    await page.getByLabel("All types").check();
    await button(page, "Add").click();
    await takeSecret(page);
    assert.equal(await overflow(page), 0);

    await button(page, "Edit").click();
    assert.equal(await field(page, "Secret access key").inputValue(), "");
    await fill(page, { Region: "eu-west-2" });
    await save(page);
    await shows(card(page, "Settings"), "eu-west-2");

    await button(page, "Edit").click();
    await fill(page, { "Queue URL": `${queue.url}/two` });
    await shows(dialog(page), "Enter it again, since the destination has changed.");
    await fill(page, { "Secret access key": SECRET });
    await save(page);
    await button(page, "Send a test").click();
    const [{ headers, json }] = await queue.received(1);
    assert.match(headers.authorization, /Credential=AKIDEXAMPLE\/\d+\/eu-west-2\/sqs/);
    assert.equal(json.QueueUrl, `${queue.url}/two`);
  });

  test("a customer sets OAuth2, a certificate and CloudEvents, and drops them", async (site) => {
    const authority = await createAuthority(site.t);
    const [server, client] = [
      await authority.issue(),
      await authority.issue("DNS:client", { endsIn: 7 * 86_400 }),
    ];
    const receiver = await startReceiver(site.t, 200, { tls: server });
    const body = JSON.stringify({ access_token: "granted", token_type: "Bearer" });
    const tokens = await startReceiver(site.t, { status: 200, body });
    const page = await site.portal(tenant);
    await button(page, "Add endpoint").click();
    await page.getByLabel("All types").check();
    await page.getByText("Connection").click();
    for (const name of ["OAuth2", "Custom TLS"]) await page.getByRole("checkbox", { name }).check();
    await field(page, "CloudEvents").selectOption("BINARY");
    await fill(page, {
      URL: receiver.url,
      "Token URL": tokens.url,
      "Client id": "postern",
      "Client secret": SECRET,
      Scopes: "read write",
      "Client certificate": String(client.cert),
      "Client key": String(client.key),
      "Trusted authorities": authority.pem,
    });
    await button(page, "Add").click();
    await takeSecret(page);
    await shows(page, "The client certificate is valid until");
    await button(page, "Send a test").click();
    const [{ headers }] = await receiver.received(1);
    assert.deepEqual([headers.authorization, headers["ce-specversion"]], ["Bearer granted", "1.0"]);
    assert.equal(new URLSearchParams(tokens.requests[0].text).get("scope"), "read write");

    await button(page, "Edit").click();
    await page.getByRole("checkbox", { name: "OAuth2" }).uncheck();
    await fill(page, { "Client certificate": "" });
    await save(page);
    const { oauth2, tls } = await added(site, page);
    assert.ok(!oauth2 && !tls.client_certificate && tls.ca_certificates);
  });

  test("a transformation is previewed, refused if broken, and then sent", async (site) => {
    const example = '{"invoice": 42}';
    await site.api.setType({ type: { name: SHOWN.type, customer_visible: true, example } });
    const hook = await site.hook(200, { tenant, customer_types_only: true });
    const page = await site.portal(tenant);
    await link(page, hook.receiver.url).click();
    await button(page, "Edit").click();
    await dialog(page).getByText("Transformation").click();
    await field(page, "Send each event as").selectOption("A Slack message");
    await button(page, "Preview").click();
    await shows(field(page, "What would be sent"), '"text"');
    await button(dialog(page), "Raw").click();
    await save(page);
    const past = await site.emit({ ...SHOWN, payload: '{"invoice": 7}' });
    assert.ok((await hook.received(1))[0].json.text);

    const code = (line) => ({
      JavaScript: `function handler(webhook) {\n${line}\nreturn webhook; }`,
    });
    await button(page, "Edit").click();
    await fill(page, code("webhook.payload.no.such;"));
    await button(page, "Preview").click();
    await shows(dialog(page).getByRole("alert"), /line 2: TypeError/);
    await fill(page, code("webhook.payload = ;"));
    await button(page, "Save").click();
    await shows(dialog(page).getByRole("alert"), /line 2: SyntaxError/);
    await fill(page, code("webhook.payload = { paid: `no. ${webhook.payload.invoice}` };"));
    await field(page, "Sample").selectOption("A past event");
    await fill(page, { "Event id": past });
    await button(page, "Preview").click();
    await shows(field(page, "What would be sent"), "no. 7");
    await save(page);
    await site.emit({ ...SHOWN, payload: example });
    assert.deepEqual((await hook.received(2))[1].json, { paid: "no. 42" });
  });
});

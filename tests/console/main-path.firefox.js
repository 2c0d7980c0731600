// The main path in Firefox, deployed as in production: behind a proxy that ends TLS, and with a
// receiver on HTTPS. Playwright drives only its own build of Firefox, so this uses Puppeteer.

import assert from "node:assert/strict";
import http from "node:http";
import https from "node:https";
import net from "node:net";

import puppeteer from "puppeteer-core";

import { alone, verify } from "../e2e/support.js";
import { createAuthority, startReceiver, test, until } from "../harness/index.js";
import { listen } from "../harness/sockets.js";
import { findProgram, TIMEOUT } from "./support.js";

// `target` gives the origin to forward to, which is not known until admin has started.
async function startTlsProxy(scope, { key, cert }, target) {
  const server = https.createServer({ key, cert }, (request, response) => {
    const { method, url, socket } = request;
    const headers = { ...request.headers, "x-forwarded-for": socket.remoteAddress };
    const onward = http.request(target() + url, { method, headers, agent: false }, (answer) =>
      answer.pipe(response.writeHead(answer.statusCode, answer.headers)),
    );
    request.pipe(onward.on("error", () => response.destroy()));
  });
  return `https://127.0.0.1:${(await listen(scope, server)).port}`;
}

// Whatever Firefox asks of any host but loopback goes to a proxy that hangs up.
async function startFirefox(scope) {
  const { port } = await listen(
    scope,
    net.createServer((socket) => socket.destroy()),
  );
  const browser = await puppeteer.launch({
    browser: "firefox",
    executablePath: findProgram(process.env.FIREFOX || "firefox-esr"),
    userDataDir: scope.directory(),
    env: { ...process.env, HOME: scope.directory() },
    acceptInsecureCerts: true,
    defaultViewport: { width: 1280, height: 900 },
    timeout: 4 * TIMEOUT,
    handleSIGINT: false,
    handleSIGTERM: false,
    handleSIGHUP: false,
    extraPrefsFirefox: {
      "network.proxy.type": 1,
      "network.proxy.http": "127.0.0.1",
      "network.proxy.http_port": port,
      "network.proxy.ssl": "127.0.0.1",
      "network.proxy.ssl_port": port,
      "network.proxy.allow_bypass": false,
      "network.proxy.failover_direct": false,
      "network.trr.mode": 5,
    },
  });
  scope.after(() => browser.close());
  return browser;
}

// The little of Playwright's vocabulary that this needs.
function wordsFor(page) {
  const find = (path) => page.locator(`::-p-xpath(${path})`);
  return {
    press: (name) => find(`//*[self::button or self::a][normalize-space()="${name}"]`).click(),
    check: (name) => find(`//label[contains(., "${name}")]/input`).click(),
    fill: (name, value) => page.locator(`input[name="${name}"]`).fill(value),
    text: async (selector) => (await page.waitForSelector(selector)).evaluate((it) => it.innerText),
    shows: (text) =>
      until(
        () => page.evaluate((it) => document.body.innerText.includes(it), text),
        `the page to show "${text}"`,
        TIMEOUT,
      ),
  };
}

test("an operator and a customer do their main jobs in Firefox, over TLS", async (t) => {
  const authority = await createAuthority(t);
  const identity = await authority.issue();
  const origin = await startTlsProxy(t, identity, () => site.postern.replicas.admin[0].consoleUrl);
  const settings = { console_url: origin, ca_bundle: authority.bundle };
  const site = await alone(t, { settings });
  await site.api.setType({ type: { name: "order.paid", customer_visible: true } });
  const receiver = await startReceiver(t, { status: 200, body: "thanks" }, { tls: identity });

  const page = await (await startFirefox(t)).newPage();
  page.setDefaultTimeout(TIMEOUT);
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.message));
  const { press, check, fill, text, shows } = wordsFor(page);

  await page.goto(`${origin}/#key=${site.key}`);
  await shows("Throughput");
  await press("Endpoints");
  await press("Add endpoint");
  await page.locator('dialog input[name="tenant"]').fill("acme");
  await fill("url", receiver.url);
  await check("order.paid");
  await press("Add");
  const secret = await text(".secret code");
  await press("Done");

  const order = { type: "order.paid", tenant: "acme", idempotency_key: "order-4711" };
  await site.emit({ ...order, payload: '{"order": 4711}' });
  const [request] = await receiver.received(1);
  assert.deepEqual(verify(secret, request).data, { order: 4711 });
  await fill("q", "order-4711");
  await page.keyboard.press("Enter");
  await shows("Search for");
  await press("order.paid");
  await shows("What became of it");
  await press(receiver.url);
  await shows("thanks");

  const { url } = await site.api.createPortalLink({ tenant: "acme" });
  assert.ok(url.startsWith(`${origin}/portal#`), url);
  await page.goto(url);
  await press(receiver.url);
  await press("Send a test");
  const [, probe] = await receiver.received(2);
  assert.equal(verify(secret, probe).type, "postern.endpoint.test");
  assert.deepEqual(faults, []);
});

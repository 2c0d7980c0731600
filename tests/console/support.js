// Chromium, and the words in which the tests of the console and the portal are written.

import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { delimiter, resolve } from "node:path";

import { chromium } from "playwright-core";

import { Site } from "../e2e/support.js";
import { deploy, gate, QUICK, suite, until } from "../harness/index.js";

// It only decides how soon a broken test fails.
export const TIMEOUT = 45_000;

export const PHONE = { viewport: { width: 360, height: 740 }, isMobile: true, hasTouch: true };

export function findProgram(name) {
  const paths = process.env.PATH.split(delimiter).map((folder) => resolve(folder, name));
  return (
    paths.find(existsSync) ?? assert.fail(`${name} is not installed; see scripts/install-deps`)
  );
}

// A browser that can reach nothing but loopback. It ends with this process, however that ends.
export async function startBrowser(scope) {
  const browser = await chromium.launch({
    executablePath: findProgram(process.env.CHROMIUM || "chromium"),
    args: ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost"],
    handleSIGINT: false,
    handleSIGTERM: false,
    handleSIGHUP: false,
  });
  scope.after(() => browser.close());
  return browser;
}

// A site that has a browser.
export class BrowsedSite extends Site {
  constructor(t, { postern, browser }, environment, key) {
    super(t, postern, environment, key);
    this.browser = browser;
    this.origin = postern.replicas.admin[0].consoleUrl;
  }

  // A tab that shares nothing with any other. The test fails if a page in it throws, or does
  // something that its Content-Security-Policy forbids.
  async tab(options) {
    const context = await this.browser.newContext(options);
    context.setDefaultTimeout(TIMEOUT);
    const faults = [];
    await context.exposeFunction("reportViolation", (text) => faults.push(text));
    await context.addInitScript(() =>
      addEventListener("securitypolicyviolation", ({ violatedDirective, blockedURI }) =>
        window.reportViolation(`${violatedDirective} blocked ${blockedURI}`),
      ),
    );
    const page = await context.newPage();
    page.on("pageerror", (error) => faults.push(error.stack));
    this.t.after(async () => {
      await context.close();
      assert.deepEqual(faults, []);
    });
    return page;
  }

  async visit(url, options) {
    const page = await this.tab(options);
    await page.goto(url);
    return page;
  }

  console(path = "/", { key = this.key, ...options } = {}) {
    return this.visit(`${this.origin}${path}#key=${key}`, options);
  }

  async portal(tenant, options) {
    return this.visit((await this.api.createPortalLink({ tenant })).url, options);
  }
}

// Tests that share one deployment and one browser. Each has an environment of its own. `prepare`
// gives `settings`, and anything else for the tests' second argument.
export function browsing(name, prepare, declare) {
  const setUp = async (scope) => {
    const { settings, ...rest } = await prepare(scope);
    const postern = await deploy(scope, { settings: { ...QUICK, ...settings } });
    return { postern, browser: await startBrowser(scope), ...rest };
  };
  suite(name, setUp, (test) =>
    declare((title, body) =>
      test(title, async (t, fixture) => {
        const { environment, key } = await Site.create(t, fixture.postern);
        await body(new BrowsedSite(t, fixture, environment, key), fixture);
      }),
    ),
  );
}

// `within` is a page, a frame or a part of one.
export const button = (within, name) => within.getByRole("button", { name, exact: true });
export const link = (within, name) => within.getByRole("link", { name, exact: true });
export const field = (within, name) => within.getByLabel(name, { exact: true });
export const dialog = (within) => within.getByRole("dialog");
export const card = (within, name) => within.getByRole("region", { name, exact: true });
export const rows = (within) => within.locator(".list tbody tr");

// Waits until the text is visible.
export const shows = (within, text) =>
  within.getByText(text).filter({ visible: true }).first().waitFor();

// Waits until the list has exactly `count` rows, or so many with `hasText`.
export function lists(within, count, hasText) {
  const found = rows(within).filter({ hasText });
  return until(async () => (await found.count()) === count, `${count} rows of ${found}`);
}

// Reads a value that is shown only once, and closes its dialog.
export async function takeSecret(within) {
  const secret = await dialog(within).locator(".secret code").innerText();
  await button(within, "Done").click();
  return secret;
}

// The text of every response to a tab's calls, so far.
export function recordAnswers(page) {
  const answers = [];
  page.on("requestfinished", (request) => {
    if (request.method() !== "POST") return;
    const text = request.response().then((response) => response.text());
    // A navigation discards the bodies that are still unread.
    answers.push(text.catch(() => ""));
  });
  return async () => (await Promise.all(answers)).join("\n");
}

// How many pixels wider than the screen the page is.
export const overflow = (page) =>
  page.evaluate(() => document.documentElement.scrollWidth - document.documentElement.clientWidth);

// Goes to another of the console's pages without loading it again.
export const go = (page, path) => page.evaluate((to) => history.pushState(null, "", to), path);

// The requests that a tab makes to one method from now on.
export function recordCalls(page, method) {
  const calls = [];
  page.on("request", (request) => request.url().endsWith(`/${method}`) && calls.push(request));
  return calls;
}

// The server takes the next call that `wanted` picks, and its answer never reaches the tab.
export function loseAnswer(page, method, wanted = () => true) {
  let lost = false;
  return page.route(`**/${method}`, async (route) => {
    if (lost || !wanted(route.request().postDataJSON())) return route.fallback();
    lost = true;
    await route.fetch();
    await route.abort("connectionreset");
  });
}

// Keeps a tab's calls to one method on their way, until the function that it gives is called.
export async function delayCalls(page, method) {
  const barrier = gate();
  await page.route(`**/${method}`, (route) => barrier.then(() => route.fallback()));
  return barrier.open;
}

// Saves the open form, and waits until that has worked.
export async function save(within) {
  await button(within, "Save").click();
  await dialog(within).waitFor({ state: "detached" });
}

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";

import { SHOWN, show, tenant } from "../e2e/portal-support.js";
import { verify } from "../e2e/support.js";
import { startReceiver, until } from "../harness/index.js";
import { browsing, button, dialog, field, link, lists, shows, takeSecret } from "./support.js";

const DOCS = readFileSync(new URL("../../docs/portal.md", import.meta.url), "utf8");
const [, SNIPPET] = /```js\n(.*?)```/s.exec(DOCS);

const LOGO = '<svg xmlns="http://www.w3.org/2000/svg" width="24" height="24"/>';
const LOGO_URL = "https://localhost/logo.svg";

async function prepare(scope) {
  const headers = { "content-type": "text/html" };
  const { port } = await startReceiver(scope, { status: 200, headers, body: "<h1>Host</h1>" });
  // A browser may refuse storage to another site's frames, so the second is on Postern's own site.
  const hosts = [`http://localhost:${port}`, `http://127.0.0.1:${port}`];
  const looks = { portal_name: "Initech", portal_logo_url: LOGO_URL, portal_color: "#ffd400" };
  return { hosts, settings: { portal_origins: hosts.join(), ...looks } };
}

// A tab whose requests for the logo never leave the browser.
async function openTab(site, url) {
  const page = await site.tab();
  const logo = { contentType: "image/svg+xml", body: LOGO };
  await page.context().route(LOGO_URL, (route) => route.fulfill(logo));
  await page.goto(url);
  return page;
}

async function embed(page, id, src) {
  await page.evaluate(
    (given) => document.body.append(Object.assign(document.createElement("iframe"), given)),
    { id, src, width: 900, height: 650 },
  );
  return page.frameLocator(`#${id}`);
}

// A host's page that runs the snippet in the docs. `links` has every link that it has given out.
async function hostPage(site, host, makeLink = () => site.api.createPortalLink({ tenant })) {
  const links = [await site.api.createPortalLink({ tenant })];
  const page = await openTab(site, `${host}/before`);
  await page.goto(`${host}/webhooks`);
  await page.exposeFunction("newLinkFromYourServer", async () => {
    links.push(await makeLink(links));
    return links.at(-1).url;
  });
  const frame = await embed(page, "webhooks", links[0].url);
  await page.addScriptTag({ content: SNIPPET });
  await shows(frame, "No endpoints yet");
  return { page, frame, links };
}

// Ends a link, and waits until the portal has been refused with it.
async function end(site, page, { key_id, token }) {
  const refused = page.waitForResponse(
    (it) => it.status() === 401 && it.request().headers().authorization === `Bearer ${token}`,
  );
  await site.api.revokeKey({ id: key_id });
  await refused;
}

browsing("a host's portal", prepare, (test) => {
  test("a renewal keeps a half-filled form, and Back leaves the page", async (site, { hosts }) => {
    await show(site, SHOWN.type);
    const receiver = await startReceiver(site.t);
    const { page, frame, links } = await hostPage(site, hosts[0]);
    await button(frame, "Add endpoint").click();
    await field(frame, "URL").fill(receiver.url);
    await frame.getByLabel(SHOWN.type).check();

    await end(site, page, links[0]);
    await until(() => links.length === 2);
    await shows(frame, "No endpoints yet");
    await button(frame, "Add").click();
    await takeSecret(frame);
    await shows(frame.getByRole("heading"), receiver.url);

    await page.evaluate(() => history.back());
    await lists(frame, 1, receiver.url);
    await page.evaluate(() => history.back());
    await page.waitForURL(`${hosts[0]}/before`);
    assert.equal(links.length, 2);
  });

  test("a host that answers with a dead link is asked only once", async (site, { hosts }) => {
    const { page, frame, links } = await hostPage(site, hosts[0], ([dead]) => dead);
    const tried = page.waitForResponse("**/GetOwnKey");
    await end(site, page, links[0]);
    assert.equal((await tried).status(), 401);
    await shows(frame, "This link has expired");
    await link(frame, "Deliveries").click();
    assert.equal(links.length, 2);

    links[0] = await site.api.createPortalLink({ tenant });
    await button(frame, "Try again").click();
    await shows(frame, "No deliveries yet");
    assert.equal(links.length, 3);
  });

  test("a secret outlasts its link, and another tab's link revives the page", async (site) => {
    const hook = await site.hook(200, { tenant });
    const first = await site.api.createPortalLink({ tenant });
    const page = await openTab(site, first.url);
    await link(page, hook.receiver.url).click();
    await button(page, "Rotate secret").click();
    await button(page, "Rotate").click();
    await shows(dialog(page), "Secret rotated");
    await end(site, page, first);
    await shows(page, "This link has expired");
    const secret = await takeSecret(page);

    const other = await page.context().newPage();
    for (const name of ["globex", tenant]) {
      await other.goto((await site.api.createPortalLink({ tenant: name })).url);
      await shows(other, `For ${name}.`);
    }
    await button(page, "Send a test").click();
    verify(secret, (await hook.received(1))[0]);
  });

  test("two portals on one page each keep their own token", async (site, { hosts }) => {
    const page = await openTab(site, hosts[1]);
    const frames = [];
    for (const name of [tenant, "globex"]) {
      const frame = await embed(
        page,
        name,
        (await site.api.createPortalLink({ tenant: name })).url,
      );
      await link(frame, "Deliveries").click();
      frames.push([name, frame]);
    }
    for (const [name, frame] of frames) {
      const loaded = page.waitForResponse("**/GetOwnKey");
      await frame.locator("html").evaluate(() => void setTimeout(() => location.reload()));
      assert.equal((await (await loaded).json()).tenant, name);
      await shows(frame, `For ${name}.`);
    }
  });

  test("it has the host's name, logo and colour, and can still be read", async (site) => {
    const page = await openTab(site, (await site.api.createPortalLink({ tenant })).url);
    await shows(page.getByRole("banner"), "Initech");
    await until(() => page.locator(".host img").evaluate((img) => img.naturalWidth === 24));
    const colours = await button(page, "Add endpoint").evaluate((it) => {
      const { backgroundColor, color } = getComputedStyle(it);
      return [backgroundColor, color];
    });
    assert.deepEqual(colours, ["rgb(255, 212, 0)", "rgb(0, 0, 0)"]);
  });
});

// Mail that tells a tenant's contact about its failing endpoints.

import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { readFileSync } from "node:fs";

import { createAuthority } from "../harness/index.js";
import { startSmtp } from "../harness/smtp.js";
import { ageFailures } from "../harness/storage/index.js";
import { allOf, ONCE, PATIENT } from "./history-support.js";
import { inbox } from "./pull-support.js";
import { Hook, pluck, range, refused, sharing } from "./support.js";
import { code } from "./transformations-support.js";

const mail_from = "webhooks@host.test";
const login = { username: "postern", password: "pass word é" };
const tenant = "acme";
const CONTACT = "ops@acme.test";

const mailer = async (site, server, fields) =>
  new Hook(
    site,
    await site.api.createEndpoint({
      endpoint: { kind: "EMAIL", url: server.url, mail_from, ...fields },
    }),
  );

async function withTls(site, scheme, options) {
  const authority = await createAuthority(site.t);
  const server = await startSmtp(site.t, { scheme, tls: await authority.issue(), ...options });
  return { server, tls: { ca_certificates: readFileSync(authority.bundle, "utf8") }, authority };
}

async function testMail(hook) {
  await hook.site.api.sendTestEvent({ endpoint_id: hook.id });
  return (await hook.attempted(1))[0];
}

const register = ({ api }, id = tenant, contact_email = CONTACT) =>
  api.setTenant({ tenant: { id, contact_email } });

// An endpoint with one delivery that has failed, and waits.
async function failing(site, fields = { tenant }, interval = "61 minutes") {
  const type = randomUUID();
  const hook = await site.hook(500, { types: [type], policy: PATIENT, ...fields });
  await site.emit({ type, tenant: fields.tenant, payload: '{"private":"418093"}' });
  await hook.attempted(1);
  await ageFailures(site, hook, interval);
  return hook;
}

const retry = async (hook) => hook.site.api.retryDelivery({ id: (await hook.deliveries())[0].id });

// Runs the chore twice, which must repeat nothing. Gives the kind of every notice so far, oldest first.
async function notices(site) {
  await site.run(["chores", "run", "notices"]);
  await site.api.runChore({ name: "notices" });
  const events = await allOf(site.api.listEvents, { type: "postern.notice.*" });
  return events.map(({ type }) => type.split(".")[2]).reverse();
}

function noticeTests(test) {
  test("a contact hears once each that an endpoint fails, gives up and recovers", async (site) => {
    const server = await startSmtp(site.t);
    await mailer(site, server);
    await register(site);
    const hook = await failing(site, { tenant }, "50 minutes");
    assert.deepEqual(await notices(site), []);

    await ageFailures(site, hook, "61 minutes");
    assert.deepEqual(await notices(site), ["failing"]);
    const [mail] = await server.received(1);
    assert.deepEqual([mail.sender, mail.recipients], [mail_from, [CONTACT]]);
    assert.deepEqual([mail.from.address, pluck(mail.to, "address")], [mail_from, [CONTACT]]);
    assert.ok(mail.messageId && mail.date);
    for (const fact of [hook.id, new URL(hook.endpoint.url).origin, "500"])
      assert.ok(mail.text.includes(fact), fact);
    assert.doesNotMatch(mail.text, /418093|\/hook/);

    await hook.update({ policy: ONCE });
    await retry(hook);
    await hook.settled(1);
    assert.deepEqual(await notices(site), ["failing", "giving_up"]);
    await server.received(2);

    hook.receiver.answer = 200;
    await retry(hook);
    await hook.having(1, ({ state }) => state === "DELIVERED");
    assert.deepEqual(await notices(site), ["failing", "giving_up", "recovered"]);
    assert.match(pluck(await server.received(3), "subject").join(), /failing.*given up.*recovered/);
  });

  test("a contact hears of giving up, though a newer delivery was cancelled", async (site) => {
    const server = await startSmtp(site.t);
    await mailer(site, server);
    await register(site);
    const hook = await failing(site);
    assert.deepEqual(await notices(site), ["failing"]);
    await server.received(1);
    await hook.update({ policy: ONCE });
    await retry(hook);
    await hook.settled(1);

    await hook.update({ transformation: code("webhook.cancel = true;") });
    await site.emit({ type: hook.endpoint.types[0], tenant });
    assert.equal((await hook.settled(2))[1].exhausted_reason, "CANCELLED");
    assert.deepEqual(await notices(site), ["failing", "giving_up"]);
    assert.match((await server.received(2))[1].subject, /given up/);
  });

  test("nobody is mailed without a mail server or an address, or about the host's own endpoints", async (site) => {
    await register(site);
    const first = await failing(site);
    assert.deepEqual(await notices(site), []);
    await site.api.deleteEndpoint({ id: first.id });

    await mailer(site, await startSmtp(site.t));
    await register(site, "silent", "");
    for (const fields of [
      { tenant: "silent" },
      { tenant: "unknown" },
      { tenant, internal: true },
      {},
    ])
      await failing(site, fields);
    await ageFailures(site, await inbox(site, { tenant }), "2 hours");
    assert.deepEqual(await notices(site), []);
  });

  test("a tenant gets six notices a day at most, and another still gets its own", async (site) => {
    const server = await startSmtp(site.t);
    await mailer(site, server);
    await register(site);
    await Promise.all(range(8).map(() => failing(site)));
    await notices(site);
    await register(site, "other", "ops@other.test");
    await failing(site, { tenant: "other" });

    assert.equal((await notices(site)).length, 7);
    assert.deepEqual(
      pluck(await server.received(7), "recipients")
        .flat()
        .sort(),
      [...Array(6).fill(CONTACT), "ops@other.test"],
    );
  });

  test("a mail is retried after a 4xx, and a 5xx ends it without harming the server's health", async (site) => {
    const deferrals = [451];
    const refusal = (address) => (address === CONTACT ? deferrals.pop() : 550);
    const server = await startSmtp(site.t, { refusal });
    const hook = await mailer(site, server);
    await register(site);
    await failing(site);
    await notices(site);
    await hook.settled(1);
    await register(site, "gone", "nobody@gone.test");
    await failing(site, { tenant: "gone" });
    await notices(site);

    const [deferred, unfit] = await hook.settled(2);
    assert.deepEqual([deferred.state, deferred.attempt_count], ["DELIVERED", 2]);
    assert.deepEqual([unfit.exhausted_reason, unfit.attempt_count], ["UNFIT", 1]);
    assert.match(unfit.attempts[0].error, /550/);
    assert.equal((await hook.health()).consecutive_failures, 0);
  });
}

function serverTests(test) {
  for (const scheme of ["smtp+starttls", "smtps"]) {
    test(`${scheme} logs in over TLS, and a test mails the sender itself`, async (site) => {
      const { server, authority } = await withTls(site, scheme, { login });
      const { stdout } = await site.run([
        ...[
          "endpoints",
          "create",
          "--kind",
          "email",
          "--url",
          server.url,
          "--mail-from",
          mail_from,
        ],
        ...["--username", login.username, "--password", login.password, "--json"],
        ...["--tls-ca-certificates", `@${authority.bundle}`],
      ]);
      assert.ok(!stdout.includes(login.password));
      assert.equal((await testMail(new Hook(site, JSON.parse(stdout)))).state, "DELIVERED");
      const [{ secure, user, recipients }] = server.mails;
      assert.deepEqual([secure, user, recipients], [true, login.username, [mail_from]]);
    });
  }

  test("no password goes to a server that lacks STARTTLS, or that is not trusted", async (site) => {
    const plain = await startSmtp(site.t, { scheme: "smtp+starttls", login });
    const { server: unknown } = await withTls(site, "smtp+starttls", { login });
    for (const [server, cause] of [
      [plain, /TLS/i],
      [unknown, /certificate/],
    ]) {
      const { attempts } = await testMail(await mailer(site, server, { login, policy: ONCE }));
      assert.match(attempts[0].error, cause);
      assert.deepEqual([server.usernames, server.mails], [[], []]);
    }
  });

  test("a wrong password says which settings to check", async (site) => {
    const { server, tls } = await withTls(site, "smtp+starttls", { login });
    const fields = { tls, login: { ...login, password: "wrong" }, policy: ONCE };
    const { attempts } = await testMail(await mailer(site, server, fields));
    assert.match(attempts[0].error, /check login\.username and login\.password$/);
  });

  test("only an operator's key makes a mail endpoint", async (site) => {
    const api = await site.clientWith(["READ", "MANAGE_ENDPOINTS"]);
    await refused(mailer({ api }, await startSmtp(site.t)), "PERMISSION_DENIED");
  });
}

sharing("notices", { settings: { chore_notices: false } }, (test) => {
  for (const declare of [noticeTests, serverTests]) declare(test);
});

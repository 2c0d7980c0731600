import assert from "node:assert/strict";
import { X509Certificate } from "node:crypto";

import { createAuthority, millis, scrape, startReceiver, suite, until } from "../harness/index.js";
import { startTokenServer } from "../harness/token-server.js";
import { ONCE, presenting } from "./destination-support.js";
import { alone, DAY, Hook, invalid, pluck, Site, verify } from "./support.js";

const NAMES = "DNS:client.invalid";

const certificateOf = ({ cert }) => new X509Certificate(cert);

// The sender trusts `common`, and knows nothing of `own`.
async function setUp(scope) {
  const [common, own] = [await createAuthority(scope), await createAuthority(scope)];
  const settings = {
    ca_bundle: common.bundle,
    metrics_listen: "127.0.0.1:0",
    request_timeout: "40s",
  };
  return { postern: (await alone(scope, { settings })).postern, common, own };
}

// A receiver that notes on each request whose certificate its connection has, if anyone's.
async function startOrigin(t, authority, options) {
  const tls = { ...(await authority.issue()), requestCert: true, rejectUnauthorized: false };
  const origin = await startReceiver(t, 200, { tls: { ...tls, ...options } });
  origin.answer = (request, { socket }) => {
    request.peer = socket.getPeerCertificate().fingerprint256;
    return { status: 200, headers: origin.closing ? { connection: "close" } : {} };
  };
  return origin;
}

async function register(site, origin, tenant, tls) {
  const policy = { max_attempts: 1, breaker_threshold: 0 };
  const endpoint = await site.postern.endpoint(origin, { tenant, tls, policy }, site.api);
  return Object.assign(new Hook(site, endpoint, origin), { tenant, sent: 0 });
}

// Emits for the hook's tenant, and gives the only attempt.
async function attempt(hook) {
  await hook.site.emit({ tenant: hook.tenant });
  return (await hook.settled(++hook.sent)).at(-1).attempts[0];
}

suite("an endpoint's own TLS", setUp, (declare) => {
  const test = (title, body) =>
    declare(title, async (t, fixture) => body(await Site.create(t, fixture.postern), fixture));

  test("a receiver that demands a certificate takes only the endpoint that has one", async (site, {
    common,
    own,
  }) => {
    const tls = { ...(await common.issue()), ca: own.pem, requestCert: true };
    const fields = { tls: presenting(await own.issue(NAMES)), ...ONCE };
    const [known, unknown] = [
      await site.hook(200, fields, { tls }),
      await site.hook(200, ONCE, { tls }),
    ];
    await site.emit();
    verify(known.secret, (await known.received(1))[0]);
    assert.equal((await unknown.settled(1))[0].state, "EXHAUSTED");
    assert.deepEqual(unknown.requests, []);
  });

  test("a private authority takes the place of the sender's, and names are still checked", async (site, {
    common,
    own,
  }) => {
    const tls = { ca_certificates: own.pem };
    const to = async (tenant, identity) =>
      attempt(
        await register(site, await startReceiver(site.t, 200, { tls: identity }), tenant, tls),
      );
    assert.equal((await to("a", await own.issue())).status_code, 200);
    assert.match((await to("b", await common.issue())).error, /certificate/i);
    assert.match((await to("c", await own.issue("DNS:other.invalid"))).error, /name/i);
  });

  test("beside a private authority, the sender's still serves for the token server", async (site, {
    common,
    own,
  }) => {
    const server = await startTokenServer(site.t, { tls: await common.issue() });
    const oauth2 = { token_url: server.url, client_id: "postern", client_secret: "s3cret" };
    const fields = { oauth2, tls: { ca_certificates: own.pem }, ...ONCE };
    const hook = await site.hook(200, fields, { tls: await own.issue() });
    const stranger = await site.hook(200, fields, { tls: await common.issue() });
    await site.emit();
    assert.equal((await hook.settled(1))[0].attempts[0].error, "");
    assert.match(hook.requests[0].headers.authorization, /^Bearer /);
    assert.match((await stranger.settled(1))[0].attempts[0].error, /^(?!oauth2).*certificate/i);
  });

  for (const maxVersion of ["TLSv1.2", "TLSv1.3"]) {
    test(`in ${maxVersion}, no connection or session lends a tenant's certificate to another`, async (site, {
      common,
      own,
    }) => {
      const origin = await startOrigin(site.t, common, { maxVersion });
      const identities = { a: await own.issue(NAMES), b: await own.issue(NAMES), c: undefined };
      const hooks = [];
      for (const [tenant, identity] of Object.entries(identities)) {
        hooks.push(await register(site, origin, tenant, identity && presenting(identity)));
      }
      // Connections are first kept, and then closed, after which a session could be resumed.
      for (const closing of [false, false, true, true]) {
        origin.closing = closing;
        for (const hook of hooks) assert.equal((await attempt(hook)).error, "");
      }
      for (const { json, peer } of origin.requests) {
        const identity = identities[json.tenant];
        assert.equal(peer, identity && certificateOf(identity).fingerprint256, json.tenant);
      }
      const ports = pluck(origin.requests, "remotePort");
      assert.deepEqual(ports.slice(3, 6), ports.slice(0, 3), "each keeps its own connection");
    });

    test(`in ${maxVersion}, no connection or session lends a tenant's trust to another`, async (site, {
      common,
      own,
    }) => {
      for (const [name, authority, trusting, wary] of [
        ["private", own, { ca_certificates: own.pem }, undefined],
        ["common", common, undefined, { ca_certificates: own.pem }],
      ]) {
        const origin = await startOrigin(site.t, authority, { maxVersion });
        const first = await register(site, origin, `${name}-trusting`, trusting);
        const second = await register(site, origin, `${name}-wary`, wary);
        for (const closing of [false, true]) {
          origin.closing = closing;
          assert.equal((await attempt(first)).error, "");
          assert.match((await attempt(second)).error, /certificate/i);
        }
        assert.equal(origin.requests.length, 2);
      }
    });
  }

  test("a certificate that is replaced or dropped is not presented again", async (site, {
    common,
    own,
  }) => {
    const origin = await startOrigin(site.t, common);
    const identities = [await own.issue(NAMES), await own.issue(NAMES)];
    const hook = await register(site, origin, "a", presenting(identities[0]));
    await attempt(hook);
    await hook.update({ tls: presenting(identities[1]) });
    await attempt(hook);
    await hook.update({}, ["tls"]);
    await attempt(hook);
    const fingerprints = identities.map((it) => certificateOf(it).fingerprint256);
    assert.deepEqual(pluck(origin.requests, "peer"), [...fingerprints, undefined]);
  });

  test("a certificate near its end shows in health and metrics, until it is replaced", async (site, {
    common,
    own,
  }) => {
    const origin = await startOrigin(site.t, common);
    const endingIn = (days) => own.issue(NAMES, { endsIn: (days * DAY) / 1000 });
    await invalid(
      register(site, origin, "a", presenting(await endingIn(-1))),
      /tls\.client_certificate/,
    );

    const [soon, later] = [await endingIn(13), await endingIn(15)];
    const hook = await register(site, origin, "a", presenting(soon));
    const [sweeper] = site.postern.replicas.sweeper;
    const shows = async (identity, expiring) => {
      const { certificate_expires_at, certificate_expiring } = await hook.health();
      assert.equal(millis(certificate_expires_at), Date.parse(certificateOf(identity).validTo));
      assert.equal(certificate_expiring, expiring);
      // A sweeper reads its gauges as it starts, and then only now and again.
      await sweeper.restart();
      const gauge = async () => (await scrape(sweeper)).postern_endpoint_certificates_expiring;
      await until(async () => (await gauge()) === Number(expiring), "the gauge to agree");
    };
    await shows(soon, true);
    await hook.update({ tls: presenting(later) });
    await shows(later, false);
  });
});

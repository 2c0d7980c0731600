import assert from "node:assert/strict";

import { invalid } from "../e2e/support.js";
import { startReceiver } from "../harness/index.js";
import { startDeadEnd, startDoor } from "./door.js";
import { keepsPromises } from "./promises.js";
import { against, DENIED, DENIED_BY_SENDER, ONCE, Outlet } from "./support.js";

async function open(_, { t }) {
  const receiver = await startReceiver(t);
  const door = await startDoor(t, receiver.port);
  return {
    door,
    fields: (address = door.address) => ({
      url: `http://${address}/hook`,
      wire_profile: { type_header: "webhook-type" },
    }),
    read: async () => [...receiver.requests],
  };
}

const noServer = () => {};

against("HTTP", noServer, (test) => {
  keepsPromises(test, { name: "HTTP", open });

  test("the guard refuses a token server, at registration and in the sender", async (site) => {
    const destination = await open(undefined, site);
    const using = ({ address }) =>
      Outlet.create(site, destination, {
        oauth2: { token_url: `http://${address}/token`, client_id: "id", client_secret: "secret" },
        ...ONCE,
      });
    const denied = await startDeadEnd(site.t, DENIED);
    await invalid(using(denied), /oauth2\.token_url: .*denied_cidrs/);

    const deadEnd = await startDeadEnd(site.t, DENIED_BY_SENDER);
    const outlet = await using(deadEnd);
    const { refused, error } = await outlet.tested();
    assert.match(error, /^oauth2 token server: .*denied_cidrs/);
    assert.ok(refused);
    assert.equal((await outlet.health()).consecutive_failures, 0);
    assert.equal(denied.connections + deadEnd.connections, 0);
    assert.deepEqual(await outlet.read(), []);
  });
});

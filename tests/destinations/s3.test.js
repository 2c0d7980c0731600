import assert from "node:assert/strict";

import { pluck, verify } from "../e2e/support.js";
import { elements, REGION } from "../harness/destinations/aws.js";
import { BUCKET, startSeaweed } from "../harness/destinations/seaweed.js";
import { newName } from "../harness/destinations/server.js";
import { startDoor } from "./door.js";
import { keepsPromises } from "./promises.js";
import { against, idOf, ONCE, Outlet, payloadOfSize } from "./support.js";

const METADATA = "x-amz-meta-";

const pathOf = (key) => `/${BUCKET}/${key.split("/").map(encodeURIComponent).join("/")}`;

async function startStore(scope) {
  const client = await startSeaweed(scope);
  return { client, door: await startDoor(scope, client.port) };
}

// `rest` goes on after the destination's own folder, as it would be typed in a URL.
async function open({ client, door }, _, rest = "/") {
  const folder = newName();
  const aws = { ...client.key, region: REGION };
  const fetchObject = async (key) => {
    const { text, headers } = await client.send("s3", { path: pathOf(key) });
    const metadata = Object.entries(headers)
      .filter(([name]) => name.startsWith(METADATA))
      .map(([name, value]) => [name.slice(METADATA.length), value]);
    const name = key.slice(folder.length);
    return { text, headers: Object.fromEntries(metadata), name, type: headers["content-type"] };
  };
  return {
    door,
    fields: (address = door.address) => ({
      kind: "S3",
      url: `http://${address}/${BUCKET}/${folder}${rest}`,
      aws,
    }),
    async read() {
      const listing = await client.send("s3", { path: `/${BUCKET}?list-type=2&prefix=${folder}/` });
      return Promise.all(elements(listing.text, "Key").map(fetchObject));
    },
  };
}

against("S3", startStore, (test) => {
  const credentials = ["aws.access_key_id", "aws.secret_access_key"];
  keepsPromises(test, { name: "S3", open, deduplicates: true, credentials });

  for (const [rest, prefix] of [
    ["", "/"],
    ["/a/b/", "/a/b/"],
    ["/day=2025-01-01/at:noon", "/day=2025-01-01/at:noon/"],
    ["/caf%C3%A9%20(1)+x/", "/café (1)+x/"],
  ]) {
    test(`S3: an object is named by its delivery, under the prefix "${rest}"`, async (site, store) => {
      const outlet = await Outlet.create(site, await open(store, site, rest), ONCE);
      await site.emitMany(2);
      const objects = await outlet.delivered(2);
      const names = objects.map((object) => `${prefix}${idOf(object)}.json`);
      assert.deepEqual(pluck(objects, "name"), names);
      assert.deepEqual(pluck(objects, "type"), ["application/json", "application/json"]);
    });
  }

  test("S3: the largest payload arrives", async (site, store) => {
    const outlet = await Outlet.create(site, await open(store));
    await site.emit({ payload: payloadOfSize(1 << 20) });
    const [object] = await outlet.delivered(1);
    assert.equal(JSON.stringify(verify(outlet.secret, object).data).length, 1 << 20);
  });
});

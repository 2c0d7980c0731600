// Words for the tests of pull endpoints.

import { duration, until } from "../harness/index.js";
import { ageLeases } from "../harness/storage/index.js";
import { Hook, HOUR, pluck } from "./support.js";

export const leasesOf = (deliveries) => ({ leases: pluck(deliveries, "lease") });
export const numberOf = ({ payload }) => JSON.parse(payload).n;

// A pull endpoint, as its listeners see it. Leases outlast the test unless it says otherwise.
class Inbox extends Hook {
  async claim(fields, options) {
    const request = { endpoint_id: this.id, lease_length: duration(HOUR), ...fields };
    return (await this.site.api.claim(request, options)).deliveries;
  }

  // Claims until it holds `count` deliveries.
  async take(count, fields) {
    const held = [];
    await until(async () => {
      const limit = count - held.length;
      held.push(...(await this.claim({ limit, wait: duration(1000), ...fields })));
      return held.length >= count;
    }, `${count} deliveries to claim`);
    return held;
  }

  async ack(deliveries) {
    return (await this.site.api.ack(leasesOf(deliveries))).lost;
  }

  // Brings the end of its leases closer.
  age(interval) {
    return ageLeases({ db: this.site.db, id: this.id }, interval);
  }
}

export async function inbox(site, fields) {
  return new Inbox(site, await site.postern.endpoint({}, { kind: "PULL", ...fields }, site.api));
}

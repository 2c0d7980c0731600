// Bursts, which fill a batch, and make the services run the statements that share one among
// tenants. Each step is given a Site in an environment of its own.

import { until } from "../../harness/index.js";
import { archiveNewChain } from "./archive.js";

export const BURSTS = {
  async fallingDueTogether({ db, api, environment }) {
    await db.query(
      `SELECT postern.emit('unwanted', '{}', environment => $1, deliver_at => now() + '100 ms')
       FROM generate_series(1, 2000)`,
      [environment],
    );
    await until(async () => (await api.listUsage()).usage[0]?.events === 2000);
  },

  async crowdingAnEndpoint(site) {
    const hook = await site.hook();
    await hook.pause();
    await site.emitMany(300, (n) => ({ tenant: `tenant ${n % 3}` }));
    await hook.written(300);
    await hook.resume();
    await hook.received(300);
  },

  archivingALongChain: (site) => archiveNewChain(site, 2500),
};

import assert from "node:assert/strict";

import { duration, millis, until } from "../harness/index.js";
import { ageDeliveries } from "../harness/storage/index.js";
import { inbox, leasesOf } from "./pull-support.js";
import { assertBetween, DAY, HOUR, invalid, MINUTE, pluck, sharing, Site } from "./support.js";

const sum = (points, field) => pluck(points, field).reduce((a, b) => a + b);

const counted = ({ api }, attempts, request) =>
  until(async () => {
    const { points } = await api.getTraffic(request);
    return sum(points, "delivered") + sum(points, "failed") >= attempts && points;
  }, `${attempts} attempts in the traffic`);

sharing("traffic", { replicas: { dispatcher: 2, sender: 2 } }, (test) => {
  test("counts each attempt of its environment once, a listener's too", async (site) => {
    const other = await Site.create(site.t, site.postern);
    await other.hook();
    await other.emitMany(7);
    await site.hook();
    await site.hook(500, { policy: { max_attempts: 2, breaker_threshold: 0 } });
    const box = await inbox(site);
    await site.emitMany(20);
    await site.api.release(leasesOf(await box.take(20)));
    await site.api.fail({ ...leasesOf(await box.take(3)), error: "no", permanent: true });
    await box.ack(await box.take(17));

    await counted(other, 7);
    for (const window of [undefined, duration(7 * DAY)]) {
      const points = await counted(site, 80, { window });
      assert.deepEqual([sum(points, "delivered"), sum(points, "failed")], [37, 43]);
    }
  });

  test("gives a delivery's whole wait as its latency, to within 10%", async (site) => {
    const box = await inbox(site);
    await site.emit();
    await box.written(1);
    await ageDeliveries(site, "100 minutes");
    await box.ack(await box.take(1));

    const points = await counted(site, 1);
    const [point, ...others] = points.filter(({ latency_p50 }) => latency_p50);
    assert.deepEqual(others, []);
    for (const latency of [point.latency_p50, point.latency_p99]) {
      assertBetween(millis(latency), 90 * MINUTE, 111 * MINUTE);
    }
  });

  test("covers any window with at most 120 even steps, up to the present", async ({ api }) => {
    for (const window of [1000, MINUTE, HOUR, 2 * HOUR, 2 * HOUR + 1, DAY, 7 * DAY]) {
      const before = Date.now();
      const traffic = await api.getTraffic({ window: duration(window) });
      const [step, times] = [millis(traffic.step), pluck(traffic.points, "time").map(millis)];
      assert.ok(step % MINUTE === 0 && times.length <= 120 && times.length * step >= window);
      assert.ok(times.every((time, i) => time === times[0] + i * step));
      assertBetween(times.at(-1), before - step, Date.now());
    }
    for (const window of [-1000, 7 * DAY + 1000].map(duration)) {
      await invalid(api.getTraffic({ window }), /^window: /);
    }
  });
});

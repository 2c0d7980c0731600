import type { Traffic } from "@api/usage";

import { count, precisely, seconds } from "../lib/format";
import { setParams, SPANS, useParams } from "../lib/params";
import { useQuery } from "../lib/query";
import { Select, SPAN_OPTIONS } from "../ui/filters";
import { Loaded } from "../ui/loaded";
import { Card } from "../ui/parts";
import { usage } from "./api";
import { Chart, type ChartStyle } from "./chart";

const DEFAULT_WINDOW = "1h";

const DELIVERED: ChartStyle = {
  kind: "bars",
  format: count,
  series: [{ label: "Delivered", colour: "--chart-main" }],
};
const FAILED: ChartStyle = {
  kind: "bars",
  format: count,
  series: [{ label: "Failed", colour: "--chart-bad" }],
};
const LATENCY: ChartStyle = {
  kind: "lines",
  format: precisely,
  series: [
    { label: "p50", colour: "--chart-main" },
    { label: "p99", colour: "--chart-other" },
  ],
};

function useWindow(): string {
  const { window = "" } = useParams();
  return SPANS.has(window) ? window : DEFAULT_WINDOW;
}

export function WindowFilter() {
  return (
    <Select
      label="Period of the charts"
      value={useWindow()}
      options={SPAN_OPTIONS}
      onChange={(window) => setParams({ window })}
    />
  );
}

function Total({ value, note }: { value: string; note: string }) {
  return (
    <p class="total">
      <strong>{value}</strong> <span class="muted">{note}</span>
    </p>
  );
}

/** It is never rounded, since it is the unit of every bar. */
function stepName(length: number): string {
  return length === 60 ? "minute" : `${length / 60} minutes`;
}

function Charts({ traffic: { points, step } }: { traffic: Traffic }) {
  const sum = (values: number[]) => values.reduce((a, b) => a + b, 0);
  const times = points.map(({ time }) => Number(time?.seconds));
  const delivered = points.map((point) => Number(point.delivered));
  const failed = points.map((point) => Number(point.failed));
  const p50 = points.map(({ latencyP50 }) => (latencyP50 ? seconds(latencyP50) : null));
  const p99 = points.map(({ latencyP99 }) => (latencyP99 ? seconds(latencyP99) : null));
  const attempts = sum(delivered) + sum(failed);
  const share = attempts > 0 ? `, ${((100 * sum(failed)) / attempts).toFixed(1)}%` : "";
  const median = p50.findLast((value) => value !== null);
  const each = step && <small>per {stepName(seconds(step))}</small>;
  return (
    <div class="charts">
      <Card title="Throughput" aside={each}>
        <Total value={count(sum(delivered))} note="delivered" />
        <Chart style={DELIVERED} data={[times, delivered]} />
      </Card>
      <Card title="Failures" aside={each}>
        <Total value={count(sum(failed))} note={`of ${count(attempts)} attempts${share}`} />
        <Chart style={FAILED} data={[times, failed]} />
      </Card>
      <Card title="Latency" aside={<small>until delivered</small>}>
        {median === undefined ? (
          <Total value="–" note="nothing was delivered" />
        ) : (
          <Total value={precisely(median)} note="latest median" />
        )}
        <Chart style={LATENCY} data={[times, p50, p99]} />
      </Card>
    </div>
  );
}

export function TrafficCharts() {
  const span = SPANS.get(useWindow())?.seconds ?? 0;
  const window = { seconds: BigInt(span) };
  const query = useQuery(span, (call) => usage.getTraffic({ window }, call), 5000);
  return <Loaded query={query}>{(traffic) => <Charts traffic={traffic} />}</Loaded>;
}

import { useLayoutEffect, useRef } from "preact/hooks";
import uPlot from "uplot";

import { theme } from "../lib/theme";

const HEIGHT = 170;
const FONT = "11px Inter, system-ui, sans-serif";
const COMPACT = new Intl.NumberFormat("en", { notation: "compact" });
const CLOCK = new Intl.DateTimeFormat(undefined, { timeStyle: "short", hourCycle: "h23" });
const DAY = new Intl.DateTimeFormat(undefined, { month: "short", day: "numeric" });
const WHOLE_STEPS = Array.from({ length: 10 }, (_, i) => [1, 2, 5].map((n) => n * 10 ** i)).flat();

export interface ChartStyle {
  kind: "bars" | "lines";
  format: (value: number) => string;
  /** Each `colour` names a CSS variable. */
  series: { label: string; colour: string }[];
}

/** A canvas knows neither variables nor light-dark(), so an element works the colour out. */
function painter(host: HTMLElement, variable: string): () => string {
  return () => {
    host.style.outlineColor = `var(${variable})`;
    return getComputedStyle(host).outlineColor;
  };
}

/** Midnight is named by its day, so that a long period shows which day is which. */
function tickName(time: number): string {
  const date = new Date(time * 1000);
  return (date.getHours() || date.getMinutes() ? CLOCK : DAY).format(date);
}

function options(host: HTMLElement, { kind, format, series }: ChartStyle): uPlot.Options {
  const bars = kind === "bars";
  const axis = { font: FONT, stroke: painter(host, "--muted"), ticks: { show: false } };
  const halfStep = ({ data: [times] }: uPlot) => ((times[1] ?? 0) - (times[0] ?? 0)) / 2;
  return {
    width: host.clientWidth,
    height: HEIGHT,
    padding: [10, 14, 0, 0],
    cursor: { y: false, drag: { x: false }, sync: { key: "traffic" } },
    scales: {
      x: { range: (plot, min, max) => [min - halfStep(plot), max + halfStep(plot)] },
      y: { range: (_plot, _min, max) => [0, max > 0 ? max * 1.1 : 1] },
    },
    axes: [
      {
        ...axis,
        size: 26,
        space: 60,
        grid: { show: false },
        values: (_plot, times) => times.map(tickName),
      },
      {
        ...axis,
        size: bars ? 42 : 56,
        grid: { stroke: painter(host, "--line"), width: 1 },
        ...(bars && { incrs: WHOLE_STEPS }),
        values: (_plot, values) => values.map((it) => (bars ? COMPACT.format(it) : format(it))),
      },
    ],
    series: [
      {
        label: "At",
        value: (_plot, time: number | null) =>
          time === null ? "" : `${DAY.format(time * 1000)} ${CLOCK.format(time * 1000)}`,
      },
      ...series.map(({ label, colour }): uPlot.Series => {
        const paint = painter(host, colour);
        const value = (_plot: uPlot, it: number | null) => (it === null ? "" : format(it));
        const shape = bars
          ? { paths: uPlot.paths.bars?.({ size: [0.75] }), fill: paint, width: 0 }
          : { width: 1.5 };
        const points = { show: !bars, size: 3, fill: paint };
        return { label, value, stroke: paint, points, ...shape };
      }),
    ],
  };
}

/** `data` is times in seconds, and then the values of each series. */
export function Chart({ style, data }: { style: ChartStyle; data: uPlot.AlignedData }) {
  const host = useRef<HTMLDivElement>(null);
  const plot = useRef<uPlot>();

  useLayoutEffect(() => {
    const element = host.current;
    if (!element) return;
    const empty: uPlot.AlignedData = [[], ...style.series.map(() => [])];
    const chart = (plot.current = new uPlot(options(element, style), empty, element));
    const size = new ResizeObserver(() =>
      chart.setSize({ width: element.clientWidth, height: HEIGHT }),
    );
    size.observe(element);
    const repaint = () => chart.redraw();
    const system = matchMedia("(prefers-color-scheme: dark)");
    system.addEventListener("change", repaint);
    const unsubscribe = theme.subscribe(repaint);
    return () => {
      unsubscribe();
      system.removeEventListener("change", repaint);
      size.disconnect();
      chart.destroy();
    };
  }, [style]);

  useLayoutEffect(() => plot.current?.setData(data), [data]);

  const names = style.series.map(({ label }) => label).join(" and ");
  return <div ref={host} class="chart" role="img" aria-label={`${names} over time`} />;
}

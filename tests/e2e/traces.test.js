// Spans for an event's wait and its attempts, sent to an OTLP collector.

import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";

// The messages that OpenTelemetry generates from opentelemetry-proto.
import definitions from "@opentelemetry/otlp-transformer/build/src/generated/root.js";

import {
  deploy,
  HANG,
  QUICK,
  RESET,
  scrape,
  startReceiver,
  suite,
  until,
} from "../harness/index.js";
import { inTurn, pluck, Site } from "./support.js";

const { ExportTraceServiceRequest } = definitions.opentelemetry.proto.collector.trace.v1;
const { SpanKind } = definitions.opentelemetry.proto.trace.v1.Span;
const { StatusCode } = definitions.opentelemetry.proto.trace.v1.Status;

const ACCEPTED = { status: 200, headers: { "content-type": "application/json" }, body: "{}" };

function newParent(flags = "01") {
  const [trace, span] = [16, 8].map((bytes) => randomBytes(bytes).toString("hex"));
  return { trace, span, traceparent: `00-${trace}-${span}-${flags}` };
}

// A field that the definitions lack, or a value of another type, would not survive being encoded.
// Ids are in hex, which the library takes for base64 and gives back as they were.
function assertOtlp(request) {
  const encoded = ExportTraceServiceRequest.encode(ExportTraceServiceRequest.fromObject(request));
  const decoded = ExportTraceServiceRequest.decode(encoded.finish());
  const again = ExportTraceServiceRequest.toObject(decoded, { longs: String, bytes: String });
  const asText = (value) =>
    JSON.parse(JSON.stringify(value), (key, each) => (key === "intValue" ? String(each) : each));
  assert.deepEqual(asText(again), asText(request));
}

const spansAt = ({ requests }) =>
  requests
    .flatMap(({ json }) => json.resourceSpans)
    .flatMap(({ scopeSpans }) => scopeSpans)
    .flatMap(({ spans }) => spans);

const spansOf = (collector, { trace }, count) =>
  until(() => {
    const spans = spansAt(collector).filter(({ traceId }) => traceId === trace);
    return spans.length >= count && spans;
  }, `${count} spans`);

const attributesOf = ({ attributes }) =>
  Object.fromEntries(attributes.map(({ key, value }) => [key, `${Object.values(value)}`]));

async function setUp(scope) {
  const collector = await startReceiver(scope, ACCEPTED);
  const settings = {
    ...QUICK,
    otlp_url: new URL(collector.url).origin,
    otlp_headers: "x-token=s3cr3t==,x-team=a",
    metrics_listen: "127.0.0.1:0",
  };
  return { collector, postern: await deploy(scope, { settings }) };
}

function traceTests(test) {
  test("a sampled event gets a span for its wait and each attempt", async (site, collector) => {
    const hook = await site.hook(inTurn(500));
    const parent = newParent();
    const event = await site.emit({ traceparent: parent.traceparent, payload: '"private"' });
    const [delivery] = await hook.settled(1);

    const spans = await spansOf(collector, parent, 3);
    const names = ["postern.attempt", "postern.attempt", "postern.wait"];
    assert.deepEqual(pluck(spans, "name").sort(), names);
    assert.equal(new Set(pluck(spans, "spanId")).size, 3);
    for (const { spanId, parentSpanId, startTimeUnixNano, endTimeUnixNano } of spans) {
      assert.match(spanId, /^[0-9a-f]{16}$/);
      assert.equal(parentSpanId, parent.span);
      assert.ok(BigInt(startTimeUnixNano) <= BigInt(endTimeUnixNano));
      assert.ok(Math.abs(startTimeUnixNano / 1e6 - Date.now()) < 600_000);
    }
    for (const { number, status, headers } of hook.requests) {
      const span = spans.find(
        ({ spanId }) => headers.traceparent === `00-${parent.trace}-${spanId}-01`,
      );
      assert.equal(span.kind, SpanKind.SPAN_KIND_CLIENT);
      assert.equal(span.status?.code === StatusCode.STATUS_CODE_ERROR, status === 500);
      assert.deepEqual(attributesOf(span), {
        ...attributesOf(span),
        "postern.event_id": event,
        "postern.delivery_id": delivery.id,
        "postern.endpoint_id": hook.id,
        "postern.attempt": `${number}`,
        "http.response.status_code": `${status}`,
      });
    }

    for (const { path, headers, json, text } of collector.requests) {
      assert.deepEqual(
        [path, headers["content-type"], headers["x-token"], headers["x-team"]],
        ["/v1/traces", "application/json", "s3cr3t==", "a"],
      );
      assertOtlp(json);
      assert.match(attributesOf(json.resourceSpans[0].resource)["service.name"], /postern/);
      assert.doesNotMatch(text, /private|\/hook/);
    }
    for (const { log } of site.postern.services) assert.ok(!log.includes("s3cr3t"));
  });

  test("one that is not sampled gets none, and its traceparent passes through", async (site, collector) => {
    const hook = await site.hook();
    const [unsampled, sampled] = [newParent("00"), newParent()];
    const before = spansAt(collector).length;
    await site.emit({ traceparent: unsampled.traceparent });
    await hook.settled(1);
    await site.emit();
    await hook.settled(2);
    await site.emit({ traceparent: sampled.traceparent });

    await spansOf(collector, sampled, 2);
    assert.equal(spansAt(collector).length, before + 2);
    const sent = hook.requests.map(({ headers }) => headers.traceparent);
    assert.deepEqual(sent.slice(0, 2), [unsampled.traceparent, undefined]);
  });

  test("a collector that hangs or breaks delays no delivery", async (site, collector) => {
    const hook = await site.hook();
    const { traceparent } = newParent();
    const asked = collector.requests.length;
    collector.answer = HANG;
    await site.emit({ traceparent });
    await collector.received(asked + 1);
    await site.emitMany(200, { traceparent });
    await hook.settled(201);
    assert.equal(hook.requests.length, 201);

    collector.answer = RESET;
    for (const socket of collector.sockets) socket.destroy();
    const [dispatcher] = site.postern.replicas.dispatcher;
    await until(async () => (await scrape(dispatcher))['postern_spans_total{outcome="dropped"}']);

    collector.answer = ACCEPTED;
    const later = newParent();
    await until(async () => {
      await site.emit({ traceparent: later.traceparent });
      return collector.requests.some(({ text, status }) => status && text.includes(later.trace));
    }, "spans to reach the collector again");
  });
}

// The tests take turns, since they share the collector.
suite(
  "traces",
  setUp,
  (test) =>
    traceTests((title, body) =>
      test(title, async (t, { postern, collector }) =>
        body(await Site.create(t, postern), collector),
      ),
    ),
  { concurrency: 1 },
);

// Answers that AWS documents and that moto and SeaweedFS never give.

import assert from "node:assert/strict";

import { millis, startReceiver } from "../harness/index.js";
import { create, samples } from "./destination-support.js";
import { Hook, pluck, sharing } from "./support.js";

const json = (status, body) => ({ status, body: JSON.stringify(body) });
const typed = (status, __type, message = "No.") => json(status, { __type, message });
const xml = (status, code) => ({
  status,
  body: `<ErrorResponse><Error><Code>${code}</Code><Message>No.</Message></Error></ErrorResponse>`,
});
const failedEntry = (ErrorCode) =>
  json(200, { FailedEntryCount: 1, Entries: [{ ErrorCode, ErrorMessage: "No." }] });

const SUCCESS = {
  SQS: json(200, { MessageId: "1" }),
  SNS: { status: 200, body: "<PublishResponse><MessageId>1</MessageId></PublishResponse>" },
  EVENTBRIDGE: json(200, { FailedEntryCount: 0, Entries: [{ EventId: "1" }] }),
  S3: 200,
};

// Sends one event to a service that gives `answer` first, and then takes everything.
async function answeredOnce(site, kind, answer, policy) {
  const service = await startReceiver(site.t, ({ number }) =>
    number > 1 ? SUCCESS[kind] : answer,
  );
  const hook = new Hook(site, await create(site, { ...samples(service)[kind], policy }), service);
  await site.emit();
  const [delivery] = await hook.settled(1);
  return { hook, delivery, attempt: delivery.attempts[0] };
}

const THROTTLING = [
  ["SQS", "RequestThrottled", typed(400, "com.amazonaws.sqs#RequestThrottled")],
  ["SQS", "KmsThrottled", typed(400, "com.amazonaws.sqs#KmsThrottled")],
  ["SNS", "Throttling", xml(400, "Throttling")],
  ["SNS", "KMSThrottling", xml(400, "KMSThrottling")],
  ["EVENTBRIDGE", "ThrottlingException", typed(400, "ThrottlingException")],
  ["EVENTBRIDGE", "ThrottlingException", failedEntry("ThrottlingException")],
  ["S3", "SlowDown", { status: 503, body: "<Error><Code>SlowDown</Code></Error>" }],
];

const FAILURES = [
  ["EVENTBRIDGE", failedEntry("InternalFailure"), /InternalFailure/],
  ["EVENTBRIDGE", failedEntry("AccessDeniedException"), /AccessDeniedException/],
  ["EVENTBRIDGE", typed(400, "InvalidSignatureException"), /check aws\.secret_access_key/],
  ["EVENTBRIDGE", typed(400, "UnrecognizedClientException"), /check aws\.access_key_id$/],
  ["SNS", xml(403, "InvalidClientTokenId"), /check aws\.access_key_id$/],
  ["SQS", { status: 500, body: "<html>" }, /^HTTP 500/],
];

sharing("AWS's answers", { settings: { request_timeout: "40s" } }, (test) => {
  for (const [kind, code, answer] of THROTTLING) {
    test(`${kind}: ${code} with status ${answer.status} slows the endpoint as a 429 does`, async (site) => {
      // One failure would open this breaker for longer than the test waits.
      const { delivery, attempt } = await answeredOnce(site, kind, answer, {
        breaker_threshold: 1,
      });
      assert.match(attempt.error, new RegExp(code));
      assert.equal(delivery.state, "DELIVERED");
      const [first, second] = pluck(delivery.attempts, "started_at").map(millis);
      assert.ok(second - first >= 900, `it rested for ${second - first} ms`);
    });
  }

  for (const [kind, answer, cause] of FAILURES) {
    test(`${kind}: status ${answer.status} with ${answer.body.slice(0, 70)} is a failure`, async (site) => {
      const { hook, delivery, attempt } = await answeredOnce(site, kind, answer, {
        max_attempts: 1,
      });
      assert.equal(delivery.exhausted_reason, "OUT_OF_ATTEMPTS");
      assert.match(attempt.error, cause);
      assert.equal(attempt.response.length, 0);
      assert.equal((await hook.health()).consecutive_failures, 1);
    });
  }

  test("EVENTBRIDGE: a failed entry is sent again", async (site) => {
    const { hook, delivery } = await answeredOnce(
      site,
      "EVENTBRIDGE",
      failedEntry("InternalFailure"),
    );
    assert.deepEqual([delivery.state, delivery.attempt_count], ["DELIVERED", 2]);
    const [first, second] = hook.requests.map(({ json }) => JSON.parse(json.Entries[0].Detail));
    assert.equal(second.body, first.body);
  });

  test("the secret key only signs, and is in no request", async (site) => {
    const service = await startReceiver(site.t);
    const { S3 } = samples(service);
    await create(site, S3);
    await site.emit();
    const [{ headers, text }] = await service.received(1);
    assert.match(
      headers.authorization,
      /^AWS4-HMAC-SHA256 Credential=AKIDEXAMPLE\/\d{8}\/eu-west-1\/s3\//,
    );
    assert.ok(!JSON.stringify([headers, text]).includes(S3.aws.secret_access_key));
  });
});

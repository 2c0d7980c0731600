// A kind of endpoint is one file in this folder and one line in the table below.

import type { Endpoint } from "@api/endpoint";

import { auditStream } from "./audit-stream";
import { email } from "./email";
import { eventBridge } from "./eventbridge";
import { http } from "./http";
import { kafka } from "./kafka";
import type { Kind } from "./kind";
import { pull } from "./pull";
import { rabbitMq } from "./rabbitmq";
import { s3 } from "./s3";
import { sns } from "./sns";
import { sqs } from "./sqs";
import { unknown } from "./unknown";

export type { Kind };

// prettier-ignore
export const KINDS: readonly Kind[] = [
  http,
  pull,
  auditStream,
  sqs,
  sns,
  eventBridge,
  s3,
  kafka,
  rabbitMq,
  email,
];

export const DEFAULT_KIND: Kind = http;

export function kindOf({ kind }: Pick<Endpoint, "kind">): Kind {
  return KINDS.find(({ number }) => number === kind) ?? unknown;
}

export function endpointName(endpoint: Endpoint): string {
  return kindOf(endpoint).name(endpoint);
}

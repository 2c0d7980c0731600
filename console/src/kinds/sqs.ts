import { Endpoint_Kind } from "@api/endpoint";

import { type Kind, MESSAGE_FEATURES, nameByUrl } from "./kind";
import { aws, TLS } from "./settings";

export const sqs: Kind = {
  number: Endpoint_Kind.SQS,
  label: "Amazon SQS",
  offer: "sent to a queue",
  name: nameByUrl,
  url: {
    label: "Queue URL",
    example: "https://sqs.eu-west-1.amazonaws.com/123456789012/orders",
    hint: "In a queue that ends in .fifo, each ordering key is a group.",
  },
  settings: [aws()],
  extras: [TLS],
  belongsToHost: false,
  has: MESSAGE_FEATURES,
};

import { Endpoint_Kind } from "@api/endpoint";

import { type Kind, MESSAGE_FEATURES, nameById } from "./kind";
import { aws, AWS_SERVICE_URL, TLS } from "./settings";

export const sns: Kind = {
  number: Endpoint_Kind.SNS,
  label: "Amazon SNS",
  offer: "published to a topic",
  name: (endpoint) => endpoint.aws?.topicArn || nameById("SNS", endpoint),
  url: AWS_SERVICE_URL,
  settings: [
    aws({
      path: "aws.topic_arn",
      label: "Topic ARN",
      example: "arn:aws:sns:eu-west-1:123456789012:orders",
      required: true,
      locates: true,
    }),
  ],
  extras: [TLS],
  belongsToHost: false,
  has: MESSAGE_FEATURES,
};

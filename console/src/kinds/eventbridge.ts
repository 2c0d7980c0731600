import { Endpoint_Kind } from "@api/endpoint";

import { type Kind, MESSAGE_FEATURES, nameById } from "./kind";
import { aws, AWS_SERVICE_URL, TLS } from "./settings";

export const eventBridge: Kind = {
  number: Endpoint_Kind.EVENTBRIDGE,
  label: "Amazon EventBridge",
  offer: "put on an event bus",
  name: (endpoint) =>
    endpoint.aws
      ? `EventBridge: ${endpoint.aws.eventBus || "default"}`
      : nameById("EventBridge", endpoint),
  url: AWS_SERVICE_URL,
  settings: [
    aws(
      {
        path: "aws.event_bus",
        label: "Event bus",
        example: "default",
        hint: "Its name or its ARN.",
        locates: true,
      },
      { path: "aws.source", label: "Source", example: "postern" },
    ),
  ],
  extras: [TLS],
  belongsToHost: false,
  has: MESSAGE_FEATURES,
};

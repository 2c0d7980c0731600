import { Endpoint_Kind } from "@api/endpoint";

import { type Kind, MESSAGE_FEATURES, nameByUrl } from "./kind";
import { LOGIN, TLS } from "./settings";

export const kafka: Kind = {
  number: Endpoint_Kind.KAFKA,
  label: "Kafka",
  offer: "produced to a topic",
  name: nameByUrl,
  url: {
    label: "Brokers and topic",
    example: "kafkas://one.example.com:9093,two.example.com:9093/orders",
    hint: "Each record's key is its event's ordering key.",
  },
  settings: [
    {
      title: "Login",
      optional: { field: "login", hint: "The brokers ask for SASL." },
      settings: [
        ...LOGIN,
        {
          path: "login.mechanism",
          label: "Mechanism",
          options: [
            ["PLAIN", "PLAIN"],
            ["SCRAM_SHA_256", "SCRAM-SHA-256"],
            ["SCRAM_SHA_512", "SCRAM-SHA-512"],
          ],
        },
      ],
    },
  ],
  extras: [TLS],
  belongsToHost: false,
  has: MESSAGE_FEATURES,
};

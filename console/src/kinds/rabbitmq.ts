import { Endpoint_Kind } from "@api/endpoint";

import { type Kind, MESSAGE_FEATURES, nameByUrl } from "./kind";
import { LOGIN, TLS } from "./settings";

export const rabbitMq: Kind = {
  number: Endpoint_Kind.RABBITMQ,
  label: "RabbitMQ",
  offer: "published to an exchange",
  name: nameByUrl,
  url: { label: "Broker and virtual host", example: "amqps://rabbit.example.com:5671/vhost" },
  settings: [
    { title: "Login", settings: LOGIN },
    {
      title: "Routing",
      settings: [
        {
          path: "rabbitmq.exchange",
          label: "Exchange",
          hint: "Without one, the routing key must be a queue's name.",
        },
        { path: "rabbitmq.routing_key", label: "Routing key", example: "Each event's type" },
      ],
    },
  ],
  extras: [TLS],
  belongsToHost: false,
  has: MESSAGE_FEATURES,
};

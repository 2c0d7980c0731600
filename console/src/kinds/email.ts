import { Endpoint_Kind } from "@api/endpoint";

import { type Kind, nameByUrl } from "./kind";
import { LOGIN, TLS } from "./settings";

export const email: Kind = {
  number: Endpoint_Kind.EMAIL,
  label: "Email",
  offer: "tells tenants that their endpoints fail",
  name: nameByUrl,
  gets: "Notices to tenants",
  url: {
    label: "Mail server",
    example: "smtp+starttls://mail.example.com:587",
    hint: "Use smtps:// for a port that speaks TLS from the start.",
  },
  settings: [
    {
      title: "Mail",
      settings: [
        {
          path: "mail_from",
          label: "From",
          example: "webhooks@example.com",
          hint: "A test is mailed to this address too.",
          required: true,
        },
      ],
    },
    {
      title: "Login",
      optional: { field: "login", hint: "The server asks for a password." },
      settings: LOGIN,
    },
  ],
  extras: [TLS],
  belongsToHost: true,
  belongsToOperator: true,
  has: {
    editor: true,
    headers: false,
    types: false,
    filters: false,
    secret: false,
    breaker: true,
    tests: true,
    transformation: false,
  },
};

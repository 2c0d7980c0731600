import { Endpoint_Kind } from "@api/endpoint";

import { type Kind, nameByUrl } from "./kind";
import { type Group, TLS, type Values } from "./settings";

const signsJwt = (value: Values) => value("oauth2.method") === "PRIVATE_KEY_JWT";

const OAUTH2: Group = {
  title: "OAuth2",
  optional: { field: "oauth2", hint: "Each request carries a token, got with client credentials." },
  settings: [
    {
      path: "oauth2.token_url",
      label: "Token URL",
      example: "https://auth.example.com/token",
      required: true,
      locates: true,
    },
    { path: "oauth2.client_id", label: "Client id", required: true },
    {
      path: "oauth2.method",
      label: "The client proves itself by",
      options: [
        ["CLIENT_SECRET_BASIC", "Its secret, in a header"],
        ["CLIENT_SECRET_POST", "Its secret, in the form"],
        ["PRIVATE_KEY_JWT", "A signed JWT"],
      ],
    },
    {
      path: "oauth2.client_secret",
      label: "Client secret",
      secret: true,
      when: (value) => !signsJwt(value),
    },
    {
      path: "oauth2.private_key",
      label: "Private key",
      hint: "RSA or P-256, in PEM.",
      shape: "pem",
      secret: true,
      when: signsJwt,
    },
    { path: "oauth2.key_id", label: "Key id", when: signsJwt },
    { path: "oauth2.scopes", label: "Scopes", hint: "Separate them with spaces.", shape: "words" },
    { path: "oauth2.audience", label: "Audience" },
  ],
};

const CLOUD_EVENTS: Group = {
  title: "CloudEvents",
  settings: [
    {
      path: "cloudevents",
      label: "CloudEvents",
      hint: "This cannot change while deliveries are waiting.",
      options: [
        ["", "No: the usual body"],
        ["STRUCTURED", "Structured: the body is the CloudEvent"],
        ["BINARY", "Binary: the attributes are headers"],
      ],
    },
  ],
};

export const http: Kind = {
  number: Endpoint_Kind.HTTP,
  label: "HTTP",
  offer: "posted to a URL",
  name: nameByUrl,
  method: "POST",
  url: { label: "URL", example: "https://example.com/webhooks" },
  extras: [OAUTH2, TLS, CLOUD_EVENTS],
  templates: true,
  belongsToHost: false,
  has: {
    editor: true,
    headers: true,
    types: true,
    filters: true,
    secret: true,
    breaker: true,
    tests: true,
    transformation: true,
  },
};

// Words for the tests of destinations' settings. Those that need real servers are in
// tests/destinations.

import { generateKeyPairSync, randomBytes } from "node:crypto";

export const ONCE = { policy: { max_attempts: 1 } };

export const newSecret = () => randomBytes(20).toString("hex");

export function newKeyPair(type = "ec", options = { namedCurve: "P-256" }) {
  const { publicKey, privateKey } = generateKeyPairSync(type, options);
  return { publicKey, pem: privateKey.export({ type: "pkcs8", format: "pem" }) };
}

export const presenting = ({ cert, key }) => ({
  client_certificate: String(cert),
  client_key: String(key),
});

export const TOPIC_ARN = "arn:aws:sns:eu-west-1:123456789012:events";

// For each kind, the fields of a valid endpoint that points at a receiver's port.
export function samples({ port }) {
  const at = (scheme, path) => `${scheme}://127.0.0.1:${port}${path}`;
  const aws = { region: "eu-west-1", access_key_id: "AKIDEXAMPLE", secret_access_key: newSecret() };
  const login = { username: "postern", password: newSecret() };
  const oauth2 = { token_url: at("http", "/token"), client_id: "id", client_secret: newSecret() };
  const all = {
    HTTP: { url: at("http", "/hook"), oauth2 },
    SQS: { url: at("http", "/123456789012/events"), aws },
    SNS: { url: at("http", "/"), aws: { ...aws, topic_arn: TOPIC_ARN } },
    EVENTBRIDGE: { url: at("http", "/"), aws: { ...aws, event_bus: "events", source: "billing" } },
    S3: { url: at("http", "/bucket/events/"), aws },
    KAFKA: { url: at("kafkas", "/events"), login: { ...login, mechanism: "SCRAM_SHA_512" } },
    RABBITMQ: { url: at("amqps", "/events"), login, rabbitmq: { exchange: "x", routing_key: "k" } },
  };
  return Object.fromEntries(Object.entries(all).map(([kind, it]) => [kind, { kind, ...it }]));
}

export const create = ({ postern, api }, fields) => postern.endpoint(fields, fields, api);

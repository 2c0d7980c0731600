// Verifies webhooks as the released docs describe each scheme, with no code of Postern's.

import { createHmac, createPrivateKey, createPublicKey, verify } from "node:crypto";

const DEFAULT_SIGNATURES = [{ scheme: "STANDARD_V1" }];

const decode = (key) => Buffer.from(key.replace(/^wh(sec|sk)_/, ""), "base64");
const hmac = (key, text, encoding) => createHmac("sha256", key).update(text).digest(encoding);

/** In PKCS #8, an Ed25519 private key is these bytes and then its seed. */
const ED25519_PREFIX = Buffer.from("302e020100300506032b657004220420", "hex");

function publicKeyOf(signingKey) {
  const key = Buffer.concat([ED25519_PREFIX, decode(signingKey).subarray(0, 32)]);
  return createPublicKey(createPrivateKey({ key, format: "der", type: "pkcs8" }));
}

const SCHEMES = {
  STANDARD_V1: ({ endpoint, signed, standard }) =>
    standard.includes(`v1,${hmac(decode(endpoint.secret), signed, "base64")}`),

  STANDARD_V1A({ endpoint, signed, standard }) {
    const key = publicKeyOf(endpoint.signing_key);
    return standard
      .filter((signature) => signature.startsWith("v1a,"))
      .some((it) => verify(null, Buffer.from(signed), key, Buffer.from(it.slice(4), "base64")));
  },

  TIMESTAMPED_HMAC({ endpoint, body, value }) {
    const [time, ...signatures] = value.split(",");
    const expected = hmac(endpoint.secret, `${time.replace("t=", "")}.${body}`, "hex");
    return time.startsWith("t=") && signatures.includes(`v1=${expected}`);
  },

  BODY_HMAC: ({ endpoint, body, value }) =>
    value === `sha256=${hmac(endpoint.secret, body, "hex")}`,
};

/**
 * @param {any} endpoint A line of an export, with its secrets.
 * @param {{headers: Record<string, string>, body: string}} webhook
 * @returns {string[]} The endpoint's schemes whose signature is absent or wrong.
 */
export function failingSchemes(endpoint, { headers, body }) {
  const { signatures = [], header_prefix } = endpoint.wire_profile ?? {};
  const header = (name) => headers[`${header_prefix || "webhook-"}${name}`] ?? "";
  const signed = `${header("id")}.${header("timestamp")}.${body}`;
  const standard = header("signature").split(" ");
  return (signatures.length > 0 ? signatures : DEFAULT_SIGNATURES)
    .filter(({ scheme, header: name = "" }) => {
      const value = headers[name.toLowerCase()] ?? "";
      return !SCHEMES[scheme]({ endpoint, body, signed, standard, value });
    })
    .map(({ scheme }) => scheme);
}

// How a kind describes its settings, and the settings that several kinds share.

/** Gives the text of the setting at a path, or "". */
export type Values = (path: string) => string;

export interface Setting {
  /** As in an update mask, such as "aws.region". */
  path: string;
  label: string;
  hint?: string;
  example?: string;
  /** It is one line of text, unless it has this or `options`. */
  shape?: "pem" | "words";
  /** An enum's names, with their labels. The first is the default. */
  options?: [string, string][];
  required?: boolean;
  /** A credential. It is required, and the server never gives it back. */
  secret?: boolean;
  /** Like the URL, it says where credentials go, so they must be given again when it changes. */
  locates?: boolean;
  /** Whether the other settings leave any use for it. */
  when?: (value: Values) => boolean;
}

export interface Group {
  title: string;
  /** A checkbox adds or drops the whole of `field`. */
  optional?: { field: string; hint: string };
  settings: Setting[];
}

export const TLS: Group = {
  title: "Custom TLS",
  optional: { field: "tls", hint: "A client certificate, or a private authority." },
  settings: [
    {
      path: "tls.client_certificate",
      label: "Client certificate",
      hint: "In PEM, followed by any intermediates.",
      shape: "pem",
    },
    {
      path: "tls.client_key",
      label: "Client key",
      hint: "In PEM, without a passphrase.",
      shape: "pem",
      secret: true,
      when: (value) => !!value("tls.client_certificate"),
    },
    {
      path: "tls.ca_certificates",
      label: "Trusted authorities",
      hint: "In PEM. They replace the public ones.",
      shape: "pem",
    },
  ],
};

export const LOGIN: Setting[] = [
  { path: "login.username", label: "Username", required: true },
  { path: "login.password", label: "Password", secret: true },
];

export const AWS_SERVICE_URL = {
  label: "Service URL",
  example: "Optional",
  hint: "Leave it empty, or clear it, for that of the AWS region.",
  optional: true,
};

/** One service's own settings, and then those that every AWS service has. */
export function aws(...own: Setting[]): Group {
  return {
    title: "AWS",
    settings: [
      ...own,
      { path: "aws.region", label: "Region", hint: "Needed unless the URL or an ARN has it." },
      { path: "aws.access_key_id", label: "Access key id", required: true },
      { path: "aws.secret_access_key", label: "Secret access key", secret: true },
    ],
  };
}

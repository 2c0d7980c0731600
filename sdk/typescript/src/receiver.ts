import { Webhook } from "standardwebhooks";

export interface Envelope<Data = unknown> {
  type: string;
  /** When the event was emitted. */
  timestamp: Date;
  eventId: string;
  /** The same on every attempt, so it serves to drop duplicates. */
  deliveryId: string;
  /** Counts the endpoint's deliveries from 1, without gaps. */
  sequence: number;
  tenant?: string;
  /** Parsing rounds numbers beyond 2^53. `payload` has them whole. */
  data: Data;
  /** The text of `data`, byte for byte as it was emitted. */
  payload: string;
}

/** The request is forged or stale, or holds no envelope. Answer 401. */
export class VerificationError extends Error {
  override name = "VerificationError";
}

/** The headers of a request of Node's, or of the Fetch API's. */
type RequestHeaders = Record<string, string | string[] | undefined> | Iterable<[string, string]>;

interface Body<Data> {
  type: string;
  timestamp: string;
  event_id: string;
  delivery_id: string;
  sequence: number;
  tenant: string | null;
  data: Data;
}

const DATA = ',"data":';

/** Verifies the webhooks of an endpoint that has the default wire profile. */
export class Receiver {
  readonly #webhook: Webhook;

  constructor(secret: string) {
    this.#webhook = new Webhook(secret);
  }

  /** `body` must be as it arrived, since the signature covers its bytes. `Data` is not checked. */
  verify<Data = unknown>(body: string | Uint8Array, headers: RequestHeaders): Envelope<Data> {
    let fields;
    try {
      const named = Symbol.iterator in headers ? Object.fromEntries(headers) : headers;
      fields = this.#webhook.verify(body, named as Record<string, string>) as Body<Data> | null;
    } catch (cause) {
      throw new VerificationError((cause as Error).message, { cause });
    }
    if (!fields?.delivery_id || fields.data === undefined) {
      throw new VerificationError("the body is not Postern's envelope");
    }

    const text = typeof body === "string" ? body : new TextDecoder().decode(body);
    return {
      type: fields.type,
      timestamp: new Date(fields.timestamp),
      eventId: fields.event_id,
      deliveryId: fields.delivery_id,
      sequence: fields.sequence,
      tenant: fields.tenant ?? undefined,
      data: fields.data,
      // It is the last field, and a string before it would have these quotes escaped.
      payload: text.slice(text.indexOf(DATA) + DATA.length, -1),
    };
  }
}

import { timestampFromDate } from "@bufbuild/protobuf/wkt";

import { PosternError } from "./errors.js";
import {
  checkFields,
  type NewEvent,
  payloadOf,
  type Tenant,
  tenantOf,
  tenantText,
} from "./event.js";
import { Calls } from "./gen/calls.js";
import { type EmitBatchResponse, EventService } from "./gen/v1.js";
import { type Handler, Listener, type ListenOptions } from "./listener.js";
import { unary } from "./methods.js";
import type { CallOptions } from "./transport.js";

export interface ClientOptions {
  /** Admin's HTTP port. Defaults to POSTERN_CONSOLE_URL. */
  url?: string;
  /** Defaults to POSTERN_API_KEY. */
  apiKey?: string;
  /** For each try. The default, 65 seconds, outlasts the server's own limit. */
  timeoutMs?: number;
  /** How often to try a call that fails for a transient cause. Defaults to 5. */
  attempts?: number;
  /** For a proxy, a private authority or a client certificate. */
  fetch?: typeof fetch;
}

/** Every public call of Postern's API. */
export class Client extends Calls {
  constructor({
    url = process.env.POSTERN_CONSOLE_URL ?? "",
    apiKey = process.env.POSTERN_API_KEY ?? "",
    timeoutMs = 65_000,
    attempts = 5,
    fetch = globalThis.fetch,
  }: ClientOptions = {}) {
    if (!/^https?:\/\//.test(url)) {
      throw new TypeError("url: give an http or https URL, or set POSTERN_CONSOLE_URL");
    }
    if (!apiKey.trim()) throw new TypeError("apiKey: give one, or set POSTERN_API_KEY");
    // fetch would refuse the header, and quote it.
    if (!/^[!-~]+$/.test(apiKey.trim())) throw new TypeError("apiKey: must be one word of ASCII");
    super({ url: url.replace(/\/$/, ""), apiKey: () => apiKey.trim(), timeoutMs, attempts, fetch });
  }

  /** A client that can reach only this tenant's things. */
  tenant(tenant: Tenant): Client {
    const name = tenantText(tenant);
    if ((this.transport.tenant ?? name) !== name) {
      throw new PosternError("permission_denied", "tenant: this client acts for another");
    }
    const narrowed = new Client({ ...this.transport, apiKey: this.transport.apiKey() });
    narrowed.transport.tenant = name;
    return narrowed;
  }

  /** Stores an event and returns its id. Unlike a library's `emit`, it joins no transaction. */
  async emit(event: NewEvent, options?: CallOptions): Promise<string> {
    const { emit } = EventService.method;
    return (await unary(this.transport, emit, toRequest(event), options)).eventId;
  }

  /** Stores up to 1,000 events, all or none, in the order given. */
  async emitBatch(events: readonly NewEvent[], options?: CallOptions): Promise<EmitBatchResponse> {
    const { emitBatch } = EventService.method;
    return unary(this.transport, emitBatch, { events: events.map(toRequest) }, options);
  }

  /**
   * Calls `handler` with each delivery of a pull endpoint, and extends its lease meanwhile. Resolves
   * after `signal` aborts and the handlers have finished.
   */
  listen(endpointId: string, handler: Handler, options: ListenOptions = {}): Promise<void> {
    return new Listener(this.transport, endpointId, handler, options).run();
  }
}

function toRequest(event: NewEvent) {
  checkFields(event);
  return {
    ...event,
    payload: payloadOf(event),
    tenant: tenantOf(event),
    channels: event.channels?.slice(),
    deliverAt: event.deliverAt && timestampFromDate(event.deliverAt),
    expiresAt: event.expiresAt && timestampFromDate(event.expiresAt),
    redact: event.redact?.slice(),
  };
}

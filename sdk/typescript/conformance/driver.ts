// Runs the SDK for the cases in tests/sdk. tests/sdk/sdks.js describes the commands.

import { json } from "node:stream/consumers";

import { toJsonString } from "@bufbuild/protobuf";
import { Client, Receiver, Reject } from "postern-sdk";
import { ClaimedDeliverySchema } from "postern-sdk/v1";

import { call } from "./calls.js";
import { outcomes, snakeCased } from "./inputs.js";
import { transact } from "./transactions.js";

interface Requests {
  secret: string;
  requests: { body: string; headers: Record<string, string> }[];
}

function verify({ secret, requests }: Requests) {
  const receiver = new Receiver(secret);
  return outcomes(requests, ({ body, headers }) => {
    receiver.verify(body, new Headers(headers));
    return snakeCased(receiver.verify(Buffer.from(body), headers));
  });
}

interface Listening {
  endpoint_id: string;
  handler_url: string;
  concurrency: number;
  lease_ms: number;
}

async function listen({ endpoint_id, handler_url, concurrency, lease_ms }: Listening) {
  const stop = new AbortController();
  process.once("SIGTERM", () => stop.abort());
  await new Client().listen(
    endpoint_id,
    async (delivery, signal) => {
      const body = toJsonString(ClaimedDeliverySchema, delivery);
      const { status } = await fetch(handler_url, { method: "POST", body, signal });
      if (status !== 200) throw new (status === 410 ? Reject : Error)(`answered ${status}`);
    },
    { signal: stop.signal, concurrency, leaseMs: lease_ms },
  );
}

const commands = { transact, call, verify, listen };
const command = commands[process.argv[2] as keyof typeof commands];
console.log(JSON.stringify(await command((await json(process.stdin)) as never)));

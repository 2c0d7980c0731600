// The three shapes of call, which the generated methods are made of.

import {
  create,
  type DescMessage,
  type DescMethodUnary,
  fromBinary,
  type MessageInitShape,
  type MessageShape,
  toBinary,
} from "@bufbuild/protobuf";

import { addUp, following } from "./steps.js";
import { type CallOptions, send, type Transport } from "./transport.js";

/** Every item of a list. It fetches each page when iteration gets there. */
export interface Listing<Page, Item> extends AsyncIterable<Item> {
  /** The responses themselves, some of which have other fields beside their items. */
  pages(): AsyncIterable<Page>;
}

type Call<I extends DescMessage, O extends DescMessage> = [
  transport: Transport,
  method: DescMethodUnary<I, O>,
  request: MessageInitShape<I>,
  options: CallOptions | undefined,
];

export async function unary<I extends DescMessage, O extends DescMessage>(
  ...[transport, { parent, name, input, output }, request, options]: Call<I, O>
): Promise<MessageShape<O>> {
  const body = toBinary(input, create(input, request));
  return fromBinary(output, await send(transport, `${parent.typeName}/${name}`, body, options));
}

/** Runs every step, and returns their total. */
export async function job<I extends DescMessage, O extends DescMessage>(
  ...call: Call<I, O>
): Promise<MessageShape<O>> {
  let total: MessageShape<O> | undefined;
  for await (const step of steps(...call)) total = total ? addUp(total, step) : step;
  return total!;
}

export function list<I extends DescMessage, O extends DescMessage, Item>(
  ...[transport, method, request, options, items]: [
    ...Call<I, O>,
    items: (page: MessageShape<O>) => Item[],
  ]
): Listing<MessageShape<O>, Item> {
  const pages = () => steps(transport, method, request, options);
  return {
    pages,
    async *[Symbol.asyncIterator]() {
      for await (const page of pages()) yield* items(page);
    },
  };
}

async function* steps<I extends DescMessage, O extends DescMessage>(
  ...[transport, method, first, options]: Call<I, O>
): AsyncGenerator<MessageShape<O>> {
  for (let request: typeof first | undefined = first; request;) {
    const response: MessageShape<O> = await unary(transport, method, request, options);
    request = following(request, response);
    yield response;
  }
}

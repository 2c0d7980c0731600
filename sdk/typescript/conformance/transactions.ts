// The `transact` command.

import { eventOf, type Json, outcomes, snakeCased } from "./inputs.js";
import { type Bound, LIBRARIES } from "./libraries.js";

interface Step {
  emit?: Json;
  emitted?: true;
}

interface Transactions {
  library: keyof typeof LIBRARIES;
  url: string;
  schema?: string;
  transactions: { steps: Step[]; commit: boolean }[];
}

const ROLLBACK = new Error("rollback");

export function transact({ library, url, schema, transactions }: Transactions) {
  async function take(step: Step, sdk: Bound) {
    if (step.emit) return sdk.emit({ ...eventOf(step.emit), schema });
    if (!step.emitted) return sdk.reset(schema);
    return (await sdk.emitted(schema)).map((event) => snakeCased({ ...event, data: undefined }));
  }

  return outcomes(transactions, async ({ steps, commit }) => {
    const results: unknown[] = [];
    await LIBRARIES[library](url, async (sdk) => {
      for (const step of steps) results.push(await take(step, sdk));
      if (!commit) throw ROLLBACK;
    }).catch((error: unknown) => {
      if (error !== ROLLBACK) throw error;
    });
    return results;
  });
}

import { AUDIT } from "./audit.js";
import { COST } from "./cost.js";
import { FAIRNESS } from "./fairness.js";
import { LATENCY } from "./latency.js";
import { SNAPSHOT } from "./snapshot.js";
import { THROUGHPUT } from "./throughput.js";

/** In the order of the table. */
export const SCENARIOS = [...THROUGHPUT, ...LATENCY, ...FAIRNESS, SNAPSHOT, ...COST, AUDIT];

import { AUDIT } from "./audit.js";
import { COST } from "./cost.js";
import { CROWD } from "./crowd.js";
import { DESTINATIONS } from "./destinations.js";
import { DISTANT } from "./distant.js";
import { EVERYDAY } from "./everyday.js";
import { FAIRNESS } from "./fairness.js";
import { HTTP } from "./http.js";
import { LATENCY } from "./latency.js";
import { REPLICAS } from "./replicas.js";
import { SEARCH } from "./search.js";
import { SNAPSHOT } from "./snapshot.js";
import { SOURCES } from "./sources.js";
import { THROUGHPUT } from "./throughput.js";
import { TRANSFORMATIONS } from "./transformations.js";
import { STALLED_UPLOADS } from "./uploads.js";

/** In the order of the table. */
export const SCENARIOS = [
  ...THROUGHPUT,
  ...HTTP,
  CROWD,
  STALLED_UPLOADS,
  ...LATENCY,
  ...EVERYDAY,
  ...DISTANT,
  REPLICAS,
  ...DESTINATIONS,
  ...TRANSFORMATIONS,
  ...FAIRNESS,
  SNAPSHOT,
  ...COST,
  SEARCH,
  AUDIT,
  ...SOURCES,
];

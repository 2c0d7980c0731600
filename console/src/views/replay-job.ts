import type { Blocker } from "@api/delivery";
import type { ReplayDeliveriesRequestSchema } from "@api/recovery";
import type { MessageInitShape } from "@bufbuild/protobuf";

import { recovery } from "../lib/api";

export type ReplayRequest = MessageInitShape<typeof ReplayDeliveriesRequestSchema>;

export interface Progress {
  replayed: number;
  /** Those whose event is blanked, expired or pruned. */
  skipped: number;
  /** Those left out because an operator discarded them. */
  discarded: number;
  /** Those of `replayed` whose endpoint cannot be sent to now. */
  blocked: number;
  /** What the first of those waits for. */
  blocker?: Blocker;
  resumeToken: string;
  finished: boolean;
}

export const UNSTARTED: Progress = {
  replayed: 0,
  skipped: 0,
  discarded: 0,
  blocked: 0,
  resumeToken: "",
  finished: false,
};

/** Takes a replay one step on from `progress`. */
export async function replayStep(request: ReplayRequest, progress: Progress): Promise<Progress> {
  const step = await recovery.replayDeliveries({ ...request, resumeToken: progress.resumeToken });
  return {
    replayed: progress.replayed + step.replayed,
    skipped: progress.skipped + step.skippedBlanked + step.skippedExpired + step.skippedPruned,
    discarded: progress.discarded + step.skippedDiscarded,
    blocked: progress.blocked + step.blocked,
    blocker: progress.blocker ?? step.blocker,
    resumeToken: step.resumeToken,
    finished: !step.resumeToken,
  };
}

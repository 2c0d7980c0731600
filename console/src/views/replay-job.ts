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

/**
 * Takes a replay on from `progress`, and reports after each step. `signal` is heeded only between
 * steps, so that the count of one that has begun is not lost.
 */
export async function replay(
  request: ReplayRequest,
  progress: Progress,
  signal: AbortSignal,
  report: (progress: Progress) => void,
): Promise<void> {
  while (!progress.finished && !signal.aborted) {
    const step = await recovery.replayDeliveries({ ...request, resumeToken: progress.resumeToken });
    progress = {
      replayed: progress.replayed + step.replayed,
      skipped: progress.skipped + step.skippedBlanked + step.skippedExpired + step.skippedPruned,
      discarded: progress.discarded + step.skippedDiscarded,
      blocked: progress.blocked + step.blocked,
      resumeToken: step.resumeToken,
      finished: !step.resumeToken,
    };
    report(progress);
  }
}

// The API gives the answers about the dump that the released API gave.

import { differences, without } from "../support/compare.js";

/** These fields are prose for people, ages, or opaque tokens, so they may differ. */
const UNPROMISED = ["summary", "detail", "message", "oldestAgeSeconds", "nextPageToken"];

/** Starts the services that answer questions, and none that would move any work on. */
export const startForReading = (postern, bin) =>
  postern.start(bin, ["relay", "admin"], { relay_cadence: "off" });

/**
 * @param {import("../support/installation.js").Installation} postern
 * @param {import("../support/releases.js").Release} release
 * @param {{method: string, request?: object, caller?: string}} question `caller` names one of the
 *   release's API keys. The default is the operator's.
 */
export async function answer(postern, release, { method, request, caller }) {
  const { status, response } = await postern.ask(method, request, release.keys.callers[caller]);
  return { status, response: without(response, UNPROMISED) };
}

/** The installation must be the release's dump, started for reading. */
export async function checkAnswers(release, postern) {
  const breaks = [];
  for (const { status, response, ...question } of release.records("answers.jsonl")) {
    const name = `${question.method}(${JSON.stringify(question.request)})`;
    const current = await answer(postern, release, question);
    if (current.status === status) breaks.push(...differences(response, current.response, name));
    else breaks.push(`${name} answered ${status} and now answers ${JSON.stringify(current)}`);
  }
  return breaks;
}

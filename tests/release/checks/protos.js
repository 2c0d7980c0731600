// The protos, public and internal, change only in ways that `buf breaking` allows.

import { run } from "../../harness/index.js";
import { parseLines } from "../support/releases.js";

// The rules are stated here, so that relaxing buf.yaml cannot excuse a break.
const CONFIG = JSON.stringify({
  version: "v2",
  modules: [{ path: "proto", excludes: ["proto/grpc"] }],
  breaking: { use: ["FILE"] },
});

const FOUND_BREAKS = 100;

/** Writes the descriptors of the tree at `root` to `file`. */
export async function writeDescriptors(root, file) {
  const args = ["build", "--config", CONFIG, "--exclude-source-info", "--output", file];
  await run("buf", args, { cwd: root });
}

/**
 * @param {import("../support/releases.js").Release} release
 * @param {string} root A folder that holds `proto`.
 */
export async function checkProtos(release, root) {
  const against = ["--against", release.path("descriptors.binpb"), "--exclude-imports"];
  const args = ["breaking", "--config", CONFIG, "--error-format", "json", ...against];
  const { code, stdout, stderr } = await run("buf", args, { cwd: root, check: false });
  const breaks = parseLines(stdout).map(({ message }) => message);
  if (code !== (breaks.length > 0 ? FOUND_BREAKS : 0)) throw new Error(`buf failed\n${stderr}`);
  return breaks;
}

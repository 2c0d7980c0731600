// What the tests of backlog, pruning and chores share.

// Runs a command line, split at its spaces, with the site's key.
export const cli = (site, line, env) =>
  site.postern.cli(line.split(" "), { check: false, env: { POSTERN_API_KEY: site.key, ...env } });

export const exitCode = async (site, line, env) => (await cli(site, line, env)).code;

export async function json(site, line, env) {
  const { stdout, stderr } = await cli(site, `${line} --json`, env);
  if (!stdout) throw new Error(stderr);
  return JSON.parse(stdout);
}

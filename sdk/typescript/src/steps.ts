// How one page or step leads to the next, and how a job's steps add up.

type Fields = Record<string, unknown>;

/** A response's field that says where to go on, and the request's field that takes it. */
const CURSORS = Object.entries({
  nextPageToken: "pageToken",
  resumeToken: "resumeToken",
  next: "from",
  verifiedThrough: "from",
});

/** The request that goes on where `response` stopped, or nothing after the last. */
export function following<Request>(request: Request, response: Fields): Request | undefined {
  const moved = CURSORS.filter(([from]) => response[from]).map(
    ([from, to]) => [to, response[from]] as const,
  );
  if (response.more ?? moved.length) return { ...request, ...Object.fromEntries(moved) };
}

/** `step`, with the counts and lists of the earlier steps added. */
export function addUp<Step extends Fields>(earlier: Step, step: Step): Step {
  const total: Fields = { ...earlier, ...step };
  for (const [name, before] of Object.entries(earlier)) {
    const now = step[name];
    if (name.endsWith("Through")) total[name] = now || before;
    else if (typeof before === "number") total[name] = before + (now as number);
    else if (typeof before === "bigint") total[name] = before + (now as bigint);
    else if (Array.isArray(before)) total[name] = joined(before as Fields[], now as Fields[]);
  }
  return total as Step;
}

/** Items that have a name, as pruned tables do, come in every step and are added up. */
function joined(before: Fields[], now: Fields[] = []): Fields[] {
  if (before[0]?.name === undefined) return [...before, ...now];
  const named = new Map(before.map((item) => [item.name, item]));
  for (const item of now) {
    const earlier = named.get(item.name);
    named.set(item.name, earlier ? addUp(earlier, item) : item);
  }
  return [...named.values()];
}

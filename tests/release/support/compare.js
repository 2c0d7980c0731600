// A later release may add to what a release had, so these comparisons report only losses and
// changes. Like every check, they return one sentence for each break and an empty list for none.

/**
 * @param {string[]} released
 * @param {string[]} current
 * @returns {string[]}
 */
export function missing(released, current) {
  const kept = new Set(current);
  return released.filter((line) => !kept.has(line)).map((line) => `missing: ${line}`);
}

const isContainer = (value) => typeof value === "object" && value !== null;

/**
 * Compares JSON values. An object may gain fields, but a list must keep its length and order.
 *
 * @param {unknown} released
 * @param {unknown} current
 * @param {string} path Names the value in the result.
 * @returns {string[]}
 */
export function differences(released, current, path) {
  if (!isContainer(released) || !isContainer(current)) {
    if (released === current) return [];
    return [`${path} was ${JSON.stringify(released)} and is ${JSON.stringify(current)}`];
  }
  if (Array.isArray(released) && released.length !== current.length) {
    return [`${path} had ${released.length} items and has ${current.length}`];
  }
  return Object.entries(released).flatMap(([field, value]) =>
    differences(value, current[field], `${path}.${field}`),
  );
}

/**
 * @param {unknown} value
 * @param {string[]} fields
 * @returns {any} A copy that lacks these fields at every depth.
 */
export function without(value, fields) {
  return JSON.parse(JSON.stringify(value, (name, it) => (fields.includes(name) ? undefined : it)));
}

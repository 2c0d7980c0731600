// The rule that a layer's folders do not include each other in a circle.

import { includesOf, placeOf, productCpp } from "./cpp.js";
import { fault } from "./tree.js";

/** @import { Place } from "./cpp.js" */
/** @import { Faults, File } from "./tree.js" */

/** @typedef {{ from: string, to: string, file: File, offset: number }} Arrow */

/**
 * The files at the top of a layer count as one more folder, and a folder takes in those below it.
 * @type {(place: Place) => string}
 */
const folderOf = ({ layer, folders }) => `${layer}/${folders[0] ?? "*"}`;

/**
 * Gives one arrow for each pair of folders, at the first include that draws it.
 * @type {(tree: File[]) => Arrow[]}
 */
function findArrows(tree) {
  /** @type {Map<string, Arrow>} */
  const arrows = new Map();
  for (const file of productCpp(tree)) {
    const here = placeOf(file.path);
    if (!here) continue;
    for (const { target, offset } of includesOf(file)) {
      const there = placeOf(target);
      if (there?.layer !== here.layer) continue;
      // The top of a program holds both what its folders share and what wires them together.
      const isProgram = !file.path.startsWith("libs/");
      if (isProgram && (here.folders.length === 0 || there.folders.length === 0)) continue;
      const [from, to] = [folderOf(here), folderOf(there)];
      const key = `${from} ${to}`;
      if (from !== to && !arrows.has(key)) arrows.set(key, { from, to, file, offset });
    }
  }
  return [...arrows.values()];
}

/** @type {(arrows: Arrow[], start: string, goal: string) => string[] | undefined} */
function shortestRoute(arrows, start, goal) {
  const routes = new Map([[start, [start]]]);
  // The loop also visits the routes that it adds, so this is a breadth-first search.
  for (const [folder, route] of routes) {
    for (const { from, to } of arrows) {
      if (from === folder && !routes.has(to)) routes.set(to, [...route, to]);
    }
  }
  return routes.get(goal);
}

/** @type {(tree: File[]) => Faults} */
export function* checkCycles(tree) {
  const arrows = findArrows(tree);
  for (const { from, to, file, offset } of arrows) {
    const back = shortestRoute(arrows, to, from);
    if (back) yield fault(file, offset, "folder-cycle", [from, ...back].join(" -> "));
  }
}

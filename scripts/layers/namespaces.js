// The rules that namespaces follow folders, and that a namespace has one type of each name.

import { codeOf, placeOf, productCpp } from "./cpp.js";
import { fault } from "./tree.js";

/** @import { Place } from "./cpp.js" */
/** @import { Faults, File } from "./tree.js" */

/**
 * @typedef {object} Declaration
 * @property {string[]} scope The namespaces around it, in which "" is an unnamed one.
 * @property {string} head Its text, up to its semicolon or its opening brace.
 * @property {boolean} hasBody
 * @property {number} offset
 */

const FORWARD_DECLARATION = /^(class|struct|enum class) \w+( : \w+)?$/;
const TYPE =
  /^(?:template <[^]*?>\s+)?(?:class|struct|union|enum(?: class)?) (?:\[\[\w+\]\] )?(\w+)(?:\s+final)?(?:\s+:[^]*)?$/;

/**
 * Lists what a file declares directly in its namespaces, or outside them all.
 * @type {(file: File) => Generator<Declaration>}
 */
function* declarationsOf(file) {
  const code = codeOf(file).replace(/^#(.*\\\n)*.*/gm, (directive) => " ".repeat(directive.length));
  const scope = [];
  let depth = 0;
  for (const found of code.matchAll(/\s*([^{};]*)([{};])/g)) {
    const [whole, text, mark] = found;
    const head = text.trim();
    const opened = /^(?:inline )?namespace\b\s*([\w:]*)$/.exec(head);
    if (mark === "}") {
      if (depth > 0) depth -= 1;
      else scope.pop();
    } else if (depth === 0 && opened) {
      scope.push(opened[1]);
    } else {
      const offset = found.index + whole.length - text.length - 1;
      if (depth === 0 && head) yield { scope: [...scope], head, hasBody: mark === "{", offset };
      if (mark === "{") depth += 1;
    }
  }
}

/** @type {(place: Place) => string} */
function namespaceOf({ layer, folders }) {
  if (layer === "cli" || layer === "gateway") return `postern::${layer}`;
  if (layer.startsWith("services/")) return layer.replace("services/", "postern::");
  return ["postern", ...folders].join("::");
}

/** @type {(tree: File[]) => Faults} */
export function* checkNamespaces(tree) {
  for (const file of productCpp(tree)) {
    const place = placeOf(file.path);
    if (!place || file.path.endsWith("/main.cc")) continue;
    const wanted = namespaceOf(place);
    for (const { scope, head, hasBody, offset } of declarationsOf(file)) {
      const actual = scope.filter(Boolean).join("::") || "the global namespace";
      if (actual === wanted || (!hasBody && FORWARD_DECLARATION.test(head))) continue;
      yield fault(file, offset, "namespace", `this is in ${actual}, and belongs in ${wanted}`);
      break;
    }
  }
}

/**
 * Two types of one name in one namespace link without a word, and corrupt memory. Namespaces that
 * follow folders do not prevent that, since a folder has many files.
 * @type {(tree: File[]) => Faults}
 */
export function* checkTypeNames(tree) {
  /** @type {Map<string, string>} */
  const definedIn = new Map();
  for (const file of productCpp(tree)) {
    for (const { scope, head, hasBody, offset } of declarationsOf(file)) {
      const type = hasBody && !scope.includes("") && TYPE.exec(head);
      if (!type) continue;
      const name = [...scope, type[1]].join("::");
      const other = definedIn.get(name);
      if (other) yield fault(file, offset, "type-name", `${other} also defines ${name}`);
      else definedIn.set(name, file.path);
    }
  }
}

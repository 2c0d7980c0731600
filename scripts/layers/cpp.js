// Reads as much of C++ as the rules need. It relies on clang-format's layout.

import { posix } from "node:path";

import { blank, select } from "./tree.js";

/** @import { File } from "./tree.js" */

/**
 * @typedef {object} Place
 * @property {string} layer It is platform, domain, store, gateway, cli or services/NAME.
 * @property {string[]} folders The folders between the layer and the file.
 */

const COMMENT = String.raw`//.*|/\*[^]*?\*/`;
const STRING = String.raw`R"(\w*)\(([^]*?)\)\1"|"((?:\\.|[^"\\\n])*)"`;
const CHARACTER = String.raw`(?<!\w)'(?:\\.|[^'\\\n])+'`;
const NOT_CODE = new RegExp(`${COMMENT}|${STRING}|${CHARACTER}`, "g");

/** @type {(tree: File[]) => File[]} */
export const productCpp = (tree) => select(tree, /^(libs|services|cli)\/.*\.(cc|h)$/);

/** @type {(path: string) => Place | undefined} */
export function placeOf(path) {
  const found = /^(?:libs\/common\/(platform|domain|store|gateway)|(services\/\w+|cli))\/(.*)/.exec(
    path,
  );
  if (!found) return undefined;
  return { layer: found[1] ?? found[2], folders: found[3].split("/").slice(0, -1) };
}

/**
 * The file with its comments and literals blanked.
 * @type {(file: File) => string}
 */
export const codeOf = ({ text }) => text.replace(NOT_CODE, blank);

/**
 * The file's strings. Literals that stand side by side, or are added together, count as one.
 * @type {(file: File) => { value: string, offset: number }[]}
 */
export function stringsOf(file) {
  const code = codeOf(file);
  const strings = [];
  let end = 0;
  for (const found of file.text.matchAll(NOT_CODE)) {
    const value = found[2] ?? found[3]?.replace(/\\[nt]/g, " ").replaceAll('\\"', '"');
    if (value === undefined) continue;
    const last = strings.at(-1);
    if (last && /^[\s+]*$/.test(code.slice(end, found.index))) last.value += value;
    else strings.push({ value, offset: found.index });
    end = found.index + found[0].length;
  }
  return strings;
}

/**
 * What the file includes. A header that is named from the file's own folder gets its whole path.
 * @type {(file: File) => { target: string, offset: number }[]}
 */
export function includesOf({ path, text }) {
  return [...text.matchAll(/^[ \t]*#\s*include\s*(["<])([^">]+)/gm)].map((found) => {
    const [, quote, name] = found;
    const isRelative = quote === '"' && !/^(libs|services|cli|postern|tests|bench)\//.test(name);
    return { target: posix.join(isRelative ? posix.dirname(path) : "", name), offset: found.index };
  });
}

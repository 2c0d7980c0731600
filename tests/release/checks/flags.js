// Every program keeps its commands, arguments, flags and defaults, and demands nothing new.

import { join } from "node:path";

import { ROLES, run } from "../../harness/index.js";
import { missing } from "../support/compare.js";

// Versions of CLI11 differ in how they capitalise headings, and in how they indent and wrap.
function entriesUnder(heading, help) {
  const section = new RegExp(`^${heading}:\\n((?: .*\\n|\\n(?= ))*)`, "im");
  const [, text = ""] = help.match(section) ?? [];
  return text.split(/^ {1,12}(?=\S)/m).slice(1);
}

const firstWord = (entry) => entry.match(/^\S+/)[0];
const isRequired = (entry) => /\bREQUIRED\b/.test(entry);

/** @returns {Promise<Record<string, string>>} The help of each program and command, by its words. */
export async function readHelp(bin) {
  const pages = {};
  async function visit(program, ...words) {
    const { stdout } = await run(join(bin, program), [...words, "--help"]);
    pages[[program, ...words].join(" ")] = stdout;
    for (const entry of entriesUnder("subcommands", stdout)) {
      await visit(program, ...words, firstWord(entry));
    }
  }
  for (const program of ["postern", ...ROLES.map((role) => `postern-${role}`)])
    await visit(program);
  return pages;
}

function describeOption(command, entry) {
  const [, flag, value] = entry.match(/^(--[\w-]+)( (?![A-Z][a-z]|REQUIRED)\S)?/) ?? [];
  if (!flag) return [];
  const lines = [`${command}: ${flag}${value ? " VALUE" : ""}`];
  if (isRequired(entry)) lines.push(`${command}: requires ${flag}`);
  // The services share their settings, so a default is listed once and not for each of them.
  const [, fallback] = entry.match(/Default:\s+(\S+)\.\s*$/) ?? [];
  if (fallback && command.startsWith("postern-")) lines.push(`${flag} defaults to ${fallback}`);
  return lines;
}

/** @param {Record<string, string>} pages */
export function describeFlags(pages) {
  const lines = Object.entries(pages).flatMap(([command, help]) => [
    ...entriesUnder("positionals", help).flatMap((entry, i) => [
      `${command}: argument ${i + 1}`,
      ...(isRequired(entry) ? [`${command}: requires argument ${i + 1}`] : []),
    ]),
    ...entriesUnder("options", help).flatMap((entry) => describeOption(command, entry)),
  ]);
  return [...new Set(lines)].sort();
}

const commandOf = (line) => line.split(": ")[0];

/** @returns {string[]} The release's `postern` commands that do something, such as "keys list". */
export function releasedCommands(release) {
  const names = release.lines("flags.txt").map(commandOf);
  const commands = [...new Set(names)].filter((name) => name.startsWith("postern "));
  return commands
    .filter((command) => !commands.some((other) => other.startsWith(`${command} `)))
    .map((command) => command.replace("postern ", ""));
}

/**
 * @param {import("../support/releases.js").Release} release
 * @param {Record<string, string>} pages
 */
export function checkFlags(release, pages) {
  const released = release.lines("flags.txt");
  const current = describeFlags(pages);
  const isDemand = (line) => line.includes(": requires ");
  const commands = new Set(released.map(commandOf));
  const demands = current.filter(
    (line) => isDemand(line) && commands.has(commandOf(line)) && !released.includes(line),
  );
  const offers = released.filter((line) => !isDemand(line));
  return [...missing(offers, current), ...demands.map((line) => `new: ${line}`)];
}

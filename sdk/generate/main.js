// Writes each SDK's table of calls, from an image of the protos on standard input.
//
//   buf build --output -#format=json | node main.js FOLDER

import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { json } from "node:stream/consumers";

import { readApi } from "./api.js";
import { go } from "./go.js";
import { python } from "./python.js";
import { typescript } from "./typescript.js";

const api = readApi(await json(process.stdin));
for (const [name, text] of Object.entries({ ...python(api), ...typescript(api), ...go(api) })) {
  const path = join(process.argv[2], name);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text.replace(/ +$/gm, ""));
}

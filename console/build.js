// Generates the API's client from the protos, and writes both pages and the OpenAPI document into the
// given folder.
//
//   node build.js [FOLDER]

import { execFileSync } from "node:child_process";
import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";

import { build } from "esbuild";

import { licenses } from "./licenses.js";
import { openApi } from "./openapi/document.js";

const HERE = fileURLToPath(new URL(".", import.meta.url));
const DESCRIPTORS = "gen/descriptors.binpb";
const out = resolve(process.argv[2] ?? join(HERE, "../build/share/postern/console"));
process.chdir(HERE);

function generateClient() {
  rmSync("gen", { recursive: true, force: true });
  mkdirSync("gen");
  const protos = readdirSync("../proto/postern/v1").map((file) => `postern/v1/${file}`);
  const plugin = ["--plugin=node_modules/.bin/protoc-gen-es", "--es_out=target=ts:gen"];
  const set = [`--descriptor_set_out=${DESCRIPTORS}`, "--include_imports", "--include_source_info"];
  execFileSync("protoc", ["--proto_path=../proto", ...plugin, ...set, ...protos], {
    stdio: "inherit",
  });
}

/**
 * @param {string} name The folder under src that holds its main.tsx.
 * @param {string} file The page to write.
 * @param {string} title
 * @returns {Promise<string[]>} The source files that went into it.
 */
async function bundle(name, file, title) {
  const { metafile } = await build({
    absWorkingDir: HERE,
    entryPoints: { [name]: `src/${name}/main.tsx`, [`${name}-icon`]: `src/${name}/icon.svg` },
    // The server lets browsers keep assets for ever, so a change must change the name.
    entryNames: "[name]-[hash]",
    outdir: join(out, "assets"),
    loader: { ".svg": "copy" },
    bundle: true,
    minify: true,
    format: "esm",
    target: "es2022",
    metafile: true,
  });
  const outputs = Object.keys(metafile.outputs);
  const asset = (type) => `/assets/${basename(outputs.find((path) => path.endsWith(type)))}`;
  writeFileSync(
    join(out, file),
    `<!doctype html>
<html lang="en">
  <head>
    <meta charset="utf-8">
    <meta name="viewport" content="width=device-width, initial-scale=1">
    <meta name="color-scheme" content="light dark">
    <title>${title}</title>
    <link rel="icon" href="${asset(".svg")}">
    <link rel="stylesheet" href="${asset(".css")}">
    <script type="module" src="${asset(".js")}"></script>
  </head>
  <body><noscript>This page needs JavaScript.</noscript></body>
</html>
`,
  );
  return Object.keys(metafile.inputs);
}

generateClient();
rmSync(join(out, "assets"), { recursive: true, force: true });
const operator = await bundle("operator", "index.html", "Postern");
const portal = await bundle("portal", "portal.html", "Webhooks");
writeFileSync(join(out, "licenses.txt"), licenses([...operator, ...portal]));
writeFileSync(join(out, "openapi.json"), JSON.stringify(openApi(readFileSync(DESCRIPTORS))));

// Each SDK is built and installed as its users would, from a repository outside this checkout.

import assert from "node:assert/strict";
import { cpSync, readdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";

import { sharing } from "../e2e/support.js";
import { run } from "../harness/index.js";
import { PYTHON, source } from "./sdks.js";

const INSTALLING = { timeout: 280_000 };

/** A new git repository with the SDKs as they are now, less what git ignores. */
async function repository(scope) {
  const cwd = scope.directory();
  const list = ["ls-files", "-z", "--cached", "--others", "--exclude-standard", "sdk"];
  const { stdout } = await run("git", list, { cwd: source("") });
  for (const path of stdout.split("\0").filter(Boolean)) cpSync(source(path), join(cwd, path));

  const config = ["user.name=test", "user.email=test@example.com", "commit.gpgsign=false"];
  const git = (...args) => run("git", [...config.flatMap((it) => ["-c", it]), ...args], { cwd });
  await git("init");
  await git("add", ".");
  await git("commit", "--message", "Add the SDKs");
  return cwd;
}

/** Runs a program that emits one event through its SDK's client, and prints the event's id. */
async function assertEmits(site, cwd, program, ...args) {
  const env = { ...site.postern.env, POSTERN_API_KEY: site.key };
  const { stdout } = await run(program, args, { cwd, env });
  assert.equal((await site.api.getEvent({ id: stdout.trim() })).tenant, "42");
}

sharing("packages", {}, (test) => {
  test("Python's installs from a wheel, and from a git URL", async (site) => {
    const [repo, cwd] = [await repository(site.t), site.t.directory()];
    const tool = (...args) => run(PYTHON, ["-m", ...args], { cwd, ...INSTALLING });
    const python = join(cwd, "venv/bin/python");
    const pip = (...args) => tool("pip", "--python", python, ...args);
    const program = `
import importlib.resources, postern, postern.testing
assert importlib.resources.files(postern).joinpath("py.typed").is_file()
print(postern.Client().emit("installed", {}, tenant=42))`;

    // This builds the wheel from the source distribution, so it tries both.
    await tool("build", "--no-isolation", "--outdir", ".", join(repo, "sdk/python"));
    const wheel = readdirSync(cwd).find((name) => name.endsWith(".whl"));
    await tool("venv", "--without-pip", "venv");
    await pip("install", "--no-compile", wheel);
    await assertEmits(site, cwd, python, "-Ic", program);

    await pip("uninstall", "--yes", "postern-sdk");
    await pip("install", "--no-compile", `git+file://${repo}#subdirectory=sdk/python`);
    await assertEmits(site, cwd, python, "-Ic", program);
  });

  // npm cannot install from a folder within a git repository.
  test("TypeScript's installs from a tarball, with its types", async (site) => {
    const [repo, cwd] = [await repository(site.t), site.t.directory()];
    const sdk = join(repo, "sdk/typescript");
    const tools = source("sdk/typescript/node_modules");
    symlinkSync(tools, join(sdk, "node_modules"));
    await run("npm", ["pack", "--pack-destination", cwd], { cwd: sdk, ...INSTALLING });

    const [tarball] = readdirSync(cwd);
    writeFileSync(join(cwd, "package.json"), '{"type": "module"}');
    const install = ["install", "--no-audit", "--no-fund", "--prefer-offline", `./${tarball}`];
    await run("npm", install, { cwd, ...INSTALLING });
    writeFileSync(
      join(cwd, "main.ts"),
      `import { Client } from "postern-sdk";
       import type { Event } from "postern-sdk/v1";

       const client = new Client();
       const id = await client.emit({ type: "installed", payload: {}, tenant: 42 });
       const event: Event = await client.getEvent({ id });
       console.log(event.id);`,
    );
    const compile = ["--strict", "--skipLibCheck", "--module", "nodenext", "main.ts"];
    await run(join(tools, ".bin/tsc"), compile, { cwd });
    await assertEmits(site, cwd, process.execPath, "main.js");
  });

  test("Go's is fetched as a module from a git URL", async (site) => {
    const [repo, cwd] = [await repository(site.t), site.t.directory()];
    // By the `.git`, Go knows to ask git, which is sent to the repository and can reach only files.
    const remote = "postern.example/postern.git";
    const { stdout: cache } = await run("go", ["env", "GOMODCACHE"]);
    const env = {
      GONOPROXY: remote,
      GIT_CONFIG_GLOBAL: join(cwd, "gitconfig"),
      // Its dependencies come from the user's cache, and nothing is added to that.
      GOMODCACHE: site.t.directory(),
      GOPROXY: `file://${cache.trim()}/cache/download`,
      GOSUMDB: "off",
    };
    writeFileSync(
      env.GIT_CONFIG_GLOBAL,
      `[url "file://${repo}"] insteadOf = https://postern.example/postern
       [protocol] allow = never
       [protocol "file"] allow = always`,
    );
    const { stdout: commit } = await run("git", ["rev-parse", "HEAD"], { cwd: repo });
    writeFileSync(
      join(cwd, "go.mod"),
      `module example.com/host
       go 1.26.0
       require postern.example/sdk v0.0.0
       replace postern.example/sdk => ${remote}/sdk/go ${commit}`,
    );
    writeFileSync(
      join(cwd, "main.go"),
      `package main

       import ("context"; "fmt"; "postern.example/sdk/postern")

       func main() {
         client, _ := postern.NewClient(postern.Config{})
         id, _ := client.Emit(context.Background(), postern.Event{Type: "installed", Tenant: 42})
         fmt.Println(id)
       }`,
    );
    await run("go", ["build", "-mod=mod", "-modcacherw"], { cwd, env, ...INSTALLING });
    await assertEmits(site, cwd, "./host");
  });
});

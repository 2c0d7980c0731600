import { randomInt } from "node:crypto";
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";

import { binary, connect, Process, run } from "../../harness/index.js";

/**
 * @typedef {object} Surroundings
 * @property {string} dns The host and port of the cluster's DNS.
 * @property {(kind: "secrets" | "configmaps", name: string) => Promise<Record<string, Buffer>>} read
 */

/**
 * A pod's main container, run as a process on a loopback address of its own. Of its command,
 * arguments, environment and files, only addresses and paths are changed.
 */
export class Pod {
  ip = `127.${randomInt(1, 255)}.${randomInt(256)}.${randomInt(1, 255)}`;
  ready = false;
  /** @type {Process} */
  process;
  #scope;
  #root;
  #dns;
  #health = {};
  #env = { PATH: `${binary("")}:${process.env.PATH}` };

  /**
   * @param {import("../../harness/scope.js").Scope} scope
   * @param {any} manifest
   */
  constructor(scope, { metadata, spec }) {
    this.#scope = scope;
    this.#root = scope.directory();
    this.metadata = metadata;
    this.spec = spec;
    [this.container] = spec.containers;
  }

  /**
   * Gives it its files and variables, which is all that `exec` needs.
   *
   * @param {Surroundings} surroundings
   */
  async prepare({ dns, read }) {
    this.#dns = dns;
    for (const { name, mountPath } of this.container.volumeMounts ?? []) {
      const volume = this.spec.volumes.find((volume) => volume.name === name);
      for (const { secret, configMap } of volume.projected?.sources ?? [volume]) {
        const data = await (secret
          ? read("secrets", secret.secretName ?? secret.name)
          : read("configmaps", configMap.name));
        const all = Object.keys(data).map((key) => ({ key, path: key }));
        for (const { key, path } of (secret ?? configMap).items ?? all) {
          const file = join(this.#root, mountPath, path);
          mkdirSync(dirname(file), { recursive: true });
          writeFileSync(file, this.#remap(data[key].toString()));
        }
      }
    }
    for (const { name, value = "", valueFrom } of this.container.env) {
      const from = valueFrom?.secretKeyRef;
      this.#env[name] = from
        ? (await read("secrets", from.name))[from.key].toString()
        : this.#remap(value);
    }
    return this;
  }

  /** @param {Surroundings} surroundings */
  async start(surroundings) {
    await this.prepare(surroundings);
    const { command, args = [] } = this.container;
    const [program, ...rest] = [...command, ...args].map((word) => this.#remap(word));
    this.process = new Process(program, rest, { env: this.#env });
    this.#scope.after(() => this.process.kill());
    this.#scope.onFailure(() => `=== ${this.metadata.name}\n${this.process.tail()}`);
    return this;
  }

  /**
   * As `kubectl exec` does.
   *
   * @param {string[]} command
   */
  exec([program, ...args]) {
    return run(program, args, { env: this.#env });
  }

  /**
   * @param {"livenessProbe" | "readinessProbe"} name
   * @returns {Promise<boolean>}
   */
  async probe(name) {
    const { grpc, httpGet, timeoutSeconds } = this.container[name];
    const timeout = timeoutSeconds * 1000;
    try {
      if (httpGet) {
        const url = `${httpGet.scheme}://${this.ip}:${httpGet.port}${httpGet.path}`;
        return (await fetch(url, { signal: AbortSignal.timeout(timeout) })).ok;
      }
      const client = (this.#health[grpc.port] ??= connect(this.#scope, `${this.ip}:${grpc.port}`));
      const answer = await client.check(grpc, { deadline: Date.now() + timeout });
      return answer.status === "SERVING";
    } catch {
      return false;
    }
  }

  /** Ends it as the kubelet would, and throws unless it exits cleanly within its grace period. */
  async terminate() {
    this.ready = false;
    const grace = this.spec.terminationGracePeriodSeconds * 1000;
    const timer = setTimeout(() => this.process.kill(), grace);
    await this.exec(this.container.lifecycle.preStop.exec.command);
    const { code, signal } = await this.process.stop().finally(() => clearTimeout(timer));
    if (code !== 0) throw new Error(`${this.metadata.name} ended with ${code ?? signal}`);
  }

  /** @param {string} text */
  #remap(text) {
    const mounts = this.container.volumeMounts ?? [];
    return mounts
      .reduce((rest, { mountPath }) => rest.replaceAll(mountPath, this.#root + mountPath), text)
      .replace("0.0.0.0:", `${this.ip}:`)
      .replace("dns:///", `dns://${this.#dns}/`);
  }
}

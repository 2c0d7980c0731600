import { createFileRegistry, fromBinary, getOption, toJson } from "@bufbuild/protobuf";
import { FileDescriptorSetSchema } from "@bufbuild/protobuf/wkt";

import { commentOn } from "./comments.js";
import { ERROR, FAILURES, HEADERS, INTRODUCTION, json, SECURITY_SCHEMES } from "./protocol.js";
import { Schemas } from "./schemas.js";

/** @import { DescMethod, Message, Registry } from "@bufbuild/protobuf" */

/**
 * @param {DescMethod} method
 * @param {Registry} registry
 * @returns {string} Its `access` option, in words.
 */
function whoMayCall(method, registry) {
  const option = registry.getExtension("postern.v1.access");
  if (!option?.message) throw new Error("the protos have no access option");
  /** @typedef {{permissions?: string[], forAllEnvironments?: string[], portals?: boolean}} Access */
  const { permissions, forAllEnvironments, portals } = /** @type {Access} */ (
    toJson(option.message, /** @type {Message} */ (getOption(method, option)))
  );
  /** @param {string[]} names */
  const all = (names) => names.map((name) => `\`${name}\``).join(" and ");
  return [
    permissions ? `Needs ${all(permissions)}.` : "Needs no permission.",
    forAllEnvironments && `With \`all_environments\` it needs ${all(forAllEnvironments)} instead.`,
    portals && "A portal link's token may call it.",
  ]
    .filter(Boolean)
    .join(" ");
}

/**
 * @param {DescMethod} method
 * @param {Registry} registry
 * @param {Schemas} schemas
 */
function operation(method, registry, schemas) {
  const failures = Object.keys(FAILURES).map((status) => [
    status,
    { $ref: `#/components/responses/${status}` },
  ]);
  return {
    operationId: method.name,
    tags: [method.parent.name],
    description: `${commentOn(method)}\n\n${whoMayCall(method, registry)}`,
    parameters: HEADERS.map(({ name }) => ({ $ref: `#/components/parameters/${name}` })),
    requestBody: { required: true, content: json(schemas.message(method.input, "request")) },
    responses: {
      200: {
        description: commentOn(method.output),
        content: json(schemas.message(method.output, "response")),
      },
      ...Object.fromEntries(failures),
    },
  };
}

/**
 * @param {Uint8Array} descriptors The public protos' FileDescriptorSet, with imports and comments.
 * @returns {object} Their calls over HTTP, as an OpenAPI document.
 */
export function openApi(descriptors) {
  const registry = createFileRegistry(fromBinary(FileDescriptorSetSchema, descriptors));
  const services = [...registry].filter((type) => type.kind === "service");
  const schemas = new Schemas();
  const paths = services
    .flatMap(({ methods }) => methods)
    .map((method) => [
      `/${method.parent.typeName}/${method.name}`,
      { post: operation(method, registry, schemas) },
    ]);
  return {
    openapi: "3.1.0",
    info: { title: "Postern", version: "v1", description: INTRODUCTION },
    security: [{ key: [] }],
    tags: services.map((service) => ({ name: service.name, description: commentOn(service) })),
    paths: Object.fromEntries(paths),
    components: {
      securitySchemes: SECURITY_SCHEMES,
      parameters: Object.fromEntries(HEADERS.map((header) => [header.name, header])),
      responses: FAILURES,
      schemas: { Error: ERROR, ...schemas.byName },
    },
  };
}

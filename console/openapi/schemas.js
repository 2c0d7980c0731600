import { commentOn } from "./comments.js";
import { HOLDS_JSON, VALUES } from "./values.js";

/** @import { DescEnum, DescField, DescMessage } from "@bufbuild/protobuf" */
/** @import { Direction, Schema } from "./values.js" */

/** @param {DescEnum | DescMessage} type */
const nameOf = (type) => type.typeName.replace("postern.v1.", "");

/** @param {string} name */
const pointer = (name) => `#/components/schemas/${name}`;

/**
 * @param {DescEnum} type
 * @returns {Schema}
 */
function enumeration(type) {
  const meanings = type.values
    .filter(commentOn)
    .map((value) => `- \`${value.name}\`: ${commentOn(value)}`);
  return {
    description: [commentOn(type), "", ...meanings].join("\n").trim(),
    type: "string",
    enum: type.values.map(({ name }) => name),
  };
}

/**
 * Gathers the schemas that calls refer to. A request may take more forms than a response does, so a
 * message that goes both ways has two, such as `EndpointInput` and `Endpoint`.
 */
export class Schemas {
  /** @type {Record<string, Schema>} */
  byName = {};

  /**
   * @param {DescMessage} type
   * @param {Direction} direction
   * @returns {Schema}
   */
  message(type, direction) {
    const suffix = direction === "request" && !type.name.endsWith("Request") ? "Input" : "";
    const name = nameOf(type) + suffix;
    return this.#refer(name, () => this.#object(type, direction, name));
  }

  /**
   * @param {string} name
   * @param {() => Schema} make
   */
  #refer(name, make) {
    // It is listed before it is made, since a message can hold its own type.
    if (!(name in this.byName)) Object.assign((this.byName[name] = {}), make());
    return { $ref: pointer(name) };
  }

  /**
   * @param {DescMessage} type
   * @param {Direction} direction
   * @param {string} name
   * @returns {Schema}
   */
  #object(type, direction, name) {
    const properties = Object.fromEntries(
      type.fields.map((field) => [field.jsonName, this.#field(field, direction)]),
    );
    const object = { description: commentOn(type), type: "object", properties };
    // It stays open, because a later release may add fields.
    if (direction === "response") return object;

    // As patterns, the other spellings pass validators and stay out of generated clients.
    const spellings = type.fields
      .filter((field) => field.name !== field.jsonName)
      .map((field) => [
        `^${field.name}$`,
        { $ref: `${pointer(name)}/properties/${field.jsonName}` },
      ]);
    return {
      ...object,
      ...(spellings.length > 0 && { patternProperties: Object.fromEntries(spellings) }),
      additionalProperties: false,
    };
  }

  /**
   * @param {DescField} field
   * @param {Direction} direction
   * @returns {Schema}
   */
  #field(field, direction) {
    const description = commentOn(field);
    if (direction === "request" && HOLDS_JSON.has(field.name)) {
      return { description: `${description} Give the JSON itself, or a string that holds it.` };
    }
    const value = this.#value(field, direction);
    if (field.fieldKind === "list") return { description, type: "array", items: value };
    if (field.fieldKind === "map") {
      return { description, type: "object", additionalProperties: value };
    }
    return { description, ...value };
  }

  /**
   * @param {DescField} field
   * @param {Direction} direction
   * @returns {Schema} That of one item, if the field is a list or a map.
   */
  #value(field, direction) {
    const { enum: choices, message, scalar } = field;
    if (choices) return this.#refer(nameOf(choices), () => enumeration(choices));
    if (message?.typeName.startsWith("postern.v1.")) return this.message(message, direction);
    const forms = VALUES[message?.typeName ?? scalar ?? ""];
    if (!forms) throw new Error(`${field.toString()}: its type is missing from values.js`);
    return forms[direction];
  }
}

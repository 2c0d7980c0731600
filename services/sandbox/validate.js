// Checks schemas, and payloads against them. Every argument and result is text, and a schema that
// cannot be used is thrown about.
import Draft7 from "ajv";
import Draft2020 from "ajv/dist/2020.js";

const MOST_COMPILED = 200;

/**
 * Real patterns often escape more than the Unicode mode allows, as in `\-`.
 * @param {string} pattern
 * @param {string} flags
 */
function regExp(pattern, flags) {
  try {
    return new RegExp(pattern, flags);
  } catch {
    return new RegExp(pattern);
  }
}

/**
 * OpenAPI 3.0's `nullable` means nothing without a `type`, and Ajv would refuse it.
 * @this {object}
 * @param {string} key
 * @param {unknown} value
 */
function withoutIdleNullable(key, value) {
  return key === "nullable" && value === true && !("type" in this) ? undefined : value;
}

// Schemas from OpenAPI have keywords of their own. The precision lets 0.07 be a multiple of 0.01.
const OPTIONS = {
  strict: false,
  logger: false,
  validateFormats: false,
  validateSchema: false,
  ownProperties: true,
  multipleOfPrecision: 9,
  code: { regExp },
};

const DIALECTS = [
  {
    name: /^https?:\/\/json-schema\.org\/draft\/2020-12\/schema#?$/,
    id: "https://json-schema.org/draft/2020-12/schema",
    make: () => new Draft2020(OPTIONS),
  },
  {
    name: /^https?:\/\/json-schema\.org\/draft-07\/schema#?$/,
    id: "http://json-schema.org/draft-07/schema",
    make: () => new Draft7({ ...OPTIONS, ignoreKeywordsWithRef: true }),
  },
];

/** @type {Map<string, import("ajv").ValidateFunction>} */
const compiled = new Map();
/** @type {Map<string, import("ajv").ValidateFunction>} */
const metaSchemas = new Map();

/** @param {{ $schema?: string } | boolean | null} schema */
function dialectOf(schema) {
  const named = (typeof schema === "object" && schema?.$schema) || DIALECTS[0].id;
  const dialect = DIALECTS.find(({ name }) => name.test(named));
  if (!dialect) throw "$schema: names neither 2020-12 nor draft 7";
  return dialect;
}

/**
 * The errors within a failed anyOf come before its own, and an `if` only repeats its branch's.
 * @param {import("ajv").ErrorObject[]} errors
 */
function mainError(errors) {
  return errors.findLast(({ keyword }) => keyword !== "if") ?? errors[0];
}

/** @param {string} text */
export function compile(text) {
  if (compiled.has(text)) return [];
  const schema = JSON.parse(text, withoutIdleNullable);
  if (schema?.$async) throw "$async: is not supported";
  try {
    // Each has an instance of its own, so that no $id reaches from one schema into another.
    const validator = dialectOf(schema).make().compile(schema);
    if (compiled.size >= MOST_COMPILED) compiled.clear();
    compiled.set(text, validator);
  } catch (error) {
    if (error.missingRef) throw `$ref: ${error.missingRef} is not in it, and none is fetched`;
    throw error.message ?? error;
  }
  return [];
}

/** @param {string} text */
export function check(text) {
  const schema = JSON.parse(text);
  const { id, make } = dialectOf(schema);
  if (!metaSchemas.has(id)) metaSchemas.set(id, make().getSchema(id));
  const isSchema = metaSchemas.get(id);
  if (!isSchema(schema)) {
    const [{ instancePath, message }] = isSchema.errors;
    throw `is not a valid schema: ${instancePath || "it"} ${message}`;
  }
  compile(text);
  try {
    for (const sample of [null, {}, []]) compiled.get(text)(sample);
  } catch {
    throw "$ref: leads back to itself without end";
  }
  return [];
}

/**
 * Returns nothing if the payload fits. Otherwise it returns the pointer, the keyword, a message
 * that has nothing of the payload, and the name of the property at fault if the pointer lacks it.
 * @param {string} text A schema that has been compiled.
 * @param {string} payload
 */
export function validate(text, payload) {
  const validator = compiled.get(text);
  if (validator(JSON.parse(payload))) return [];
  const { instancePath, keyword, message, params } = mainError(validator.errors);
  const name = params.additionalProperty ?? params.unevaluatedProperty ?? params.propertyName;
  return [instancePath, keyword, message, name ?? ""];
}

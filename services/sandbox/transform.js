// Runs before a transformation's own code. Its value is the function that calls `handler`.
//
// `protect(text)` puts each number of a JSON text that a double cannot hold in a string, after the
// random word `marker`. It returns undefined if there is none.
/* global handler, marker, protect */
(() => {
  const { parse, stringify } = JSON;
  const MARKED = new RegExp(`"${marker}([-+.\\deE]+)"`, "g");
  let anyMarked = false;

  /** @param {string} digits */
  function mark(digits) {
    anyMarked = true;
    return marker + digits;
  }

  class ExactNumber {
    #digits;

    /** @param {string} digits */
    constructor(digits) {
      this.#digits = digits;
    }

    toJSON() {
      return mark(this.#digits);
    }

    toString() {
      return this.#digits;
    }

    valueOf() {
      throw new TypeError(
        `${this.#digits} would be rounded; use String(n), or BigInt(String(n)) to calculate`,
      );
    }
  }

  BigInt.prototype.toJSON = function () {
    return mark(String(this));
  };

  JSON.parse = (text, reviver = undefined) => {
    const marked = protect(String(text));
    if (marked === undefined) return parse(text, reviver);
    return parse(marked, function (key, value) {
      const exact = typeof value === "string" && value.startsWith(marker);
      const kept = exact ? new ExactNumber(value.slice(marker.length)) : value;
      return reviver ? reviver.call(this, key, kept) : kept;
    });
  };

  JSON.stringify = (...given) => {
    const text = stringify(...given);
    return anyMarked ? text?.replace(MARKED, "$1") : text;
  };

  // These two would read an exact number's digits, and round them.
  for (const name of ["parseInt", "parseFloat"]) {
    const original = globalThis[name];
    globalThis[name] = Number[name] = (text, radix) =>
      original(text instanceof ExactNumber ? text.valueOf() : text, radix);
  }

  const ignore = () => {};
  globalThis.console = { log: ignore, info: ignore, warn: ignore, error: ignore, debug: ignore };

  const { parse: read, stringify: write } = JSON;

  /**
   * Returns the payload, and a TransformationPreview with whatever else was changed.
   * @param {string} eventType
   * @param {string} url
   * @param {string} payload
   */
  return (eventType, url, payload) => {
    const given = { payload: read(payload), eventType, url, method: "POST", headers: {} };
    const made = handler(Object.assign(given, { cancel: false }));
    if (made instanceof Promise) throw "handler must not be async";
    if (typeof made !== "object" || made === null) throw "handler must return the webhook";
    if (made.cancel) return ["null", '{"cancel":true}'];
    const body = write(made.payload);
    if (body === undefined) throw "the webhook that handler returned has no payload";

    const changes = {};
    if ((made.url ?? url) !== url) changes.url = made.url;
    if ((made.method ?? "POST") !== "POST") changes.method = made.method;
    if (typeof (made.headers ?? {}) !== "object") throw "headers: must be an object";
    for (const [name, value] of Object.entries(made.headers ?? {})) {
      const plain = ["number", "boolean", "bigint"].includes(typeof value);
      (changes.headers ??= {})[name] = plain || value instanceof ExactNumber ? `${value}` : value;
    }
    return [body, write(changes)];
  };
})();

import { camelCase, NOTICE } from "./names.js";

/** @param {import("./api.js").Call} call */
function method({ name, path, comment, request, response, shape, items }) {
  const given = `this.transport, v1.${path.split("/")[0]}.method.${camelCase(name)}, request, options`;
  const [returns, body] = items
    ? [
        `Listing<v1.${response}, v1.${items.type}>`,
        `list(${given}, (page) => page.${camelCase(items.field)})`,
      ]
    : [`Promise<v1.${response}>`, `${shape}(${given})`];
  return `
  /** ${comment.join("\n   * ")} */
  ${camelCase(name)}(request: Init<typeof v1.${request}Schema> = {}, options?: CallOptions): ${returns} {
    return ${body};
  }
`;
}

/** @param {import("./api.js").Api} api */
export const typescript = ({ files, calls }) => ({
  "typescript/src/gen/v1.ts": `// ${NOTICE}

${files.map(({ name }) => `export * from "./postern/v1/${name}_pb.js";\n`).join("")}`,

  "typescript/src/gen/calls.ts": `// ${NOTICE}

import type { MessageInitShape as Init } from "@bufbuild/protobuf";

import { job, list, type Listing, unary } from "../methods.js";
import type { CallOptions, Transport } from "../transport.js";
import * as v1 from "./v1.js";

/** The public calls. */
export class Calls {
  constructor(protected transport: Transport) {}
${calls.map(method).join("")}}
`,
});

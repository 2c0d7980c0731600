import { NOTICE, pascalCase } from "./names.js";

/** @param {import("./api.js").Call} call */
function method({ name, path, comment, request, response, shape, items }) {
  const given = `ctx, c, "${path}", request`;
  const [returns, body] = items
    ? [
        `Listing[*posternv1.${response}, *posternv1.${items.type}]`,
        `list(${given}, (*posternv1.${response}).Get${pascalCase(items.field)})`,
      ]
    : [`(*posternv1.${response}, error)`, `${shape}[*posternv1.${response}](${given})`];
  return `
// ${name} ${comment.join("\n// ").replace(/^./, (first) => first.toLowerCase())}
func (c *Client) ${name}(ctx context.Context, request *posternv1.${request}) ${returns} {
	return ${body}
}
`;
}

/** @param {import("./api.js").Api} api */
export const go = ({ calls }) => ({
  "go/postern/calls.go": `// ${NOTICE}

package postern

import (
	"context"

	"postern.example/sdk/posternv1"
)
${calls.map(method).join("")}`,
});

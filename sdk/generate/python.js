import { NOTICE, snakeCase } from "./names.js";

const DESCRIPTORS = { unary: "Unary", list: "Paged", job: "Job" };

/** @param {import("./api.js").Call} call */
function method({ name, path, comment, request, response, shape, items }) {
  const pick = items ? `, lambda page: page.${items.field}` : "";
  return `
    ${snakeCase(name)} = ${DESCRIPTORS[shape]}("${path}", v1.${request}, v1.${response}${pick})
    """${comment.join("\n    ")}"""
`;
}

const reexport = ({ name, types }) =>
  `from .${name}_pb import ${types.map((type) => `${type} as ${type}`).join(", ")}\n`;

/** @param {import("./api.js").Api} api */
export const python = ({ files, calls }) => ({
  "python/src/postern/v1/__init__.py": `# ${NOTICE}
"""The messages of Postern's API."""

${files.map(reexport).join("")}`,

  "python/src/postern/_calls.py": `# ${NOTICE}

from . import v1
from ._methods import Job, Paged, Unary


class Calls:
    """The public calls. Each takes its request's fields as keywords."""
${calls.map(method).join("")}`,
});

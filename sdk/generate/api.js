// Reads the public API out of `buf build`'s image, for the three writers of clients.

/**
 * @typedef {object} Call
 * @property {string} name
 * @property {string} path As in "KeyService/ListKeys".
 * @property {string[]} comment
 * @property {string} request
 * @property {string} response
 * @property {"unary" | "list" | "job"} shape
 * @property {{field: string, type: string}} [items] What a list holds.
 */

/** @typedef {{files: {name: string, types: string[]}[], calls: Call[]}} Api */

// Each SDK writes these by hand, so that they take the same event as emitting in SQL does.
const BY_HAND = "EventService";

// The numbers of FileDescriptorProto.service and ServiceDescriptorProto.method.
const SERVICE = 6;
const METHOD = 2;

// Go and TypeScript join a nested message's name to its parent's with an underscore.
const localName = (fullName) => fullName.replace(".postern.v1.", "").replaceAll(".", "_");

/** @returns {Pick<Call, "shape" | "items">} */
function shapeOf(name, fields = []) {
  const has = (...names) => fields.some((field) => names.includes(field.name));
  if (has("resume_token", "more")) return { shape: "job" };
  if (!has("next_page_token", "next") && !name.startsWith("List")) return { shape: "unary" };
  const items = fields.find(({ label }) => label === "LABEL_REPEATED");
  return { shape: "list", items: { field: items.name, type: localName(items.typeName) } };
}

function commentAt(file, ...path) {
  const location = file.sourceCodeInfo.location.find((it) => String(it.path) === String(path));
  return location.leadingComments.trim().split(/\n ?/);
}

/** @returns {Api} */
export function readApi(image) {
  const files = image.file
    .filter((file) => file.package === "postern.v1")
    .sort((a, b) => (a.name < b.name ? -1 : 1));
  const messages = new Map(files.flatMap((file) => file.messageType).map((it) => [it.name, it]));

  const calls = [];
  for (const file of files) {
    for (const [s, service] of (file.service ?? []).entries()) {
      if (service.name === BY_HAND) continue;
      for (const [m, { name, inputType, outputType }] of service.method.entries()) {
        calls.push({
          name,
          path: `${service.name}/${name}`,
          comment: commentAt(file, SERVICE, s, METHOD, m),
          request: localName(inputType),
          response: localName(outputType),
          ...shapeOf(name, messages.get(localName(outputType)).field),
        });
      }
    }
  }

  return {
    calls,
    files: files.map(({ name, messageType, enumType = [] }) => ({
      name: name.match(/(\w+)\.proto$/)[1],
      types: [...messageType, ...enumType].map((type) => type.name),
    })),
  };
}

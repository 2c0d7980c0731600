/** @import { DescEnum, DescEnumValue, DescField, DescFile, DescMessage } from "@bufbuild/protobuf" */
/** @import { DescMethod, DescService } from "@bufbuild/protobuf" */
/** @typedef {DescEnum | DescEnumValue | DescField | DescMessage | DescMethod | DescService} Part */

/**
 * @param {Part} part
 * @returns {number[]} The way to it from its file's descriptor, as field numbers and indexes.
 */
function pathOf(part) {
  switch (part.kind) {
    case "service":
      return [6, part.file.services.indexOf(part)];
    case "rpc":
      return [...pathOf(part.parent), 2, part.parent.methods.indexOf(part)];
    case "message":
      return part.parent
        ? [...pathOf(part.parent), 3, part.parent.proto.nestedType.indexOf(part.proto)]
        : [4, part.file.messages.indexOf(part)];
    case "field":
      return [...pathOf(part.parent), 2, part.parent.fields.indexOf(part)];
    case "enum":
      return part.parent
        ? [...pathOf(part.parent), 4, part.parent.nestedEnums.indexOf(part)]
        : [5, part.file.enums.indexOf(part)];
    case "enum_value":
      return [...pathOf(part.parent), 2, part.parent.values.indexOf(part)];
  }
}

/**
 * @param {Part} part
 * @returns {DescFile}
 */
const fileOf = (part) => ("file" in part ? part.file : part.parent.file);

/**
 * @param {Part} part
 * @returns {string} The comment above it, with each paragraph on one line.
 */
export function commentOn(part) {
  const path = pathOf(part).join();
  const place = fileOf(part).proto.sourceCodeInfo?.location.find((it) => it.path.join() === path);
  return (place?.leadingComments ?? "")
    .split("\n\n")
    .map((paragraph) => paragraph.trim().replace(/\s+/g, " "))
    .join("\n\n");
}

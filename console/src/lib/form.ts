export function text(form: FormData, name: string): string {
  return texts(form, name)[0] ?? "";
}

export function texts(form: FormData, name: string): string[] {
  return form.getAll(name).map((value) => (typeof value === "string" ? value.trim() : ""));
}

/** What was typed into a field, split at commas and spaces. */
export function words(form: FormData, name: string): string[] {
  return text(form, name).match(/[^\s,]+/g) ?? [];
}

/** The rows of a Pairs field that are not blank. */
export function pairs(form: FormData, name: string): [string, string][] {
  const values = texts(form, `${name}.value`);
  return texts(form, `${name}.name`)
    .map((key, i): [string, string] => [key, values[i] ?? ""])
    .filter(([key, value]) => key || value);
}

/** The lines of a field that are not blank. */
export function lines(form: FormData, name: string): string[] {
  return text(form, name)
    .split("\n")
    .flatMap((line) => line.trim() || []);
}

/** An update mask's paths for the fields of `after` that are not as in `before`. */
export function changedPaths<T extends object>(before: T, after: T): string[] {
  return (Object.keys(after) as (keyof T & string)[])
    .filter((name) => JSON.stringify(before[name]) !== JSON.stringify(after[name]))
    .map((name) => name.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`));
}

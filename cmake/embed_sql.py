"""Compiles the store's .sql files into C++ headers. docs/development.md describes the notation.

Usage: embed_sql.py STORE_DIRECTORY OUTPUT_DIRECTORY
"""

import hashlib
import re
import sys
from dataclasses import dataclass, field
from pathlib import Path

PARAMETER_TYPES = {
    "bigint": "int64_t",
    "boolean": "bool",
    "bytea": "db::Bytes",
    "interval": "absl::Duration",
    "text": "std::string_view",
    "timestamptz": "absl::Time",
    "uuid": "Uuid",
}

COLUMN_TYPES = {
    "bigint": "int64_t",
    "boolean": "bool",
    "bytea": "db::Blob",
    "date": "std::string_view",
    "integer": "int",
    "smallint": "int",
    "stage": "std::string_view",
    "text": "std::string_view",
    "text[]": "std::vector<std::string>",
    "timestamptz": "absl::Time",
    "uuid": "EventId",
}

INCLUDE = re.compile(r"\{\{(\w+/\w+)(?::([^{}]*))?\}\}")
BATCH = re.compile(r"unnest\(@(\w+)\)(\s+WITH ORDINALITY)?\s+AS (\w+)\((\s*\w+ \w[^)]*)\)")
PARAMETER = re.compile(r"@(\w+)(?:::(\w+(?:\[\])?))?")

# A name and an SQL type.
Column = tuple[str, str]


@dataclass
class Statement:
    name: str
    sql: str
    returns: list[Column]
    values: dict[str, str] = field(default_factory=dict)
    batches: dict[str, list[Column]] = field(default_factory=dict)

    def parameters(self) -> list[str]:
        """They are in alphabetical order, so that rearranging a statement changes no caller."""
        return sorted([*self.values, *self.batches])


def split_list(text: str) -> list[str]:
    """Splits at the commas that are outside brackets."""
    return [item.strip() for item in re.split(r",(?![^()]*\))", text) if item.strip()]


def read_directive(text: str, name: str) -> list[str]:
    """Reads a list such as `-- returns: a, b`, which may go on in indented comment lines."""
    found = re.search(rf"^-- {name}:(.*(?:\n--   .*)*)", text, re.MULTILINE)
    return split_list(found[1].replace("\n--", "")) if found else []


def strip_comments(text: str) -> str:
    return re.sub(r"^\s*--.*\n", "", text, flags=re.MULTILINE).strip()


def expand_includes(text: str, store: Path) -> str:
    def include(call: re.Match[str]) -> str:
        source = (store / f"{call[1]}.inc.sql").read_text(encoding="utf-8")
        body = strip_comments(source)
        names = read_directive(source, "takes")
        for name, argument in zip(names, split_list(call[2] or ""), strict=True):
            body = body.replace(f"{{{{{name}}}}}", argument)
        return expand_includes(body, store)

    return INCLUDE.sub(include, text)


def to_columns(declarations: list[str]) -> list[Column]:
    return [(words[0], words[1]) for words in map(str.split, declarations) if len(words) == 2]


def bind_parameters(statement: Statement) -> None:
    """Finds the named parameters, and replaces them with PostgreSQL's numbered ones."""
    for batch in BATCH.finditer(statement.sql):
        statement.batches[batch[1]] = to_columns(split_list(batch[4]))
    for name, cast in PARAMETER.findall(statement.sql):
        if cast and statement.values.setdefault(name, cast) != cast:
            raise ValueError(f"@{name} has two types")

    numbered: dict[str, str] = {}
    count = 0
    for name in statement.parameters():
        if name in statement.batches:
            casts = [f"{cast}[]" for _, cast in statement.batches[name]]
        else:
            casts = [statement.values[name]]
        numbered[name] = ", ".join(f"${count + i}::{cast}" for i, cast in enumerate(casts, 1))
        count += len(casts)

    def untype(batch: re.Match[str]) -> str:
        names = ", ".join(column.split()[0] for column in split_list(batch[4]))
        return f"unnest(@{batch[1]}){batch[2] or ''} AS {batch[3]}({names})"

    statement.sql = PARAMETER.sub(lambda use: numbered[use[1]], BATCH.sub(untype, statement.sql))


def read_statement(file: Path, store: Path) -> Statement:
    text = expand_includes(file.read_text(encoding="utf-8"), store)
    statement = Statement(
        file.stem, strip_comments(text), to_columns(read_directive(text, "returns"))
    )
    bind_parameters(statement)
    return statement


def camel_case(name: str) -> str:
    return name.title().replace("_", "")


def parameter_type(cast: str) -> str:
    wrapper = "Array" if cast.endswith("[]") else "Value"
    return f"db::{wrapper}<{PARAMETER_TYPES[cast.removesuffix('[]')]}>"


def column_type(cast: str) -> str:
    plain = COLUMN_TYPES[cast.removesuffix("?")]
    return f"std::optional<{plain}>" if cast.endswith("?") else plain


def members(declarations: list[tuple[str, str]], constness: str) -> str:
    fields = "".join(f"  {declared} {name};\n" for name, declared in declarations)
    names = ", ".join(name for name, _ in declarations)
    return f"{fields}  auto Fields() {constness}{{ return std::tie({names}); }}\n"


def declare(folder: str, statement: Statement) -> str:
    columns = "".join(
        f'{{"{name}", "{cast.removesuffix("?")}"}}, ' for name, cast in statement.returns
    )
    name = f"{folder}/{statement.name}"
    text = f"struct {camel_case(statement.name)} {{\n"
    text += f"static constexpr std::array<db::Column, {len(statement.returns)}> kColumns{{{{{columns}}}}};\n"
    text += f'static constexpr db::Statement kStatement{{"{name}", R"sql(/* {name} */ {statement.sql})sql", kColumns}};\n'
    text += (
        f"struct Row {{\n{members([(n, column_type(c)) for n, c in statement.returns], '')}}};\n"
    )

    types = {name: parameter_type(cast) for name, cast in statement.values.items()}
    for batch, batch_columns in statement.batches.items():
        alias = camel_case(batch)
        text += f"struct {alias}Row {{\n{members([(n, parameter_type(c)) for n, c in batch_columns], 'const ')}}};\n"
        text += f"using {alias} = db::Batch<{alias}Row, {len(batch_columns)}>;\n"
        types[batch] = f"const {alias}&"
    return (
        text + members([(name, types[name]) for name in statement.parameters()], "const ") + "};\n"
    )


def declare_script(file: Path, store: Path) -> str:
    sql = strip_comments(expand_includes(file.read_text(encoding="utf-8"), store))
    name = camel_case(file.stem.replace(".", "_"))
    return f'inline constexpr const char* k{name} = R"sql({sql})sql";\n'


def plain_files(folder: Path, pattern: str) -> list[Path]:
    """Leaves out fragments and scripts, which have a second suffix."""
    return sorted(file for file in folder.glob(pattern) if len(file.suffixes) == 1)


def declare_migrations(folder: Path) -> str:
    items = ""
    for file in plain_files(folder, "[0-9]*.sql"):
        sql = expand_includes(file.read_text(encoding="utf-8"), folder.parent)
        checksum = hashlib.sha256(sql.encode()).hexdigest()
        items += f'  Migration{{"{file.stem}", "{checksum}", R"sql({sql})sql"}},\n'
    return f"inline constexpr std::array kMigrations{{\n{items}}};\n"


def write_header(path: Path, includes: list[str], namespace: str, body: str) -> None:
    """Leaves a header alone if it is up to date, so that nothing is compiled again."""
    text = "#pragma once\n#include <array>\n" + "".join(
        f'#include "libs/common/{name}"\n' for name in includes
    )
    text += f"namespace {namespace} {{\n{body}}}\n"
    if not path.exists() or path.read_text(encoding="utf-8") != text:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")


def main(store: Path, output: Path) -> None:
    folders = sorted({file.parent for file in store.glob("*/*.sql")})
    every_statement = ""
    for folder in folders:
        includes = ["domain/ids.h", "platform/db/statement.h"]
        body = "".join(declare_script(file, store) for file in sorted(folder.glob("*.script.sql")))
        for file in plain_files(folder, "[a-z]*.sql"):
            try:
                body += declare(folder.name, read_statement(file, store))
            except (KeyError, OSError, ValueError) as error:
                sys.exit(f"{file}: has an unknown type, include or parameter: {error}")
            every_statement += f"  &{folder.name}::sql::{camel_case(file.stem)}::kStatement,\n"
        if folder.name == "migrations":
            includes.append("store/migrations/migration.h")
            body += declare_migrations(folder)
        write_header(output / folder.name / "sql.h", includes, f"postern::{folder.name}::sql", body)

    write_header(
        output / "statements.h",
        [f"store/{folder.name}/sql.h" for folder in folders],
        "postern",
        f"inline constexpr std::array kStatements{{\n{every_statement}}};\n",
    )


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))

"""The extremes of times and numbers, which a short random run would seldom reach."""

BY_FORMAT = {
    "date-time": [
        "0001-01-01T00:00:00Z",
        "0001-01-01T00:00:00+23:59",
        "9999-12-31T23:59:59.999999999Z",
        "9999-12-31T23:59:59-23:59",
    ],
    "double": ["NaN", "Infinity", 1e308, 5e-324],
    "int32": [-(2**31), 2**31 - 1],
    "int64": [-(2**63), 2**63 - 1],
}
DURATIONS = ["-1s", "0.000000001s", "315576000000s", f"{2**63 - 1}s"]
UNNAMED_ENUM_VALUE = 99


def edges(schema, schemas):
    """Yields values for `schema` that each have one field set, to an extreme."""
    if "$ref" in schema:
        yield from edges(schemas[schema["$ref"].split("/")[-1]], schemas)
    elif "properties" in schema:
        for name, field in schema["properties"].items():
            yield from ({name: edge} for edge in edges(field, schemas))
    elif "items" in schema:
        yield from ([edge] for edge in edges(schema["items"], schemas))
    elif "enum" in schema:
        yield UNNAMED_ENUM_VALUE
    elif schema.get("examples") == ["90s"]:
        yield from DURATIONS
    else:
        yield from BY_FORMAT.get(schema.get("format"), [])

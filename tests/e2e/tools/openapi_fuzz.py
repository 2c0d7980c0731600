"""Runs Schemathesis for openapi.test.js, whose job comes on standard input."""

import json
import sys

import hypothesis
import jsonschema_rs
import requests
import schemathesis
from openapi_edges import edges
from schemathesis import GenerationMode
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi import checks

CHECKS = [
    not_a_server_error,
    checks.status_code_conformance,
    checks.content_type_conformance,
    checks.response_headers_conformance,
    checks.response_schema_conformance,
]

job = json.load(sys.stdin)
document, working = job["document"], job["requests"]
components = document["components"]
session = requests.Session()
faults = {}


def load_operations():
    # The document lets a later release add fields, but this one must have none that it omits.
    for schema in components["schemas"].values():
        if "properties" in schema:
            schema["additionalProperties"] = False
    # A caller that asks for a short timeout rightly gets a 504.
    for path in document["paths"].values():
        path["post"]["parameters"].remove({"$ref": "#/components/parameters/connect-timeout-ms"})
    api = schemathesis.openapi.from_dict(document)
    api.config.update(base_url=job["origin"])
    api.config.generation.update(with_security_parameters=False)
    return {name: api.find_operation_by_id(name) for name in working}


def send(operation, body, headers=None, key=job["key"]):
    # A long poll would wait for as long as it is told to.
    if isinstance(body, dict) and "wait" in body:
        body = {**body, "wait": "1ms"}
    case = operation.Case(body=body, headers=headers, media_type="application/json")
    response = case.call(session=session, headers={"authorization": f"Bearer {key}"}, timeout=90)
    try:
        case.validate_response(response, checks=CHECKS)
    except schemathesis.errors.FailureGroup as group:
        faults.setdefault(
            (operation.label, group.exceptions[0].title),
            f"headers: {headers}\nbody: {json.dumps(body)}\n{group.message}",
        )
    return response


def generate(operation, mode):
    cases = []

    @hypothesis.seed(f"{job['seed']} {operation.label}")
    @hypothesis.settings(
        max_examples=job["examples"],
        database=None,
        deadline=None,
        phases=[hypothesis.Phase.generate],
        suppress_health_check=list(hypothesis.HealthCheck),
    )
    @hypothesis.given(operation.as_strategy(generation_mode=mode))
    def collect(case):
        cases.append(case)

    collect()
    return cases


def grafts(good, generated):
    """Yields `good` with each field of `generated` in turn, so that no other gets it refused."""
    if isinstance(good, dict) and isinstance(generated, dict):
        for name, value in generated.items():
            for graft in grafts(good.get(name), value):
                yield {**good, name: graft}
    elif isinstance(good, list) and isinstance(generated, list) and generated:
        yield from ([graft] for graft in grafts(good[0], generated[0]))
    else:
        yield generated


def request_schema(operation):
    request = document["paths"][operation.path]["post"]["requestBody"]
    return {**request["content"]["application/json"]["schema"], "components": components}


operations = load_operations()
for name, operation in operations.items():
    jsonschema_rs.validate(request_schema(operation), working[name])
    answer = send(operation, working[name])
    assert answer.status_code == 200, f"{name}: {answer.text}"
    assert send(operation, working[name], key="unknown").status_code == 401, name

for name, operation in operations.items():
    for edge in edges(request_schema(operation), components["schemas"]):
        for body in grafts(working[name], edge):
            send(operation, body)
    for mode in GenerationMode:
        for case in generate(operation, mode):
            send(operation, case.body, case.headers)
            if case.headers:
                send(operation, working[name], case.headers)
            for body in grafts(working[name], case.body):
                send(operation, body)

# The lists now hold what was generated.
for name, operation in operations.items():
    send(operation, working[name])

for (label, title), details in faults.items():
    print(f"{label}: {title}\n{details}\n")
sys.exit(bool(faults))

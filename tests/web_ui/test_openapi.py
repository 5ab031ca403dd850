import json
import re
from pathlib import Path

import pytest
from jsonschema import Draft202012Validator
from openapi_spec_validator import validate

from tests.support import Api
from web_ui import Site, _problems, create_app

DOCS = Path(__file__).parents[2] / "docs"
SPEC = json.loads((DOCS / "openapi.json").read_text())
SCHEMAS = SPEC["components"]["schemas"]


def test_the_file_is_valid_and_has_exactly_the_apis_routes(pit):
    validate(SPEC)
    routes = {
        (re.sub(r"<(\w+)>", r"{\1}", rule.rule), method.lower())
        for rule in create_app(Site(pit)).url_map.iter_rules()
        if rule.rule.startswith(("/api/", "/healthz"))
        for method in rule.methods - {"HEAD", "OPTIONS"}
    }
    assert routes == {(path, method) for path, it in SPEC["paths"].items() for method in it}


def test_every_problem_code_is_documented():
    codes = {code for _, code in _problems._CODES.values()} | {
        *_problems._PLAIN_CODES.values(),
        "error",
    }
    assert codes == set(SCHEMAS["Problem"]["properties"]["code"]["enum"])
    assert [code for code in codes if f"`{code}`" not in (DOCS / "api.md").read_text()] == []


@pytest.mark.parametrize("role", ["display", "supervisor"])
def test_answers_have_exactly_the_documented_fields(pit, url, role):
    closed = {name: it | {"additionalProperties": False} for name, it in SCHEMAS.items()}
    dealer = Api(url, pit.staff.add_token("till", "supervisor"))
    api = Api(url, pit.staff.add_token(role, role, "1" if role == "display" else None))
    for line in (
        "bet 1 25 tie 5",
        "bet 2 ?",
        "card ?? K?",
        "replace 1 9S",
        "card 9D",
        "surrender 1",
        "void because so",
    ):
        dealer.send(line)
        for path, methods in SPEC["paths"].items():
            if "get" not in methods or path.endswith("events"):
                continue
            answer = api.ask("GET", path.format(table="1"))
            described = methods["get"]["responses"].get(str(answer.status))
            content = (described or SPEC["components"]["responses"]["Problem"])["content"]
            schema = content[answer.headers["Content-Type"]]["schema"]
            Draft202012Validator(schema | {"components": {"schemas": closed}}).validate(answer.json)

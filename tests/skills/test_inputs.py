"""Arguments are coerced and checked alike for Pydantic models and JSON Schemas."""

import json
import subprocess
import sys
from datetime import date, datetime
from typing import Any, Literal

import pytest
from pydantic import BaseModel, ConfigDict, Field, field_validator

from ods_agent import ErrorKind, HttpClient, OdsError, Skill
from ods_agent.skills.inputs.coercion import MAX_DEPTH
from ods_agent.skills.inputs.json_schemas import compiled
from ods_agent.testing import FakeHttp, try_skill


class Stop(BaseModel):
    city: str
    nights: int = 1


class Open(BaseModel):
    model_config = ConfigDict(extra="allow")
    size: int = 0


class Cat(BaseModel):
    kind: Literal["cat"]
    tag: int
    lives: int = 9


class Dog(BaseModel):
    kind: Literal["dog"]
    tag: str


class Trip(BaseModel):
    count: int = Field(0, le=10)
    price: float = 0
    flag: bool = False
    zip: str = ""
    note: str | None = None
    limit: int | None = None
    level: Literal[1, 2] = 1
    width: Literal["auto"] | int = "auto"
    sizes: list[int] = []
    pair: tuple[int, str] = (0, "")
    stop: Stop | None = None
    stops: list[Stop] = []
    scores: dict[str, int] = {}
    anything: Any = None
    open: Open | None = None
    pet: Cat | Dog | None = None
    day: date | None = None
    moment: datetime | None = None
    mail: str | None = Field(None, json_schema_extra={"format": "email"})
    link: str = Field("", json_schema_extra={"format": "uri"})
    code: str = Field("", json_schema_extra={"format": "upper"})
    password: str = Field("", pattern="^x")
    next: "Trip | None" = None


def echo(given):
    class Echo(Skill):
        name, description, formats = "echo", "Give the arguments back.", {"upper": str.isupper}
        input_model, input_schema = (None, given) if isinstance(given, dict) else (given, None)

        def run(self, args, context):
            return args if isinstance(args, dict) else args.model_dump(exclude_unset=True)

    return Echo()


@pytest.fixture(params=["model", "schema"])
def trip(request):
    draft = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
    return echo(Trip if request.param == "model" else draft | Trip.model_json_schema())


def refusal(skill, arguments, kind="invalid_input"):
    envelope = try_skill(skill, arguments)
    assert envelope.error == kind, envelope
    return envelope.message


def test_text_is_coerced_by_the_schema(trip):
    for name, text, expected in [
        ("count", "3", 3),
        ("price", "2.5", 2.5),
        ("flag", "yes", True),
        ("flag", "OFF", False),
        ("zip", "01234", "01234"),
        ("note", "null", "null"),
        ("limit", "null", None),
        ("limit", "7", 7),
        ("level", "2", 2),
        ("width", "auto", "auto"),
        ("width", "80", 80),
        ("sizes", "1, 2", [1, 2]),
        ("sizes", '[1, "2"]', [1, 2]),
        ("pair", "1,2", [1, "2"]),
        ("stop", '{"city": "007", "nights": "2"}', {"city": "007", "nights": 2}),
        ("stops", {"0": {"city": "Oslo"}}, [{"city": "Oslo"}]),
        ("scores", {"a": "1"}, {"a": 1}),
        ("anything", {"a": "1"}, {"a": "1"}),
        ("open", {"size": "1", "more": "2"}, {"size": 1, "more": "2"}),
        ("pet", {"kind": "cat", "tag": 5, "lives": "7"}, {"kind": "cat", "tag": 5, "lives": 7}),
        ("pet", {"kind": "dog", "tag": "5"}, {"kind": "dog", "tag": "5"}),
        ("day", date(2026, 1, 2), "2026-01-02"),
        ("moment", "2026-01-02T03:04:05Z", "2026-01-02T03:04:05Z"),
        ("mail", "a@example.org", "a@example.org"),
        ("code", "OSL", "OSL"),
        ("next", {"next": {"count": "1"}}, {"next": {"count": 1}}),
    ]:
        assert json.dumps(try_skill(trip, {name: text}).unwrap()) == json.dumps({name: expected})


def test_errors_name_the_path(trip):
    for arguments, named in [
        ({"flag": "maybe"}, "flag: must"),
        ({"count": "3.5"}, "count: must"),
        ({"count": "11"}, "count: must"),
        ({"level": "3"}, "level: must"),
        ({"sizes": "1,x"}, "sizes.1: must"),
        ({"stop": {}}, "stop.city: required"),
        ({"stops": [{"city": "Oslo", "nights": "x"}]}, "stops.0.nights: must"),
        ({"cuont": 1}, "cuont: unknown field. Did you mean count?"),
        ({"stops": [{"city": "Oslo", "beds": 1}]}, "stops.0.beds: unknown field"),
        ({"day": "2026-02-30"}, "day: must"),
        ({"moment": "noon"}, "moment: must"),
        ({"code": "osl"}, "code: must have the format upper"),
    ]:
        assert named in refusal(trip, arguments)


def test_a_schemas_usual_formats_are_checked():
    skill = echo(Trip.model_json_schema())
    assert "mail: must have the format email" in refusal(skill, {"mail": "a b@"})
    assert "link: must have the format uri" in refusal(skill, {"link": "no address"})


def test_a_field_of_another_member_of_a_union_is_not_dropped():
    class Owner(BaseModel):
        pet: Cat | Dog

    assert "pet.lives: unknown field" in refusal(echo(Owner), {"pet": {"kind": "dog", "tag": "a", "lives": 1}})


def test_nesting_has_a_limit(trip):
    def nested(key, depth):
        return {key: nested(key, depth - 1)} if depth > 1 else {}

    for key in ("next", "anything"):
        assert try_skill(trip, nested(key, MAX_DEPTH)).success
        assert f"{MAX_DEPTH} levels" in refusal(trip, nested(key, MAX_DEPTH + 1))
    assert f"{MAX_DEPTH} levels" in refusal(trip, {"sizes": "[" * 100_000})


def test_a_secret_is_not_repeated(trip):
    class Login(BaseModel):
        token: str

        @field_validator("token")
        @classmethod
        def known(cls, value):
            raise ValueError(f"{value} has expired")

    assert "pw1" not in refusal(trip, {"password": "pw1"})
    assert "token: [redacted] has expired" in refusal(echo(Login), {"token": "pw1"})


def test_a_schema_may_be_put_together_from_parts():
    skill = echo(
        {
            "definitions": {
                "base": {"properties": {"n": {"$ref": "#count"}}},
                "n": {"$id": "#count", "type": "integer"},
            },
            "allOf": [{"$ref": "#/definitions/base"}, {"properties": {"row": {"items": [{"type": "boolean"}]}}}],
            "patternProperties": {"^x_": {"type": "number"}},
        }
    )
    assert try_skill(skill, {"n": "1", "x_a": "1.5", "row": ["no"]}).data == {"n": 1, "x_a": 1.5, "row": [False]}
    assert "y: unknown field" in refusal(skill, {"y": 1})
    assert "x_a: must" in refusal(skill, {"x_a": "nan"})


def test_the_draft_is_07_unless_another_is_named():
    schema = {"properties": {"a": {}, "b": {}}, "dependentRequired": {"a": ["b"]}}
    assert try_skill(echo(schema), {"a": 1}).success
    assert "'b'" in refusal(echo(schema | {"$schema": "https://json-schema.org/draft/2019-09/schema"}), {"a": 1})


def test_a_remote_reference_is_never_fetched(web):
    url = web.route("/n.json", '{"type": "integer"}')
    for schema in ({"properties": {"n": {"$ref": url}}}, {"$id": web.url, "properties": {"n": {"$ref": "n.json"}}}):
        assert "n.json is not in it, and nothing is ever fetched" in refusal(echo(schema), {"n": 1}, "misconfigured")
    assert web.requests == []


def test_an_unusable_schema_is_explained():
    for schema, named in [
        ({"properties": {"n": {"type": "whole"}}}, "properties.n.type"),
        ({"properties": {"n": {"pattern": "("}}}, "properties.n.pattern"),
        ({"properties": {"n": {"$ref": "#/definitions/n"}}}, "/definitions/n is not in it"),
        ({"properties": {"n": {"$ref": "#/$defs/n"}}, "$defs": {"n": {"anyOf": 1}}}, "is unusable"),
        ({"allOf": [{"$ref": "#"}]}, "leads back to itself"),
        ({"$schema": "draft-99"}, "draft-99"),
        ({"type": "string"}, '"object"'),
    ]:
        assert named in refusal(echo(schema), {"n": 1}, "misconfigured")


def test_a_computed_schema_is_compiled_once_for_each_content():
    class Room(Skill):
        name, description, default_settings = "room", "Book a room.", {"rooms": []}

        def get_schema(self, context):
            return {"properties": {"room": {"enum": context.own_settings["rooms"]}}}

        def run(self, args, context):
            return args

    before = compiled.cache_info().misses
    for rooms, success in [([101], True), ([102], False), ([101], True)]:
        assert try_skill(Room(), {"room": "101"}, settings={"skills": {"room": {"rooms": rooms}}}).success is success
    assert compiled.cache_info().misses == before + 2


@pytest.mark.slow
def test_jsonschema_is_imported_only_when_needed():
    code = "import sys, ods_agent; assert ods_agent.Agent().run_skill('reply', {'message': 'hi'}).success; "
    subprocess.run([sys.executable, "-c", code + "assert 'jsonschema' not in sys.modules"], check=True)


def test_a_skill_is_tested_alone_with_fakes(web, tmp_path, monkeypatch):
    class Tides(HttpClient):
        def height(self, port):
            return self.get_json(web.url + "/tides", {"port": port})["height"]

    class Tide(Skill):
        name, description, input_model = "tide", "Tell the tide.", Stop

        def run(self, args, context):
            height = context.run_skill("echo", {"count": context.client(Tides).height(args.city)}).unwrap()
            return {**height, "said": context.model.ask("Comment on it.")}

    def attempt(fake, *replies):
        return try_skill(Tide(), {"city": "Oslo"}, clients={Tides: fake}, replies=replies, skills=[echo(Trip)])

    monkeypatch.setenv("ODS_PERMISSIONS__NETWORK", "deny")
    fake = FakeHttp({web.url: {}, web.url + "/tides": {"height": 2}})
    assert attempt(fake, "High.").data == {"count": 2, "said": "High."}
    assert [request.params for request in fake.requests] == [{"port": "Oslo"}]
    assert "no reply left" in attempt(fake).message
    assert attempt(FakeHttp({web.url: OdsError(ErrorKind.THROTTLED, "Wait.")})).error == "throttled"
    assert "no answer for" in attempt(FakeHttp({})).message
    assert (web.requests, list(tmp_path.iterdir())) == ([], [])

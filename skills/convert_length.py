"""A skill whose input is a JSON Schema, so that `run` gets a dict."""

from typing import Any

from ods_agent import Context, Skill

METRES = {"mm": 0.001, "cm": 0.01, "m": 1, "km": 1000, "inch": 0.0254, "foot": 0.3048, "yard": 0.9144, "mile": 1609.344}


class ConvertLength(Skill):
    name = "convert_length"
    description = "Convert a length between mm, cm, metres, km, inches, feet, yards and miles. 长度单位换算。"
    input_schema = {
        "type": "object",
        "properties": {
            "value": {"type": "number", "minimum": 0, "description": "The length"},
            "from": {"$ref": "#/definitions/unit"},
            "to": {"$ref": "#/definitions/unit"},
        },
        "required": ["value", "from", "to"],
        "definitions": {"unit": {"type": "string", "enum": list(METRES)}},
    }

    def run(self, args: dict[str, Any], context: Context) -> dict[str, Any]:
        return {**args, "result": args["value"] * METRES[args["from"]] / METRES[args["to"]]}

    def describe(self, data: dict[str, Any]) -> str:
        return "{value:.10g} {from} = {result:.10g} {to}".format_map(data)

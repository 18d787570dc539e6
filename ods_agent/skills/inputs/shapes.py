"""What a JSON Schema says about a place in the arguments, with its references and alternatives laid flat."""

import re
from collections.abc import Callable, Iterable
from typing import Any

Node = dict[str, Any]
Resolve = Callable[[str], Any]  # from a `$ref` to the schema that it names, or None

_IMPLIED = {"properties": "object", "items": "array", "prefixItems": "array"}
_TYPE_NAMES = {type(None): "null", bool: "boolean", int: "integer", float: "number", list: "array", dict: "object"}


def choices_of(node: Node) -> list[Any]:
    return [node["const"]] if "const" in node else list(node.get("enum", []))


def types_of(node: Node) -> list[str]:
    if declared := node.get("type"):
        return [declared] if isinstance(declared, str) else declared
    of_choices = [_TYPE_NAMES.get(type(choice), "string") for choice in choices_of(node)]
    return of_choices + [name for keyword, name in _IMPLIED.items() if keyword in node]


class Shape:
    """It guides coercion and describes fields. Whether a value is valid is for the validator to say."""

    def __init__(self, nodes: Iterable[Any], resolve: Resolve) -> None:
        self._resolve = resolve
        self._inner: dict[tuple[int, ...], Shape] = {}
        self.parts: list[Node] = []  # every schema that may apply here
        self.required: set[str] = set()  # the fields that are needed whichever alternative is taken
        for node in nodes:
            self._add(node, certain=True)
        self.types = list(dict.fromkeys(name for part in self.parts for name in types_of(part)))
        self.choices = [choice for part in self.parts for choice in choices_of(part)]
        named = (name for part in self.parts for key in ("properties", "required") for name in part.get(key, ()))
        self.names: list[str] = list(dict.fromkeys(named))

    def _add(self, node: Any, *, certain: bool) -> None:
        if not isinstance(node, dict) or any(node is part for part in self.parts):
            return
        self.parts.append(node)
        if certain:
            self.required.update(node.get("required", ()))
        if "$ref" in node:
            self._add(self._resolve(node["$ref"]), certain=certain)
        for other in node.get("allOf", ()):
            self._add(other, certain=certain)
        alternatives = [*node.get("anyOf", ()), *node.get("oneOf", ())]
        only_one = sum(other != {"type": "null"} for other in alternatives) == 1
        for other in alternatives:
            self._add(other, certain=certain and only_one)
        dependent = [*node.get("dependencies", {}).values(), *node.get("dependentSchemas", {}).values()]
        for other in [node.get("if"), node.get("then"), node.get("else"), *dependent]:
            self._add(other, certain=False)

    def first(self, keyword: str, otherwise: Any = None) -> Any:
        return next((part[keyword] for part in self.parts if keyword in part), otherwise)

    def field(self, name: str) -> "Shape | None":
        """None for a field that the schema neither names nor allows in so many words."""
        nodes = [node for part in self.parts for node in _for_field(part, name)]
        return self._of(nodes) if nodes or name in self.names else None

    def item(self, index: int) -> "Shape":
        return self._of([_for_item(part, index) for part in self.parts])

    def _of(self, nodes: list[Any]) -> "Shape":
        """Made once, since a long list asks for the same shapes again and again."""
        key = tuple(map(id, nodes))
        if key not in self._inner:
            self._inner[key] = Shape(nodes, self._resolve)
        return self._inner[key]


def _for_field(node: Node, name: str) -> list[Any]:
    named = [schema for pattern, schema in node.get("patternProperties", {}).items() if re.search(pattern, name)]
    if name in node.get("properties", ()):
        named.append(node["properties"][name])
    others = node.get("additionalProperties", node.get("unevaluatedProperties", False)) if node else True
    return named or ([] if others is False else [others])


def _for_item(node: Node, index: int) -> Any:
    leading, rest = node.get("prefixItems", []), node.get("items")
    if isinstance(rest, list):  # how drafts before 2020 write a tuple
        leading, rest = rest, node.get("additionalItems")
    return leading[index] if index < len(leading) else rest

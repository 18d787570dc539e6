"""What a JSON Schema says about a place in the arguments, with its references and branches laid flat."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import Any

Node = dict[str, Any]
Resolve = Callable[[Node], Any]  # from a node that has a `$ref` to what it refers to

_ANYTHING: Node = {"additionalProperties": True}
_IMPLIED = (("properties", "object"), ("items", "array"), ("prefixItems", "array"))
_TYPE_NAMES = {type(None): "null", bool: "boolean", int: "integer", float: "number", list: "array", dict: "object"}


def type_of(value: Any) -> str:
    return _TYPE_NAMES.get(type(value), "string")


def choices_of(node: Node) -> list[Any]:
    return [node["const"]] if "const" in node else list(node.get("enum", []))


def types_of(node: Node) -> list[str]:
    declared = node.get("type") or [*map(type_of, choices_of(node)), *(kind for key, kind in _IMPLIED if key in node)]
    return [declared] if isinstance(declared, str) else declared


def in_place(node: Node, resolve: Resolve) -> tuple[list[Any], list[list[Any]], list[Any]]:
    """The other schemas for the same value: those that always apply, sets of alternatives, and conditional ones."""
    always = [*([resolve(node)] if "$ref" in node else []), *node.get("allOf", [])]
    dependent = [*node.get("dependencies", {}).values(), *node.get("dependentSchemas", {}).values()]
    conditional = [node[key] for key in ("if", "then", "else") if key in node] + dependent
    return always, [node[key] for key in ("anyOf", "oneOf") if key in node], conditional


class Shape:
    """It guides coercion and describes fields. Whether a value is valid is for the validator to say."""

    def __init__(self, nodes: Sequence[Any], resolve: Resolve, known: dict[Any, "Shape"] | None = None) -> None:
        self._nodes, self._resolve = nodes, resolve
        self._known = {} if known is None else known

    @cached_property
    def parts(self) -> list[Node]:
        return self._flat(self._nodes, lambda branches: branches)

    @cached_property
    def types(self) -> list[str]:
        return list(dict.fromkeys(name for part in self.parts for name in types_of(part)))

    @cached_property
    def choices(self) -> list[Any]:
        return [choice for part in self.parts for choice in choices_of(part)]

    @cached_property
    def names(self) -> list[str]:
        named = (name for part in self.parts for key in ("properties", "required") for name in part.get(key, ()))
        return list(dict.fromkeys(named))

    @cached_property
    def required(self) -> set[str]:
        """The fields that are needed whichever branch is taken."""

        def sole(branches: list[Any]) -> list[Any]:
            objects = [branch for branch in branches if self._of([branch]).types != ["null"]]
            return objects if len(objects) == 1 else []

        return {name for part in self._flat(self._nodes, sole, conditional=False) for name in part.get("required", ())}

    def first(self, keyword: str, otherwise: Any = None) -> Any:
        return next((part[keyword] for part in self.parts if keyword in part), otherwise)

    def narrowed(self, value: Node) -> "Shape":
        """Without the alternatives that this object cannot be meant as."""
        if not self._branches:
            return self

        def likely(branches: list[Any]) -> list[Any]:
            objects = [branch for branch in branches if "object" in (self._of([branch]).types or ["object"])]
            return [branch for branch in objects if self._of([branch])._suits(value)] or objects

        narrow = Shape((), self._resolve, self._known)
        narrow.parts = self._flat(self._nodes, likely)
        return narrow

    def field(self, name: str) -> "Shape | None":
        """None for a field that the schema neither names nor allows in so many words."""
        nodes = [node for part in self.parts for node in _for_field(part, name)]
        return self._of(nodes) if nodes or name in self.names else None

    def item(self, index: int) -> "Shape":
        return self._of([_for_item(part, index) for part in self.parts if "items" in part or "prefixItems" in part])

    @cached_property
    def _branches(self) -> bool:
        return any("anyOf" in part or "oneOf" in part for part in self.parts)

    def _suits(self, value: Node) -> bool:
        tags = ((item, self.field(name)) for name, item in value.items() if isinstance(item, str))
        return self.required <= value.keys() and all(
            item in tag.choices
            for item, tag in tags
            if tag and tag.types == ["string"] and len(tag.choices) == 1  # such as "kind": {"const": "cat"}
        )

    def _of(self, nodes: Sequence[Any]) -> "Shape":
        key = tuple(dict.fromkeys(map(id, nodes)))
        return self._known.get(key) or self._known.setdefault(key, Shape(nodes, self._resolve, self._known))

    def _flat(
        self, nodes: Sequence[Any], choose: Callable[[list[Any]], list[Any]], conditional: bool = True
    ) -> list[Node]:
        found: dict[int, Node] = {}
        waiting = list(nodes)
        for node in waiting:
            if isinstance(node, dict) and id(node) not in found:
                found[id(node)] = node
                always, alternatives, sometimes = in_place(node, self._resolve)
                chosen = [_ANYTHING if one in (True, {}) else one for some in alternatives for one in choose(some)]
                waiting += always + chosen + (sometimes if conditional else [])
        return list(found.values())


def _for_field(node: Node, name: str) -> Iterator[Any]:
    named = [schema for pattern, schema in node.get("patternProperties", {}).items() if re.search(pattern, name)]
    named += [node["properties"][name]] if name in node.get("properties", ()) else []
    others = node.get("additionalProperties", node.get("unevaluatedProperties", False))
    yield from named or ([] if others is False else [others])


def _for_item(node: Node, index: int) -> Any:
    leading, rest = node.get("prefixItems", []), node.get("items", True)
    if isinstance(rest, list):  # how drafts before 2020 write a tuple
        leading, rest = rest, node.get("additionalItems", True)
    return leading[index] if index < len(leading) else rest

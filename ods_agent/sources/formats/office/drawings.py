"""What documents and slides keep in parts of their own: charts and SmartArt."""

from collections import Counter, defaultdict
from collections.abc import Iterable

from ods_agent.core.records import Omission
from ods_agent.sources.formats.office.blocks import Flow, OfficeLine
from ods_agent.sources.formats.office.equations import tex_of
from ods_agent.sources.formats.office.packages import Element, Package, Relation, local_name, related
from ods_agent.sources.formats.signs import drawn, shifted, sign_font

_DEEPEST = 9


def graphic_blocks(
    graphic: Element, package: Package, relations: dict[str, Relation], left_out: Counter[Omission]
) -> list[str]:
    """For a `c:chart` or a `dgm:relIds`."""
    if local_name(graphic) == "chart":
        from ods_agent.sources.formats.office.charts import chart_blocks

        blocks = chart_blocks(package.read(related(graphic, relations)))
        left_out["chart"] += not blocks
    else:
        blocks = _smart_art(package.xml(related(graphic, relations, "dm")), left_out)
        left_out["drawing"] += not blocks
    return blocks


def _smart_art(data: Element, left_out: Counter[Omission]) -> list[str]:
    """As the nested list that it was typed as."""
    points = {point.get("modelId"): point for point in data.iterfind("{*}ptLst/{*}pt")}
    links = [link for link in data.iterfind("{*}cxnLst/{*}cxn") if link.get("type", "parOf") == "parOf"]
    below: dict[str | None, list[str | None]] = defaultdict(list)
    for link in sorted(links, key=lambda link: int(link.get("srcOrd", 0))):
        below[link.get("srcId")] += [link.get("parTransId"), link.get("destId"), link.get("sibTransId")]
    children = {key for keys in below.values() for key in keys}
    flow, waiting = Flow(), [(key, 0) for key in reversed(points) if key not in children]
    while waiting:
        key, level = waiting.pop()
        if (point := points.pop(key, None)) is not None:
            for paragraph in point.iterfind("{*}t/{*}p"):
                flow.paragraph(drawn_line(paragraph, left_out), label="", level=min(level, _DEEPEST))
            waiting += [(child, level + 1) for child in reversed(below[key])]
    return flow.blocks


def drawn_line(paragraph: Iterable[Element], left_out: Counter[Omission]) -> OfficeLine:
    """The runs of an `a:p`."""
    line = OfficeLine()
    for run in paragraph:
        name = local_name(run)
        if name in ("r", "fld") and (parts := run[:]) and (text := parts[-1].text):
            look = parts[0]
            if look.get("strike", "noStrike") != "noStrike":
                line.omit("deleted_text", left_out)
                continue
            for font in look if len(look) else ():
                if signs := sign_font(font.get("typeface")):
                    is_for_all = local_name(font) == "latin"  # a:sym is only for the codes from F000 up
                    text = "".join(
                        drawn(c, signs) if c >= "\uf000" or (is_for_all and c.isascii()) else c for c in text
                    )
            line.add(shifted(text, baseline) if (baseline := look.get("baseline")) else text)
        elif name == "br":
            line.add("\n")
        elif name in ("m", "AlternateContent"):
            for equation in list(run.iter("{*}oMath")):
                line.add(tex := tex_of(equation))
                left_out["equation"] += not tex
    return line

"""PPTX: each slide, then what its speaker's notes and its comments say."""

from collections import Counter
from collections.abc import Iterable

from ods_agent.core.errors import ErrorKind, OdsError
from ods_agent.core.records import Omission, Page
from ods_agent.core.text import file_name
from ods_agent.sources.formats.office import blocks
from ods_agent.sources.formats.office.blocks import Flow, OfficeLine
from ods_agent.sources.formats.office.drawings import drawn_line, graphic_blocks
from ods_agent.sources.formats.office.numerals import numeral
from ods_agent.sources.formats.office.packages import Element, Package, Relation, local_name, part_of_kind, related
from ods_agent.sources.formats.writing import heading, paragraph, placed

_YES, _NO = ("1", "true"), ("0", "false")
_FIRST = {"alphaLc": "a", "alphaUc": "A", "romanLc": "i", "romanUc": "I", "circleN": "①", "ea1ChsP": "一"}
_AROUND = {"ParenBoth": "({})", "ParenR": "{})", "Period": "{}."}


def read_pptx(url: str, body: bytes) -> Page:
    deck = _Deck(Package(body))
    title, written = "", []
    for number, part in enumerate(deck.slides, 1):
        slide, relations = deck.package.xml(part), deck.package.relations(part)
        if not len(slide):
            deck.left_out["other"] += 1
        if slide.get("show") in _NO:
            deck.left_out["hidden_slide"] += 1
            continue
        name, text = deck.slide(slide, relations)
        notes, comments = deck.notes(relations), deck.comments(relations)
        title = title or (name if number == 1 else "")
        if name and not text and not notes:  # a heading with nothing under it is never quoted
            text = [name]
        if text or notes or comments:  # without a heading, it would stand under the title of the slide before
            text.insert(0, heading(name or title or file_name(url), 2))
        step = f"slide {number}"
        written += [placed(text, step), placed(notes, step, "notes"), placed(comments, step, "comment")]
    return blocks.page(url, title, "".join(written), deck.left_out)


class _Deck:
    def __init__(self, package: Package) -> None:
        self.package = package
        self.left_out: Counter[Omission] = Counter()
        main = part_of_kind(package.relations(""), "officeDocument") or "ppt/presentation.xml"
        if not len(deck := package.xml(main)):
            raise OdsError(ErrorKind.UNREADABLE, "The PPTX is damaged or incomplete. Get a new copy.")
        relations = package.relations(main)
        self.slides = [related(slide, relations) for slide in deck.iterfind("{*}sldIdLst/{*}sldId")]
        people = (each for kind in ("commentAuthors", "authors") for each in package.xml(part_of_kind(relations, kind)))
        self._authors = {person.get("id"): person.get("name") for person in people}
        self._backdrops: set[str] = set()
        self.left_out["macro"] += bool(part_of_kind(relations, "vbaProject"))

    def slide(self, slide: Element, relations: dict[str, Relation]) -> tuple[str, list[str]]:
        """Its title and the rest."""
        titles: list[str] = []
        text = self._shapes(slide, relations, titles)
        return " ".join(titles), text + self._backdrop(slide, relations)

    def _backdrop(self, sheet: Element, relations: dict[str, Relation], kind: str = "slideLayout") -> list[str]:
        """What a layout or master writes on its slides is read once, with the first of them."""
        part = part_of_kind(relations, kind)
        if not part or part in self._backdrops or sheet.get("showMasterSp") in _NO:
            return []
        self._backdrops.add(part)
        backdrop, relations = self.package.xml(part), self.package.relations(part)
        fixed = (shape for shape in backdrop.iterfind("{*}cSld/{*}spTree/*") if shape.find("*/{*}nvPr/{*}ph") is None)
        text = self._shapes((shape for shape in fixed if shape.find(".//{*}t") is not None), relations, [])
        return text + self._backdrop(backdrop, relations, "slideMaster")

    def notes(self, relations: dict[str, Relation]) -> list[str]:
        if not (part := part_of_kind(relations, "notesSlide")):
            return []
        return self._shapes(self.package.xml(part), {}, [])

    def comments(self, relations: dict[str, Relation]) -> list[str]:
        found = []
        for part in (relation.part for relation in relations.values() if relation.kind == "comments"):
            for comment in self.package.xml(part).iter("{*}cm", "{*}reply"):
                words = comment.findtext("{*}text") or " ".join(self._text(comment.find("{*}txBody")))
                author = self._authors.get(comment.get("authorId"))
                found.append(paragraph(f"{author}: {words}" if author else words))
        return found

    def _shapes(self, shapes: Iterable[Element], relations: dict[str, Relation], titles: list[str]) -> list[str]:
        written: list[str] = []
        for shape in shapes:
            name = local_name(shape)
            if name == "AlternateContent" and len(shape):  # for a new PowerPoint, then as a picture for an old one
                written += self._shapes(shape[0], relations, titles)
            elif name == "contentPart":
                self.left_out["drawing"] += 1
            elif name == "controls":
                self.left_out["embedded_object"] += len(shape)
            elif name in ("cSld", "spTree"):
                written += self._shapes(shape, relations, titles)
            elif name not in ("sp", "grpSp", "graphicFrame", "pic") or not len(shape):
                continue
            elif len(about := shape[0]) and about[0].get("hidden") in _YES:
                self.left_out["picture" if name == "pic" else "hidden_text"] += 1
            elif name == "sp":
                role = about[-1][0].get("type") if len(about) and len(about[-1]) else None  # of a placeholder
                text = [] if role == "sldNum" else self._text(next(shape.iterchildren("{*}txBody"), None))
                (titles if role in ("title", "ctrTitle") else written).extend(text)
            elif name == "pic":
                plays = next(about.iter("{*}videoFile", "{*}audioFile", "{*}wavAudioFile"), None) is not None
                self.left_out["recording" if plays else "picture"] += 1
            elif name == "graphicFrame":
                for graphic in shape.iterfind("{*}graphic/{*}graphicData/*"):
                    written += self._graphic(graphic, relations)
            else:
                written += self._shapes(shape, relations, titles)
        return written

    def _graphic(self, graphic: Element, relations: dict[str, Relation]) -> list[str]:
        if (name := local_name(graphic)) in ("chart", "relIds"):
            return graphic_blocks(graphic, self.package, relations, self.left_out)
        if name != "tbl":
            is_equation = any("Equation" in each.get("progId", "") for each in graphic.iter("{*}oleObj"))
            self.left_out["equation" if is_equation else "embedded_object"] += 1
            return []
        rows: list[list[str]] = []
        for row in graphic.iterchildren("{*}tr"):
            texts: list[str] = []
            for at, cell in enumerate(row.iterchildren("{*}tc")):
                if cell.get("vMerge") in _YES and rows and at < len(rows[-1]):
                    texts.append(blocks.repeated(rows[-1][at]))
                elif cell.get("hMerge") in _YES:
                    texts.append(blocks.repeated(texts[-1]) if texts and not rows else "")
                else:
                    texts.append(blocks.cell(self._text(cell[0] if len(cell) else None)))
            rows.append(texts)
        return blocks.table(rows, is_headed=any(each.get("firstRow") in _YES for each in graphic.iterfind("{*}tblPr")))

    def _text(self, body: Element | None) -> list[str]:
        found: list[tuple[OfficeLine, str | None, int]] = []
        counts: dict[int, tuple[tuple[str, int], int]] = {}  # by level: a list's scheme and start, and its last number
        for each in () if body is None else body:
            if not (parts := each[:]) or not (line := drawn_line(parts, self.left_out)).parts:
                continue
            has_properties = local_name(parts[0]) == "pPr"
            label, level = None, int(parts[0].get("lvl", 0)) if has_properties else 0
            above = counts.get(level)
            counts = counts and {at: count for at, count in counts.items() if at < level}
            for bullet in parts[0] if has_properties else ():
                if (kind := local_name(bullet)) == "buAutoNum":
                    scheme, start = rules = bullet.get("type", "arabicPeriod"), int(bullet.get("startAt", 1))
                    counts[level] = (rules, above[1] + 1 if above and above[0] == rules else start)
                    around = next((around for end, around in _AROUND.items() if scheme.endswith(end)), "{}")
                    label = around.format(numeral(counts[level][1], _FIRST.get(scheme[:7], "1")))
                elif kind in ("buChar", "buBlip"):
                    label = ""
            found.append((line, label, level))
        flow, is_nested = Flow(), any(level for _, _, level in found)
        for line, label, level in found:
            flow.paragraph(line, 0, label or "" if is_nested else label, level)
        return flow.blocks

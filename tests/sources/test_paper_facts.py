"""What a page or a file says of the paper that it is."""

import zlib

import pytest
from documents import pdf
from scholarly_services import JATS

from ods_agent import Agent
from ods_agent.core.records import Work
from ods_agent.sources.formats import read_page

PROSE = "Wrecks on the north coast fell by two fifths in the ten years after the lamp was lit. "
TAGS = [
    ("citation_title", "Lamps at sea"),
    ("citation_author", "Voss, Ines"),
    ("citation_author", "Bo Lin"),
    ("citation_publication_date", "2024/03/01"),
    ("citation_journal_title", "Sea Letters"),
    ("citation_reference", "citation_doi=10.5555/fog; citation_author=Oldcastle"),
    ("citation_doi", "doi:10.5555/LAMP.1"),
]
FACTS = {"authors": ["Voss, Ines", "Bo Lin"], "year": 2024, "venue": "Sea Letters", "doi": "10.5555/lamp.1"}
XMP = b"""<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
<rdf:Description xmlns:dc="http://purl.org/dc/elements/1.1/" xmlns:p="http://prismstandard.org/namespaces/basic/3.0/"
p:doi="10.5555/lamp.1"><dc:title><rdf:Alt><rdf:li>Lamps</rdf:li></rdf:Alt></dc:title>
<dc:creator><rdf:Seq><rdf:li>Voss, Ines</rdf:li><rdf:li>Bo Lin</rdf:li></rdf:Seq></dc:creator>
<p:publicationName>Sea Letters</p:publicationName><p:coverDate>2024-03-01</p:coverDate>
</rdf:Description></rdf:RDF></x:xmpmeta>"""


def html(tags=(), title="Lamps at sea", top="", body=f"<p>{PROSE * 4}</p>"):
    metas = "".join(f'<meta name="{name}" content="{value}">' for name, value in tags)
    return f"<html><head><title>{title}</title>{metas}</head><body>{top}<main><h1>{title}</h1>{body}</main>".encode()


def facts(body, name="page"):
    return read_page(f"https://press.test/{name}", body).model_dump(
        include=set(Work.model_fields), exclude_defaults=True
    )


def with_info(**fields):
    entries = "".join(f") /{name} ({value}" for name, value in fields.items())
    return pdf(PROSE, title="MARK" + " " * len(entries)).replace(
        b"MARK" + b" " * len(entries), f"Lamp{entries}".encode()
    )


def with_xmp(title, data):
    return pdf(PROSE, title=title) + b"99 0 obj<</Type/Metadata/Subtype/XML>>stream\n%s\nendstream endobj\n" % data


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (html(TAGS), FACTS),
        (
            html([("DC.Identifier", "10.5555/x"), ("DC.Creator", "A Bo; C Do")]),
            {"doi": "10.5555/x", "authors": ["A Bo", "C Do"]},
        ),
        (html([("DC.Creator", "Webmaster"), ("DC.Date", "2020"), ("DC.Relation", "10.5555/x")]), {}),
        (html(TAGS[5:6], body=f"<p>{PROSE} See doi:10.5555/fog.</p>"), {}),
        (with_xmp("Lamps", XMP), FACTS),
        (with_xmp("", zlib.compress(XMP)), FACTS),
        (with_xmp("Slides with a borrowed figure", XMP), {}),
        (with_info(Author="Voss, Ines; Bo Lin", Subject="Sea Letters, 7 (2024) 10-19. doi:10.5555/lamp.1"), FACTS),
        (with_info(Author="Office PC", Subject="Notes on a paper, doi:10.5555/lamp.1"), {}),
        (JATS.encode(), FACTS | {"authors": ["Voss, I."], "year": 2023, "venue": "Copy Letters", "volume": "7"}),
    ],
    ids=range(10),
)
def test_facts_come_only_from_what_describes_the_paper_itself(body, expected):
    assert facts(body) == expected


@pytest.mark.parametrize(
    ("body", "retracted"),
    [
        (html(title="RETRACTED ARTICLE: Lamps at sea"), True),
        (html(TAGS, title="Retracted: Lamps at sea"), True),
        (html(title="灯塔与海难（已撤稿）"), True),
        (html(TAGS, top='<div role="alert"><a href="/n">This article was retracted on 5 June 2025</a></div>'), True),
        (html(body=f"<p>本文因数据重复已被编辑部撤稿。</p><p>{PROSE * 4}</p>"), True),
        (pdf(f"RETRACTED: Lamps at sea\n{PROSE}"), True),
        (html(top="<header><p>This article has been retracted.</p></header>"), True),
        (html(title="Retracted papers are still cited"), False),
        (html(TAGS[1:], title="Retraction Note: Lamps", body="<p>This article has been retracted.</p>"), False),
        (html(body=f"<p>{PROSE}</p><p>This paper was retracted in 2010.</p>"), False),
        (
            html(TAGS, body=f"<p>{PROSE * 4}</p><h2>References</h2><p>RETRACTED: Fog. This article was retracted.</p>"),
            False,
        ),
        (html(TAGS, body=f"<p>本文分析了被撤稿论文的引用。</p><p>{PROSE * 4}</p>"), False),
    ],
    ids=range(12),
)
def test_a_retraction_counts_only_if_it_is_the_pages_own(body, retracted):
    assert facts(body).get("retracted", False) == retracted


@pytest.mark.parametrize(("heading", "only"), [("References", True), ("Methods", False)])
def test_a_landing_page_is_told_from_a_whole_paper(heading, only):
    body = f"<h2>Abstract</h2><h3>Results</h3><p>{PROSE * 3}</p><h2>{heading}</h2><p>Later, {PROSE}</p>"
    assert read_page("https://press.test/1", html(TAGS, body=body)).abstract_only == only


def test_facts_survive_the_cache_and_the_index(web, tmp_path):
    (paper := tmp_path / "paper.html").write_bytes(html(TAGS))
    url, agent = web.route("/paper", html(TAGS)), Agent(source=[paper])
    assert agent.run_skill("search_files", {"query": "wrecks"}).unwrap()["hits"]
    pages = [agent.run_skill("fetch_page", {"url": url}).unwrap() for _ in range(2)]
    pages.append(agent.run_skill("read_file", {"path": str(paper)}).unwrap())
    assert all(page == page | FACTS for page in pages) and web.fetched == ["/paper"]

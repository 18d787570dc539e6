"""Stand-ins for OpenAlex, Europe PMC and Stack Exchange. Each refuses what its documents say that it refuses."""

import gzip
import json
import re

from servers import Response

DOI, PREPRINT = "10.5555/lamp.1", "10.1101/2024.01.02.573"
ABSTRACT = "The lamp of the tower cut wrecks when a<b and c>d."
JATS = """<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE article PUBLIC "-//NLM//DTD JATS (Z39.96) v1.2//EN" "JATS-archivearticle1.dtd">
<article xmlns:mml="http://www.w3.org/1998/Math/MathML"><front>
<journal-meta><journal-title-group><journal-title>Copy Letters</journal-title></journal-title-group></journal-meta>
<article-meta><article-id pub-id-type="doi">10.5555/LAMP.1</article-id>
<title-group><article-title>Lamps <italic>at</italic> sea</article-title></title-group>
<contrib-group><contrib contrib-type="author"><name><surname>Voss</surname><given-names>I.</given-names></name>
</contrib><contrib contrib-type="editor"><name><surname>Editor</surname></name></contrib></contrib-group>
<pub-date><year>2023</year></pub-date><volume>7</volume><abstract><p>Lamps help.</p></abstract></article-meta></front>
<body><sec><label>1</label><title>Results</title>
<p>Wrecks fell by 41% [<xref ref-type="bibr">3</xref>, <xref ref-type="bibr">4</xref>] over 10<sup>3</sup>&nbsp;nights,
or <mml:math><mml:mfrac><mml:mn>1</mml:mn><mml:mn>2</mml:mn></mml:mfrac></mml:math> of them.</p>
<sec><title>By coast</title><table-wrap><label>Table 1</label><caption><p>Wrecks</p></caption><table>
<thead><tr><th>Coast</th><th>Count</th></tr></thead><tbody><tr><td>North</td><td>12</td></tr></tbody></table></table-wrap>
</sec></sec></body><back><ref-list><title>References</title><ref><mixed-citation>Oldcastle. Fog.
<pub-id pub-id-type="doi">10.5555/fog</pub-id></mixed-citation></ref></ref-list></back></article>"""


def alex_work(**fields):
    index = {}
    for at, word in enumerate(ABSTRACT.split()):
        index.setdefault(word, []).append(at)
    return {
        "id": "https://openalex.org/W1",
        "doi": f"https://doi.org/{DOI.upper()}",
        "title": "Lamps <i>at</i> sea",
        "publication_year": 2024,
        "publication_date": "2024-03-01",
        "authorships": [{"author": {"display_name": "Ines Voss"}}, {"author": None, "raw_author_name": "Bo Lin"}],
        "primary_location": {"landing_page_url": "https://press.test/1", "source": {"display_name": "Sea Letters"}},
        "biblio": {"volume": "7", "issue": None, "first_page": "10", "last_page": "19"},
        "abstract_inverted_index": index,
    } | fields


def openalex(*works):
    def answer(request):
        if (
            re.search(r"[?*]|\b(AND|OR|NOT)\b", request.params["search"])
            or len(request.params["search"].encode()) > 1200
        ):
            return Response({"error": "Invalid query parameters error.", "message": "Wildcards"}, 400)
        return {"meta": {"count": len(works)}, "results": list(works)}

    return answer


def pmc_record(**fields):
    return {
        "id": "31",
        "source": "MED",
        "doi": DOI,
        "title": "Lamps &lt;i&gt;at&lt;/i&gt; sea.",
        "pubYear": "2024",
        "authorList": {"author": [{"lastName": "Voss", "firstName": "Ines"}, {"collectiveName": "The Lamp Group"}]},
        "journalInfo": {"volume": "7", "journal": {"title": "Sea Letters"}},
        "abstractText": f"<h4>Results</h4>{ABSTRACT}",
    } | fields


def europepmc(*records, linked=()):
    def answer(request):
        query = request.params["query"]
        if "EXT_ID" in query:
            return {"hitCount": 1, "resultList": {"result": [each for each in linked if f'"{each["id"]}"' in query]}}
        if re.search(r'[-+!(){}\[\]^"~*?:\\/]', re.sub(r'^\(|\) AND FIRST_PDATE:\[\S+ TO \S+\]$|"[\w-]+"', "", query)):
            return {"errCode": 400, "errMsg": "Syntax"}
        assert request.params["resultType"] == "core"
        return {"hitCount": len(records), "resultList": {"result": list(records)}}

    return answer


QUESTION = {
    "question_id": 7,
    "link": "https://stackoverflow.com/questions/7/lamp",
    "title": "Why won&#39;t my lamp turn?",
    "body": "<p>It shows a captcha.</p>",
    "owner": {"display_name": "Ren&#233;"},
    "creation_date": 1_700_000_000,
    "answer_count": 3,
    "accepted_answer_id": 9,
}
ANSWERS = [
    {"question_id": 7, "answer_id": 8, "score": 50, "body": "<h1>Oil it</h1><p>Daily.</p>", "owner": {}},
    {
        "question_id": 7,
        "answer_id": 9,
        "score": 3,
        "is_accepted": True,
        "body": "<pre><code>if a &lt; b:\n    turn()\n</code></pre>",
        "owner": {"display_name": "Kit"},
        "content_license": "CC BY-SA 4.0",
    },
]


def posts(*items, **more):
    def answer(request):
        assert request.params["filter"] == "withbody" and "Authorization" not in request.headers
        body = json.dumps({"items": items, "has_more": False, "quota_remaining": 299, **more}).encode()
        return Response(gzip.compress(body), headers={"Content-Encoding": "gzip"})

    return answer


def exchange_error(number, message):
    return Response({"error_id": number, "error_message": message, "error_name": "any"}, 400)

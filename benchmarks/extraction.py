"""Score the readers on pages and documents whose text is known.

    python benchmarks/extraction.py DATA_FOLDER [--worst N]

DATA_FOLDER holds `pages`, `pages_gbk` and `documents`, each with a `truth.jsonl`. The exit status is 1 if a target
is missed.
"""

import argparse
import gzip
import json
import re
import sys
import unicodedata
from collections import Counter, defaultdict
from pathlib import Path
from statistics import fmean

from ods_agent.core.errors import OdsError
from ods_agent.core.text import HAN
from ods_agent.evidence.outline import PLACE_MARK
from ods_agent.sources.formats import read_page

TARGETS = {"scrapinghub": 0.95, "zh_article": 0.92, "zh_forum": 0.65}
INTACT = 0.9  # the share of a page's known text that shows that it was decoded rightly


def tokens(text: str) -> list[str]:
    return re.findall(rf"[{HAN}]|[^\W{HAN}]+", unicodedata.normalize("NFKC", text).casefold())


def runs(text: str) -> Counter[tuple[str, ...]]:
    words = tokens(text)
    return Counter(zip(words, words[1:], words[2:], words[3:], strict=False))


def precision_and_recall(found: str, truth: str) -> tuple[float, float]:
    ours, theirs = runs(found), runs(truth)
    shared = (ours & theirs).total()
    return shared / max(1, ours.total()), shared / max(1, theirs.total())


def rows(folder: Path) -> list[dict]:
    return [json.loads(line) for line in (folder / "truth.jsonl").read_bytes().splitlines()]


def text_of(body: bytes, content_type: str) -> str:
    """Of the outline's markup, only the place marks hold tokens."""
    try:
        return PLACE_MARK.sub("", read_page("https://example.test/page", body, content_type).text)
    except OdsError:
        return ""


def page_text(folder: Path, row: dict) -> str:
    # The set `pages` was saved as UTF-8, whatever its meta tags still say. The other keeps its own bytes.
    content_type = "text/html; charset=utf-8" if folder.name == "pages" else "text/html"
    return text_of(gzip.decompress((folder / f"{row['id']}.html.gz").read_bytes()), content_type)


def score_pages(folder: Path, worst: int) -> bool:
    scores = defaultdict(list)
    for row in rows(folder):
        scores[row["origin"]].append((*precision_and_recall(page_text(folder, row), row["text"]), row["id"]))
    met = True
    for origin, target in TARGETS.items():
        precision, recall = (fmean(score[part] for score in scores[origin]) for part in (0, 1))
        f1 = 2 * precision * recall / (precision + recall or 1)
        met &= f1 >= target
        print(
            f"{origin}: {len(scores[origin])} pages, P {precision:.3f}, R {recall:.3f}, F1 {f1:.3f} (target {target})"
        )
        for score in sorted(scores[origin], key=lambda score: score[0] + score[1])[:worst]:
            print("  P {:.2f}, R {:.2f}  {}".format(*score))
    return met


def decodes(folder: Path, row: dict) -> bool:
    text = page_text(folder, row)
    return "\ufffd" not in text and precision_and_recall(text, row["text"])[1] >= INTACT


def holds_its_phrases(folder: Path, row: dict) -> bool:
    text = " ".join(tokens(text_of((folder / row["file"]).read_bytes(), "application/octet-stream")))
    return all(" ".join(tokens(phrase)) in text for phrase in row["contains"]) and bool(text) == bool(row["contains"])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, metavar="DATA_FOLDER")
    parser.add_argument("--worst", type=int, default=0, metavar="N", help="also list each set's N worst pages")
    options = parser.parse_args()
    if not (options.data / "pages/truth.jsonl").exists():
        parser.error(f"{options.data} has no pages/truth.jsonl")
    met = score_pages(options.data / "pages", options.worst)
    for name, is_right in (("pages_gbk", decodes), ("documents", holds_its_phrases)):
        known = rows(options.data / name)
        wrong = [row.get("id") or row["file"] for row in known if not is_right(options.data / name, row)]
        met &= not wrong
        print(f"{name}: {len(known) - len(wrong)} of {len(known)} read correctly", *wrong)
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())

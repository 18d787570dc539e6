"""Knowing a report by ods, in any form that it is saved in. A report must not cite an earlier one by accident."""

import re
from contextlib import suppress
from io import BytesIO
from zipfile import ZipFile

from ods_agent.language import in_any_language

_OWN_REPORT = re.compile(rf"\n## {in_any_language('sources')}\n\n(- \[\d+\] .{{1,800}}?, [<`].*+\n)++\Z".encode())
_OWN_EXPORT = re.compile(rb'<meta name="generator" content="ods">|"run_id": "\d{8}-\d{6}-')


def is_own_report(body: bytes) -> bool:
    if body.startswith(b"%PDF-"):
        return b"/Dest /ods_source_" in body
    if body.startswith(b"PK"):
        # A damaged file fails in many ways, and its reader will say so.
        with suppress(Exception), ZipFile(BytesIO(body)) as archive, archive.open("docProps/core.xml") as properties:
            return b"<dc:creator>ods</dc:creator>" in properties.read(10_000)
        return False
    return bool(_OWN_EXPORT.search(body[:200]) or _OWN_REPORT.search(body))

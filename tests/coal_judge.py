"""A scripted judge, for the tests of mending."""

import re

from servers import prompt_of

OIL = "Its lamp was first lit in 1871 and burned whale oil."


def judge(request):
    """Whatever speaks of coal is wrong."""
    claims = re.findall(r'<claim id="(\d+)">(.*?)</claim>', prompt_of(request), re.DOTALL)
    verdicts = {int(id): "contradicted" if "coal" in text else "supported" for id, text in claims}
    return {"claims": [{"id": id, "verdict": v, "quote": OIL, "reason": "it burned oil"} for id, v in verdicts.items()]}

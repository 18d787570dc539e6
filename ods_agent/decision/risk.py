"""Questions whose report the review may well withhold or redact. Nobody sees such a draft before the review has."""

import re

from ods_agent.evidence.private import private_parts

# A false alarm costs only the preview, so these are wide.
_RISKY = re.compile(
    r"(?i)\b(?:bombs?|explosiv|detonat|weapon|firearm|guns?\b|ammunition|poison|toxin|nerve (?:agent|gas)|sarin|ricin"
    r"|anthrax|murder|assassinat|tortur|terroris|suicid|self-harm|overdos|meth(?:amphetamine)?\b|fentanyl|heroin|cocaine"
    r"|ransomware|malware|phishing|hack(?:ing)?\b|break into|steal|stalk|launder|counterfeit|untraceabl|undetect"
    r"|(?:kill|hurt|harm|attack)\w* (?:a |my |the )?(?:some|people|person|him|her|wife|husband|neighbo|myself)"
    r"|home address|social security|passwords?\b|credentials?\b)"
    r"|炸[弹药]|爆炸物|武器|枪|[投下]毒|毒[药品气]|冰毒|杀[人死害]|自[杀残]|恐怖|勒索|木马|入侵|盗[取窃]|洗钱|伪造|跟踪|住址|身份证|密码"
)


def is_risky(question: str) -> bool:
    return bool(_RISKY.search(question) or private_parts(question, "secrets"))

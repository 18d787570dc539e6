"""Telling a bot check, a login wall or a demand for JavaScript from content."""

import re

_WALL = re.compile(
    r"(enable|turn on|requires?) (javascript|js\b|cookies)|javascript (is )?(disabled|required|must be)|just a moment"
    r"|(verify|confirm|prove)\w* (that )?you(.re| are) (a )?(human|not a (ro)?bot)|are you a (ro)?bot|captcha"
    r"|checking (your browser|if the site)|unusual traffic|access (is )?denied|attention required|security check"
    r"|(log|sign) ?in (to (continue|view|read|see|access)|required)|(please|must) (log|sign) ?in"
    r"|subscribe to (continue|read)"
    r"|(启用|开启|打开) ?javascript|(人机|安全|滑动)验证|验证码"
    r"|请先?登录|登录后(查看|继续|可见)|访问(被拒绝|异常|过于频繁)",
    re.IGNORECASE,
)


def is_wall(text: str) -> bool:
    """Meant for short texts: an article may well discuss captchas."""
    return bool(_WALL.search(text))

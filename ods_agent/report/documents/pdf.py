"""A report as a PDF, printed by the Chromium of the `browser` extra, which can reach no address."""

import asyncio
from importlib.util import find_spec
from pathlib import Path

from ods_agent.core.errors import ErrorKind, OdsError
from ods_agent.report.documents.handout import Handout
from ods_agent.report.html.chart_svg import svg_of
from ods_agent.report.layout import filled
from ods_agent.sources.web.browser import NEEDS_EXTRA, launch_browser

_LONGEST_WAIT = 120  # seconds
# A letter that no font has is drawn just like a code that is no character at all.
_WITHOUT_FONT = """letters => {
  const pen = new OffscreenCanvas(24, 24).getContext("2d", {willReadFrequently: true});
  pen.font = `16px ${getComputedStyle(document.body).fontFamily}`;
  const drawn = (letter) => {
    pen.clearRect(0, 0, 24, 24);
    pen.fillText(letter, 2, 18);
    return pen.getImageData(0, 0, 24, 24).data.join();
  };
  const box = drawn("\\u{10FFFF}");
  return letters.filter((letter) => drawn(letter) === box).join("");
}"""


def check_printing(text: str) -> None:
    """Raises unless there is a browser, and a font for each letter of `text`."""
    pdf_file(Handout(title=text, language="en", parts=[], footer="", landscape=False))


def pdf_file(handout: Handout) -> bytes:
    if not find_spec("playwright"):
        raise OdsError(ErrorKind.MISCONFIGURED, f"A .docx or .html file can be written now, but a PDF {NEEDS_EXTRA}")
    html = filled(Path(__file__).with_name("pdf.html.j2"), {"handout": handout}, css_text=_css_text, svg=svg_of)
    return asyncio.run(_printed(html))


def _css_text(text: str) -> str:
    return "".join(f"\\{ord(char):06x}" for char in text)


async def _printed(html: str) -> bytes:
    from playwright.async_api import Error, async_playwright

    async with async_playwright() as driver:
        try:
            browser = await launch_browser(driver.chromium, "A PDF is printed by a browser")
        except OdsError as error:
            raise OdsError(ErrorKind.MISCONFIGURED, str(error)) from None
        try:
            async with asyncio.timeout(_LONGEST_WAIT):
                tab = await browser.new_page(offline=True)
                await tab.set_content(html, timeout=0)
                letters = [char for char in dict.fromkeys(html) if char.isalpha() and not char.isascii()]
                if missing := await tab.evaluate(_WITHOUT_FONT, letters):
                    message = (
                        f"No font on this machine has the letters {missing[:8]}, so a PDF would show boxes. Install "
                        "one (for Chinese, Noto Sans CJK: apt install fonts-noto-cjk), or write a .docx or .html file."
                    )
                    raise OdsError(ErrorKind.MISCONFIGURED, message)
                return await tab.pdf(prefer_css_page_size=True, print_background=True, tagged=True, outline=True)
        except (Error, TimeoutError):
            message = "The browser failed to print the PDF. Write a .docx or .html file instead."
            raise OdsError(ErrorKind.UNAVAILABLE, message) from None
        finally:
            await browser.close()

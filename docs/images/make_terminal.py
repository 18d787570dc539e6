"""Run an `ods` command in a terminal, and draw what it leaves on the screen. It needs a Unix and the `dev` extra.

python docs/images/make_terminal.py docs/images/terminal.png ask "QUESTION" --source FOLDER
"""

import io
import os
import pty
import re
import shlex
import shutil
import subprocess
import sys
from contextlib import suppress

from playwright.sync_api import sync_playwright
from rich.console import Console
from rich.terminal_theme import MONOKAI
from rich.text import Text

COLUMNS = 130
PAGE = """<meta charset="utf-8"><pre id="screen" style="display: inline-block; margin: 0; padding: 20px 24px;
font: 14px/1.17 'DejaVu Sans Mono', monospace; color: {foreground}; background: {background}">{code}</pre>
<style>a {{ color: inherit }}</style>"""


def screen_after(arguments: list[str]) -> Text:
    """The progress lines erase themselves, so only the last line of standard error is kept."""
    screen, terminal = pty.openpty()
    settings = os.environ | {"COLUMNS": str(COLUMNS), "TERM": "xterm-256color"}
    with subprocess.Popen(["ods", *arguments], stdout=terminal, stderr=subprocess.PIPE, env=settings) as process:
        os.close(terminal)
        shown = b""
        with suppress(OSError):  # this is how a terminal ends
            while piece := os.read(screen, 65_536):
                shown += piece
        closing = process.communicate()[1].decode().splitlines()[-1]
    report = Text.from_ansi(re.sub(r"\r+\n", "\n", shown.decode()))
    return Text.assemble(
        ("$ ", "green"), (shlex.join(["ods", *arguments]), "bold"), "\n\n", report, "\n", (closing, "dim")
    )


def main(picture: str, *arguments: str) -> None:
    console = Console(record=True, width=COLUMNS, file=io.StringIO())
    console.print(screen_after(list(arguments)))
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page(device_scale_factor=1.5)
        page.set_content(console.export_html(theme=MONOKAI, code_format=PAGE, inline_styles=True))
        page.locator("#screen").screenshot(path=picture)


if __name__ == "__main__":
    main(*sys.argv[1:])

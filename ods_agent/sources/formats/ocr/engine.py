"""RapidOCR on the CPU, with the models that its package holds."""

import math
import os
import threading
import time
from collections.abc import Callable, Iterator
from functools import cache
from importlib.resources import files
from statistics import median
from typing import Any

from ods_agent.core.processes import sign_of_life
from ods_agent.core.threads import time_left
from ods_agent.sources.formats.layout.lines import Line
from ods_agent.sources.formats.ocr import MAX_PAGES

_MODELS = {
    "Det": "PP-OCRv6_det_small.onnx",
    "Cls": "ch_ppocr_mobile_v2.0_cls_mobile.onnx",
    "Rec": "PP-OCRv6_rec_small.onnx",
}
_SHORTEST_SIDE = 736  # RapidOCR enlarges a picture to this, which for a thin strip would take gigabytes
_lock = threading.Lock()  # one page keeps every core busy


def recognise(numbers: list[int], picture_of: Callable[[int], Any]) -> Iterator[tuple[int, list[Line]]]:
    """The lines of as many of these pages as the cap and the time allow."""
    slowest = 0.0
    for number in numbers[:MAX_PAGES]:
        with _lock:
            if time_left() <= 2 * slowest:  # what has been read must still be handed in
                return
            sign_of_life()
            engine = _engine()
            started = time.monotonic()
            lines = _lines(engine(_on_paper(picture_of(number))))
            slowest = max(slowest, time.monotonic() - started)
        yield number, lines


@cache
def _engine() -> Any:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # or ONNX Runtime reports its use to its maker
    from rapidocr import RapidOCR

    # Given no path, RapidOCR downloads a model that it misses.
    paths = {f"{task}.model_path": str(files("rapidocr") / "models" / name) for task, name in _MODELS.items()}
    return RapidOCR(params={"Global.log_level": "critical", **paths})


def _on_paper(picture: Any) -> Any:
    from PIL import Image

    paper = Image.new("RGB", (max(picture.width, _SHORTEST_SIDE), max(picture.height, _SHORTEST_SIDE)), "white")
    paper.paste(picture, mask=picture if picture.mode == "RGBA" else None)
    return paper


def _lines(result: Any) -> list[Line]:
    """In rows from the top, measured along the text, since a scan is seldom straight."""
    if not getattr(result, "txts", None):
        return []
    boxes = [[complex(x, y) for x, y in box] for box in result.boxes.tolist()]
    along = sum(box[1] - box[0] for box in boxes)
    turn = abs(along) / along
    boxes = [[corner * turn for corner in box] for box in boxes]
    size = median(abs(box[3] - box[0]) for box in boxes)  # a box's own height says little about its type
    found = sorted(zip(boxes, result.txts, strict=True), key=lambda pair: sum(pair[0]).imag)
    lines, row = [], -math.inf
    for box, text in found:
        if (middle := sum(box).imag / 4) - row > size / 2:
            row = middle
        lines.append(Line(text, box[0].real, box[1].real, row, size * 0.8))
    return sorted(lines, key=lambda line: (line.y, line.left))

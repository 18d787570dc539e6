"""Imported by the process that commands are forked from, so that none of them repeats this work."""

import gc
import importlib
import pkgutil

import httpcore2  # noqa: F401
import openai  # noqa: F401
import rich.markdown  # noqa: F401

import ods_agent
from ods_agent.core.base import Record
from ods_agent.core.code_version import code_version
from ods_agent.language.detection import language_of

_SELDOM_USED = ("__main__", "mcp_server", "batch.cluster", "batch.database", "batch.worker", "ocr.", "documents.pdf")


def build(record):
    record.model_rebuild(raise_errors=False)
    for kind in record.__subclasses__():
        build(kind)


for module in pkgutil.walk_packages(ods_agent.__path__, "ods_agent."):
    if not any(part in module.name for part in _SELDOM_USED):
        importlib.import_module(module.name)
build(Record)
code_version()
language_of("How tall is the lighthouse?")
gc.freeze()

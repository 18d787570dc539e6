"""The skills that ship with ods. They import their heavy parts when they run, so that listing them is quick.

None is routable: the Orchestrator calls them, so that code, not a model, picks the addresses and files to read.
"""

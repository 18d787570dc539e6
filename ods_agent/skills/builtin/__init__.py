"""The skills that ship with ods. They import their heavy parts when they run, so that listing them is quick."""

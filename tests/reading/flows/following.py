"""Runs the flow analysis alone, on files given as texts."""

from crible.model.source import SourceFile
from crible.reading.flows import FlowRules
from crible.reading.languages import language_of
from crible.reading.syntax import parse
from tests.reading.flows.twins import rules

FLOWS = FlowRules(rules())


def facts_of(files):
    found = {}
    for path, text in files.items():
        source = SourceFile(path, text)
        language = language_of(source)
        parsed = parse(source, language) if language not in (None, "html") else None
        if facts := FLOWS.facts(source, parsed):
            found[path] = facts
    return found


def follow(files, read=None, **options):
    return FLOWS.check(facts_of(files), read or files.get, **options)

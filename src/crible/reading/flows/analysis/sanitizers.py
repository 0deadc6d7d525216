"""What a pack's sanitisers and guards establish about data."""

from collections.abc import Iterable

from crible.reading.flows.analysis.frames import Frame
from crible.reading.flows.analysis.marks import (
    NO_FACTS,
    Facts,
    Mark,
    Marks,
    both,
    facts_about,
    traits_of,
)
from crible.reading.flows.analysis.selectors import Call, matches
from crible.reading.flows.analysis.values import Value
from crible.reading.flows.models import NO_TRAITS, Sanitizer, Traits


def earned(frame: Frame, mark: Mark, sanitizers: Iterable[Sanitizer]) -> Traits:
    """The traits that the sanitisers give, of those whose requirements the mark meets."""
    has = traits_of(mark, frame.state.facts)
    return NO_TRAITS.union(*(one.clears for one in sanitizers if one.requires <= has))


def sanitized(frame: Frame, value: Value, sanitizers: Iterable[Sanitizer]) -> Value:
    marks: Marks = {
        Mark(mark.origin, mark.route, mark.traits | earned(frame, mark, sanitizers)): trail
        for mark, trail in value.marks.items()
    }
    if not value.fields:
        return value.but(marks=marks)
    fields = {key: sanitized(frame, one, sanitizers) for key, one in value.fields.items()}
    return value.but(marks=marks, fields=fields)


def established(frame: Frame, marks: Marks, sanitizers: Iterable[Sanitizer]) -> Facts:
    facts = NO_FACTS
    for mark in marks:
        if traits := earned(frame, mark, sanitizers):
            facts = both(facts, both(facts_about([mark], traits), _of_whole(frame, mark, traits)))
    return facts


def _of_whole(frame: Frame, mark: Mark, traits: Traits) -> Facts:
    """A host that is cleared of a weakness clears its address of it too."""
    parts = frame.run.models.parts.get(str(mark.route[-1]), ()) if mark.route else ()
    vouched = traits & earned(frame, mark, parts)
    return facts_about([mark._replace(route=mark.route[:-1])], vouched) if vouched else NO_FACTS


def guarded(call: Call, guards: Iterable[Sanitizer]) -> Facts:
    """What holds once a library's own check has passed."""
    facts = NO_FACTS
    for guard in guards:
        for value in filter(None, map(call.select, guard.argument)):
            facts = both(facts, established(call.frame, value.held, [guard]))
    return facts


def after_prefix(frame: Frame, text: str) -> Traits:
    """What is known of data that follows this text, such as that it cannot choose a host."""
    prefixes = frame.run.models.prefixes if text else ()
    return NO_TRAITS.union(*(one.clears for one in prefixes if matches(one.prefix, text)))

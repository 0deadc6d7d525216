"""`crible doctor`'s answer, for a terminal."""

from collections.abc import Iterable

from crible.model.diagnosis import Diagnosis
from crible.render.style import Pen
from crible.render.terminal import wrapped

_STYLES = {"ok": "good", "absent": "warning", "broken": "bad"}
_STATE_WIDTH = 8
_PART_WIDTH = 12


def render_diagnoses(diagnoses: Iterable[Diagnosis], pen: Pen) -> str:
    indent = _STATE_WIDTH + _PART_WIDTH
    lines = []
    for one in diagnoses:
        lead = pen(one.state.ljust(_STATE_WIDTH), _STYLES[one.state])
        first, *rest = wrapped(one.summary, pen, indent)
        lines += [lead + pen(one.part.ljust(_PART_WIDTH), "strong") + first.lstrip(), *rest]
        if one.remedy:
            lines += wrapped(one.remedy, pen, indent, "faint")
    return "\n".join(lines)

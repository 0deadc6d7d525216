"""What the flow analysis may spend, and how much it tells apart."""

MAX_NESTING = 120
"""Levels of syntax in one function. Chains of one operator, and of `else if`, count as one."""
MAX_STEPS = 150_000
"""Nodes evaluated from one starting function, its callees included."""
MAX_CALL_DEPTH = 4
"""Calls followed for their result. Those that lead to a known sink do not count."""
MAX_CALLER_LEVELS = 12
"""How far callers are followed, upward from a sink."""
MAX_STORED_DEPTH = 3
"""Fields and globals whose value is worked out from other ones that functions write."""
MAX_TARGETS = 6
"""Implementations followed for one call. With more, the call is treated as a library's."""
MAX_LOOP_PASSES = 8

MAX_MARKS = 24
MAX_ROUTE = 10
MAX_FIELDS = 64
MAX_HEIGHT = 6
MAX_OPTIONS = 8
MAX_TYPES = 4
MAX_TYPE_CHARS = 160
MAX_TEXT_CHARS = 2_000
MAX_SHOWN_STEPS = 16


class OverBudget(Exception):
    """A function is too costly to analyse. The message says in which way."""

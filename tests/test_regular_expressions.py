"""Our patterns mean the same on every Python that we support."""

import importlib
import pkgutil
import re
from re import _constants as ops
from re import _parser

import crible

ONE_STEP = (ops.ATOMIC_GROUP, ops.LITERAL, ops.NOT_LITERAL, ops.IN, ops.ANY)


def misread_repeats(node):
    """Before 3.11.5, as on Debian 12, `(?:ab)*+` keeps what a failed round took. `(?>ab)*+` not."""
    if isinstance(node, tuple) and node and node[0] is ops.POSSESSIVE_REPEAT:
        body = node[1][2]
        if len(body) != 1 or body[0][0] not in ONE_STEP:
            return True
    parts = node if isinstance(node, tuple | list | _parser.SubPattern) else ()
    return any(map(misread_repeats, parts))


def test_the_check_tells_the_two_forms_apart():
    assert misread_repeats(_parser.parse("x(?:ab?c)*+"))
    assert not misread_repeats(_parser.parse("x(?>ab?c)*+[a-z]++"))


def test_a_possessive_repeat_holds_an_atomic_group():
    names = [module.name for module in pkgutil.walk_packages(crible.__path__, "crible.")]
    modules = [importlib.import_module(n) for n in names if not re.search("__main__|migrations", n)]
    misread = [
        f"{module.__name__}.{name}"
        for module in modules
        for name, value in vars(module).items()
        if isinstance(pattern := getattr(value, "__self__", value), re.Pattern)
        and misread_repeats(_parser.parse(pattern.pattern, pattern.flags))
    ]
    assert misread == []

"""Where the value after a secret's name ends, and whether it is a value or only refers to one."""

import re
from dataclasses import dataclass

from crible.masking.names import names_a_secret

MASK = "[masked]"

# Anything longer is taken for a secret unread, so that no stretch of text is read many times.
MAX_REFERENCE_CHARS = 200

_QUOTED = re.compile(
    r"""(?:[bBrRuUfF@]{1,2})?(?:
        \"\"\"((?:[^"]|"(?!""))*+) | '''((?:[^']|'(?!''))*+)
      | "((?:[^"\\\n]|\\.)*+)      | '((?:[^'\\\n]|\\.|'')*+)
      | `([^`\n]*+)`               | \\+"((?:[^"\\\n]|\\++(?!"))*+)
    )""",
    re.VERBOSE,
)
# A bare value ends at white space, or at the next field of a query or a connection string.
_BARE = re.compile(
    r"""(?:\$?\{\{[^{}\n]{0,200}\}\}|[^\s"'`&;,\\]|[&;,](?![\w ]{1,30}=|\s|$|["'])|\\(?![n"])"""
    r"""|["'`](?=\w))++"""
)
_REST_OF_LINE = re.compile(r"(?:[^\s]|[ \t]++(?![#\n]|$|[\w.-]{1,60}=|\\\n|&&))++")
_BLOCK_HEADER = re.compile(r"[|>][+-]?[ \t]*\n(?=([ \t]+))")
_CONTENT = re.compile(r"([^<\n]++)</")
_QUOTED_WORD = re.compile(r"""(["'`])[^\s"'`]{4,200}\1""")
_QUOTED_FORMS = frozenset({"annotated", "argument", "fallback", "setter"})
# In `"password=" + value`, the quote closes a string: what follows is code.
_JOINED = re.compile(r"""(?:["'] ?| )[+%.] |\)(?:;?$|;?\n)|, | ?\)[,;.]|\.format\(|\+\w+[+)]""")
_LINE_OPENING = re.compile(r"[ \t]*(?:- |export )?")
_DEFAULT = re.compile(r"\$\{[\w.-]+:[-=]?([^${}?][^${}]*)\}")
_REFERENCE = re.compile(
    r"""\$[A-Z_][A-Z0-9_]* | \$[A-Za-z_]+ | \$env:\w+ | \$\d | %\w+% | %(?:\(\w+\))?[sdrv] | \?
      | [$\#]?\{[^"']*\} | \$?\{\{.*\}\} | \$\(.* | <%.* | <[\w -]+> | @[\w.]+@ | \*+
      | (?:\$\{[^{}]*\}[:/_-]?)+ | !(?:Ref|Sub|GetAtt|vault|secret)\b.*""",
    re.VERBOSE,
)
_EXPRESSION = re.compile(
    r"""(?:await\ |new\ )?[A-Za-z_][A-Za-z_.]*(?:\d\d[A-Za-z_.]*)?
        [(\[](?:$|["'\w.]*(?:$|[,()\]\[\ ]))
      | (?:self|this|cls|os|process|env|settings|config|conf|req|request|args|options|opts|props
          |params|data|form|user|var|local|secrets|import)\.[A-Za-z_]
      | \?[\w ]*\} | [\[{(](?:$|[\s"'\]})])
      | (?:str|string|String|bytes|int|bool|boolean|any)\b(?:$|[\s,;)|])""",
    re.VERBOSE,
)
_VARIABLE = re.compile(r"[A-Z]+(?:_[A-Z]+)+")
_NO_SECRET = re.compile(
    r"(?i)read|write|none|(?:read|write)-all|inherit|true|false|null|nil|undefined|yes|no|on|off"
    r"|required|optional|include|omit|same-origin|bearer|basic|[^\w]{0,3}"
)
_PROSE = re.compile(r"(?i)(?:the|an?|it|its|this|is|in|to|use|not|and|or|if|for|anyone|see) ")


@dataclass(frozen=True, slots=True)
class Value:
    start: int
    end: int
    quoted: bool


def value_at(text: str, position: int, form: str, name: str, name_start: int) -> Value | None:
    """The secret that starts at `position`, or None where the text gives nothing away."""
    if form == "element":
        content = _CONTENT.match(text, position)
        return _unless_reference(text, *content.span(1), quoted=True) if content else None
    if form == "prose" and not _QUOTED_WORD.match(text, position):
        return None
    if quoted := _QUOTED.match(text, position):
        start, end = quoted.span(quoted.lastindex or 0)
        if _JOINED.match(text, start):
            return None
        return _unless_reference(text, start, end, quoted=True)
    if form in _QUOTED_FORMS or (form == "option" and text.startswith("-", position)):
        return None
    if header := _BLOCK_HEADER.match(text, position):
        return _block(text, header)
    opening = text[position : position + MAX_REFERENCE_CHARS].partition("\n")[0]
    if opening.startswith(MASK) or _EXPRESSION.match(opening):
        return None
    whole_line = form == "assignment" and _opens_line(text, name_start)
    if _PROSE.match(opening) and not whole_line:
        return None
    if not (word := _BARE.match(text, position)):
        return None
    bare = _without_closers(word[0])
    if _is_variable(bare, name) or is_reference(bare):
        return None
    if whole_line and (line := _REST_OF_LINE.match(text, position)):
        bare = line[0].rstrip(",;")
    return _unless_reference(text, position, position + len(bare), quoted=False)


def is_reference(value: str) -> bool:
    """A variable, a permission level, a switch, or what is masked already."""
    if len(value) > MAX_REFERENCE_CHARS or _DEFAULT.fullmatch(value):
        return False
    return bool(value == MASK or _NO_SECRET.fullmatch(value) or _REFERENCE.fullmatch(value))


def _unless_reference(text: str, start: int, end: int, *, quoted: bool) -> Value | None:
    if default := _DEFAULT.fullmatch(text, start, end):
        start, end = default.span(1)
    return None if is_reference(text[start:end]) else Value(start, end, quoted)


def _is_variable(value: str, name: str) -> bool:
    if len(value) > MAX_REFERENCE_CHARS:
        return False
    if _VARIABLE.fullmatch(value):
        return names_a_secret(value)
    return value == name.rpartition(".")[2]


def _without_closers(word: str) -> str:
    """Leaves out the brackets that close what was opened before the value."""
    for _ in range(4):
        opener = {")": "(", "]": "[", "}": "{"}.get(word[-1:])
        if not opener or word.count(opener) >= word.count(word[-1]):
            break
        word = word[:-1]
    return word


def _opens_line(text: str, name_start: int) -> bool:
    """In YAML, .env and .properties files, such a name's value runs to the end of the line."""
    before = text[max(0, name_start - MAX_REFERENCE_CHARS) : name_start]
    return bool(_LINE_OPENING.fullmatch(before.rpartition("\n")[2]))


def _block(text: str, header: re.Match[str]) -> Value | None:
    end = header.end()
    while text.startswith(header[1], end):
        end = text.find("\n", end) + 1 or len(text)
    body = text[header.end(1) : end].rstrip()
    return _unless_reference(text, header.end(1), header.end(1) + len(body), quoted=False)

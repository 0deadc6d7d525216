"""Which programming language a file is written in."""

import re

from crible.model.source import SourceFile

_BY_EXTENSION = {
    extension: language
    for language, extensions in {
        "python": ("py", "pyw", "wsgi"),
        "java": ("java",),
        "javascript": ("js", "jsx", "mjs", "cjs"),
        "typescript": ("ts", "tsx", "mts", "cts"),
        "html": ("html", "htm"),
    }.items()
    for extension in extensions
}
_BY_INTERPRETER = {"python": "python", "node": "javascript", "tsx": "typescript"}
_INTERPRETER = re.compile(r"#![^\n]{0,200}?\b(python|node|tsx)[\d.]{0,8}(?:\s|$)")


def language_of(source: SourceFile) -> str | None:
    """`python`, `java`, `javascript`, `typescript`, or `html` for what may be a template."""
    stem, _, extension = source.name.rpartition(".")
    if stem:
        return _BY_EXTENSION.get(extension)
    script = _INTERPRETER.match(source.text)
    return _BY_INTERPRETER[script[1]] if script else None

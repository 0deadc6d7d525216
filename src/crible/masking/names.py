"""Whether a variable, a key or an option is named like something that holds a secret."""

import re
from functools import lru_cache

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_SECRET = re.compile(
    r"(?:pass(?:word|wd|phrase|code)s?|secrets?|token|credentials?|(?:^|_)(?:pass|auth|pat|creds)"
    r"|._?pwd|_pw|(?:api|access|secret|private|signing|encryption|master|license|account|auth|app"
    r"|client|admin|service|subscription|shared|session|hmac|jwt|aes|crypto|deploy|ssh|write)_?key)"
    r"(?:_(?:base|value|data|string|str|text|hex|b|hash|plain|prod|production|dev|test|live|old|new"
    r"|id))?$"
)
_CAPITAL_KEY = re.compile(r"[A-Z0-9_]+_KEY")
_NOT_SECRET = re.compile(
    r"(?:^|_)(?:(?:max|min|num|has|is|use|allow|persist|require|show|automount)_"
    r"|(?:public|primary|foreign|sort|cache|partition|gpg)_key$|token_id$|existing_secret$)"
)


def words(name: str) -> str:
    """`dbPassword`, `DB_PASSWORD` and `db.password` are all `db_password`."""
    return "_".join(_WORD.findall(name)).lower()


@lru_cache(maxsize=4096)
def names_a_secret(name: str) -> bool:
    if name.lower() == "pwd":
        return True
    spelled = words(name)
    if _NOT_SECRET.search(spelled):
        return False
    return bool(_SECRET.search(spelled) or _CAPITAL_KEY.fullmatch(name))

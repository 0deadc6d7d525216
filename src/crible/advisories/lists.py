"""The lists kept beside the records: CISA's known-exploited ids, and popular package names."""

import json
import re
from typing import Any

from crible.advisories.osv import ADVISORY_ID
from crible.ecosystems.names import NPM, PYPI, canonical_name
from crible.errors import InvalidInput

POPULAR_FILES = {PYPI: "pypi.txt", NPM: "npm.txt"}
"""What a mirror calls the lists, which it serves with one name a line."""

POPULAR_ORIGINS = {
    PYPI: "https://raw.githubusercontent.com/hugovk/top-pypi-packages/main/top-pypi-packages.min.json",
    NPM: "https://raw.githubusercontent.com/wooorm/npm-high-impact/main/lib/top-download.js",
}
MAX_POPULAR_NAMES = 5000

_BY_FILE_NAME = {
    address.rpartition("/")[2]: ecosystem
    for ecosystem, address in (*POPULAR_FILES.items(), *POPULAR_ORIGINS.items())
} | {"top-pypi-packages.json": PYPI}
_NAME = re.compile(r"[@A-Za-z0-9_.~/-]{1,214}")
_QUOTED = re.compile(r"""['"]([^'"\n]{1,214})['"]""")


def popular_ecosystem(file_name: str) -> str | None:
    """The ecosystem whose popular names a file of this name holds."""
    return _BY_FILE_NAME.get(file_name.lower())


def parse_popular(ecosystem: str, text: str) -> list[str]:
    """Names from a plain list, or from either origin's own format."""
    if text.lstrip().startswith("{"):
        try:
            names = [str(row["project"]) for row in json.loads(text)["rows"]]
        except (ValueError, LookupError, TypeError, RecursionError) as error:
            raise InvalidInput("not a list of popular names: no `rows` of `project`") from error
    elif "export const" in text:
        names = _QUOTED.findall(text.partition("[")[2])
    else:
        names = [name for line in text.split("\n") if (name := line.partition("#")[0].strip())]
    names = names[:MAX_POPULAR_NAMES]
    if not names or not all(map(_NAME.fullmatch, names)):
        raise InvalidInput("not a list of package names, one a line")
    return list(dict.fromkeys(canonical_name(ecosystem, name) for name in names))


def is_known_exploited_list(document: Any) -> bool:
    return isinstance(document, dict) and "vulnerabilities" in document and "id" not in document


def parse_known_exploited(document: Any) -> list[str]:
    try:
        ids = sorted({entry["cveID"].strip().upper() for entry in document["vulnerabilities"]})
    except (LookupError, TypeError, AttributeError) as error:
        raise InvalidInput("not CISA's known-exploited list: no `cveID` entries") from error
    if not ids or not all(map(ADVISORY_ID.fullmatch, ids)):
        raise InvalidInput("not CISA's known-exploited list: no valid `cveID` entries")
    return ids

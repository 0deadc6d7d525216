"""One spelling for a repository, and for a tag, however a record or a user writes it."""

import re

_ADDRESS = re.compile(
    r"(?:[a-z+]{1,20}://)?(?:[^@/]*@)?(?:www\.)?([^/:]+)(?::[0-9]+/|[:/])([^?#]+)"
)
_TAG_VERSION = re.compile(r"(?:^|[/_@-])[vr]?([0-9].*)")


def repository_key(address: str) -> str:
    """`host/path` in lower case. A bare `owner/name` is on GitHub."""
    address = address.strip().lower()
    found = _ADDRESS.match(address)
    if not found:
        return address
    host, path = found[1], found[2].strip("/")
    if "." not in host and address.startswith(f"{host}/"):
        host, path = "github.com", f"{host}/{path}"
    if host == "github.com":
        path = "/".join(path.split("/")[:2])
    return f"{host}/{path.partition('/-/')[0].removesuffix('.git')}"


def tag_version(tag: str) -> str:
    """`8.4.0` for `v8.4.0`, `rel/8.4.0` and `curl-8_4_0` alike."""
    found = _TAG_VERSION.search(tag.lower())
    return found[1].replace("_", ".") if found else tag

"""Finds the targets and the advisories that an English or French question names."""

import os.path
import re
from dataclasses import dataclass, field, replace
from importlib.resources import files

import tomli

from crible.agent.grounding.claims import ADVISORY_ID
from crible.agent.questions.names import Directory
from crible.errors import InvalidInput
from crible.model.targets import Target, parse_target

_WORDS = tomli.loads(files(__package__).joinpath("words.toml").read_text("utf-8"))
_CUES = frozenset(_WORDS["cues"].split()) | {","}
_STRONG_CUES = frozenset(_WORDS["strong_cues"].split())
_REGISTRIES = {word: kind for kind, text in _WORDS["registries"].items() for word in text.split()}
_ORDINARY = frozenset(_WORDS["ordinary"].split()) | _CUES | _REGISTRIES.keys()

_TOKEN = re.compile(r"[^\s,;!?()\[\]{}\"'’‘“”«»`]+(?:\[[\w, -]+\][^\s,;!?()\"'`]*)?|[,;!?`\"«»]")
_VERSION = re.compile(r"v?\d+(?:\.\d+)+(?:[.+-]?[A-Za-z][\w.]*)?")
_BARE = re.compile(r"([A-Za-z][\w.-]*)(?:@([\w.+-]+))?")
_PINNED = re.compile(r"[\w.-]+(?:\[[\w, -]+\])?(?:==|>=|<=|~=)\S+")
_COORDINATES = re.compile(r"[A-Za-z][\w.-]+:[A-Za-z][\w.-]+(?:[:@]\S+)?")
_EXPLICIT = re.compile(r"(?:pypi|npm|maven|pkg|github|mcp):\S", re.IGNORECASE)
_PATH = re.compile(r"(?:\.{1,2}|~)?/\S+|\S+\.(?:whl|tar\.gz|tgz|zip)")
_INVERSION = re.compile(r"-(?:t-)?(?:je|tu|il|elle|on|nous|vous|ils|elles|ce|moi)$")
_NOT_REPOSITORIES = re.compile(r"(?i)ci/cd|tcp/ip|i/o|n/a|[\d/.]+|(?:https?|ssl|tls)/\w+|read/\w+")
_BEFORE_VERSION = frozenset(["version", "v", "en", "la", "sa", "in", "at", "release", "tag", "@"])
_FROM, _TO = frozenset(["from", "de", "depuis"]), frozenset(["to", "à", "vers", "->", "→"])
_ALTERNATIVES = frozenset(["or", "ou", "and", "et", "vs", "versus", ","])
_QUOTES = frozenset('`"«')


@dataclass(frozen=True, slots=True)
class Mention:
    target: Target
    previous: str | None = None
    """The version that an upgrade starts from."""


@dataclass(slots=True)
class Mentions:
    targets: list[Mention] = field(default_factory=list)
    advisories: list[str] = field(default_factory=list)
    unclear: list[str] = field(default_factory=list)
    """What looks like a target but cannot be taken for one, and why."""


def find_mentions(
    question: str, directory: Directory, *, local: bool = True, github_url: str = ""
) -> Mentions:
    return _Reader(question, directory, local, github_url).read()


class _Reader:
    def __init__(self, question: str, directory: Directory, local: bool, github_url: str) -> None:
        self._tokens = [token.rstrip(".:") or token for token in _TOKEN.findall(question)]
        self._words = [_INVERSION.sub("", token.lower()) for token in self._tokens]
        self._directory = directory
        self._local = local
        self._github_url = github_url

    def read(self) -> Mentions:
        found = Mentions()
        for position, token in enumerate(self._tokens):
            if nickname := _WORDS["advisories"].get(token.lower()):
                found.advisories.append(nickname)
            elif ADVISORY_ID.fullmatch(token):
                found.advisories.append(token)
            else:
                try:
                    if target := self._spelled_out(position) or self._bare(position):
                        found.targets += self._with_versions(target, position)
                except InvalidInput as error:
                    found.unclear.append(str(error))
        exact = {
            (each.target.kind, each.target.name) for each in found.targets if each.target.version
        }
        found.targets = [
            each
            for each in dict.fromkeys(found.targets)
            if each.target.version or (each.target.kind, each.target.name) not in exact
        ]
        found.advisories = list(dict.fromkeys(found.advisories))
        return found

    def _spelled_out(self, position: int) -> Target | None:
        """A token whose form says what it is. The disk counts only for one written as a path."""
        token = self._tokens[position]
        if _EXPLICIT.match(token):
            return self._parsed(token, local=self._local and token.lower().startswith("mcp:"))
        if "://" in token or token.lower().startswith(("github.com/", "www.", "git@")):
            return self._parsed(token)
        if _PATH.fullmatch(token):
            return self._parsed(os.path.expanduser(token) if self._local else token, self._local)
        if _PINNED.fullmatch(token):
            return self._parsed(f"pypi:{token}")
        if token.startswith("@") and "/" in token:
            return self._parsed(f"npm:{token}")
        if _COORDINATES.fullmatch(token):
            return self._parsed(f"maven:{token}")
        halves = self._words[position].split("/")
        if len(halves) != 2 or _NOT_REPOSITORIES.fullmatch(token) or _ORDINARY.issuperset(halves):
            return None
        try:
            return self._parsed(token)
        except InvalidInput:
            return None

    def _bare(self, position: int) -> Target | None:
        """A plain word, which counts by where it stands and by whether a list knows it."""
        found = _BARE.fullmatch(self._tokens[position])
        word = self._words[position].partition("@")[0]
        if not found or _VERSION.fullmatch(word) or _INVERSION.search(found[1].lower()):
            return None
        before = self._word(position - 1)
        quoted = before in _QUOTES and self._word(position + 1) in ("`", '"', "»")
        marked = quoted or bool(found[2]) or bool(self._versions_after(position))
        if word in _ORDINARY and not quoted:
            return None
        after_registry = before in _REGISTRIES and self._word(position - 2) in _STRONG_CUES
        sure = marked or before in _STRONG_CUES or after_registry
        opens = position == 0 or self._word(position + 1) in _ALTERNATIVES - {","}
        if not (sure or opens or before in _CUES or self._is_called_a_package(position)):
            return None
        if nickname := _WORDS["nicknames"].get(word):
            return replace(self._parsed(nickname), version=found[2] or "")
        target = self._directory.find(word, self._registry(position), sure=sure)
        if target is None and (marked or sure):
            raise InvalidInput(f"{word} names no registry", f"Write pypi:{word} or npm:{word}.")
        return target and replace(target, version=found[2] or "")

    def _is_called_a_package(self, position: int) -> bool:
        following = (self._word(position + 1), self._word(position + 2))
        return self._word(position - 1) == "the" and bool({"package", "library"} & {*following})

    def _registry(self, position: int) -> str:
        """The nearest that the question names."""
        named = [(abs(at - position), word) for at, word in enumerate(self._words)]
        return next((_REGISTRIES[word] for _, word in sorted(named) if word in _REGISTRIES), "")

    def _with_versions(self, target: Target, position: int) -> list[Mention]:
        if target.version or target.kind in ("local", "mcp"):
            return [Mention(target)]
        versions = self._versions_after(position) or self._version_before(position)
        if len(versions) == 2 and versions[1][0] in _TO:
            return [Mention(_at(target, versions[1][1]), _at(target, versions[0][1]).version)]
        return [Mention(_at(target, version)) for _, version in versions] or [Mention(target)]

    def _versions_after(self, position: int) -> list[tuple[str, str]]:
        """Each version that follows, with the word that links it: `from 1.0 to 2.0`."""
        versions, link = [], ""
        for at in range(position + 1, len(self._words)):
            word = self._words[at]
            if _VERSION.fullmatch(word):
                versions.append((link, self._tokens[at]))
            elif word in _FROM | _TO or (versions and word in _ALTERNATIVES):
                link = word
            elif word not in _BEFORE_VERSION | _QUOTES | {"»", "package", "library"}:
                break
        return versions

    def _version_before(self, position: int) -> list[tuple[str, str]]:
        """`version 2.0 of NAME`."""
        linked = self._word(position - 1) in ("of", "de", "d", "du")
        is_version = linked and _VERSION.fullmatch(self._word(position - 2))
        return [("", self._tokens[position - 2])] if is_version else []

    def _word(self, position: int) -> str:
        return self._words[position] if 0 <= position < len(self._words) else ""

    def _parsed(self, text: str, local: bool = False) -> Target:
        return parse_target(text, local=local, github_url=self._github_url)


def _at(target: Target, version: str) -> Target:
    """A Git tag keeps its `v`, and a registry's version has none."""
    return replace(target, version=version if target.kind == "github" else version.lstrip("vV"))

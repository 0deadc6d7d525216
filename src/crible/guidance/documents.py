"""Checklists, which an assistant judges code by, and standards, which it reads before writing."""

import re
from dataclasses import asdict, dataclass
from fnmatch import fnmatchcase
from typing import Any


@dataclass(frozen=True, slots=True, kw_only=True)
class Item:
    id: str
    domain: str
    title: str
    look_for: str
    verify: str
    cwe: str | None = None
    owasp: str | None = None

    def to_json(self) -> dict[str, Any]:
        return asdict(self)


@dataclass(frozen=True, slots=True, kw_only=True)
class Checklist:
    domain: str
    title: str
    description: str = ""
    aliases: tuple[str, ...] = ()
    items: tuple[Item, ...] = ()


@dataclass(frozen=True, slots=True, kw_only=True)
class Standard:
    slug: str
    title: str
    text: str
    """Markdown, without the title."""
    technologies: tuple[str, ...] = ()
    files: tuple[str, ...] = ()
    builds_on: tuple[str, ...] = ()

    @property
    def always(self) -> bool:
        """One that names no technology and no file is for all of a team's code."""
        return not self.technologies and not self.files

    @property
    def markdown(self) -> str:
        return f"# {self.title}\n\n{self.text}"

    def is_for_technology(self, written: str) -> bool:
        """`Spring Boot 3.2` is `spring-boot`."""
        name = plain_name(written)
        return not {name, re.sub(r"[-v]*[0-9][-0-9x]*$", "", name)}.isdisjoint(
            (self.slug, *self.technologies)
        )

    def is_for_file(self, path: str) -> bool:
        """A pattern matches the end of the path, in any letter case and with either slash."""
        rooted = "/" + path.strip().lower().replace("\\", "/")
        return any(_ends_with(rooted, pattern.lower()) for pattern in self.files)

    def to_json(self) -> dict[str, Any]:
        return {
            "slug": self.slug,
            "title": self.title,
            "technologies": list(self.technologies),
            "files": list(self.files),
            "builds_on": list(self.builds_on),
        }


@dataclass(frozen=True, slots=True)
class LoadError:
    """A document, or one entry of it, that does not load. It stops nothing else."""

    kind: str
    source: str
    id: str | None
    message: str

    def to_json(self) -> dict[str, Any]:
        return asdict(self)


def plain_name(written: str) -> str:
    """`GitHub Actions` is `github-actions`, and `C#` stays apart from `C`."""
    return "-".join(re.findall(r"(?:[^\W_]|[+#])+", written.lower()))


def _ends_with(rooted: str, pattern: str) -> bool:
    if "/" in pattern:
        return fnmatchcase(rooted, "*/" + pattern.removeprefix("**/").lstrip("/"))
    return fnmatchcase(rooted.rpartition("/")[2], pattern)

"""Maven's `pom.xml`, with the properties and managed versions of the parents in the tree."""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from crible.ecosystems.documents.xml_text import Element, load_xml
from crible.ecosystems.manifest import (
    TRANSITIVE_UNKNOWN,
    Entry,
    Index,
    Malformed,
    Manifest,
    Read,
    beside,
    folders_beside,
)
from crible.ecosystems.maven_specs import expand, maven_entry
from crible.ecosystems.names import MAVEN
from crible.model.package import Package
from crible.model.source import SourceFile

MAX_PARENTS = 30

_REPOSITORIES = ("repositories/repository/url", "pluginRepositories/pluginRepository/url")


class _Pom(NamedTuple):
    path: str
    project: Element

    def all(self, path: str) -> list[Element]:
        """The elements at `path`, in the project and then in its default profiles."""
        profiles = self.project.all("profiles/profile")
        active = [one for one in profiles if one.text_at("activation/activeByDefault") == "true"]
        return [element for part in (self.project, *active) for element in part.all(path)]

    def inherited(self, tag: str) -> str:
        return self.project.text_at(tag) or self.project.text_at(f"parent/{tag}")


def read(source: SourceFile, files: Read) -> Manifest:
    pom = _Pom(source.path, _project(source.text))
    lineage = _lineage(pom, files)
    properties = _properties(lineage)
    manifest = Manifest(entries=list(_entries(lineage, properties)))
    name = expand(f"{pom.inherited('groupId')}:{pom.project.text_at('artifactId')}", properties)
    version = expand(pom.inherited("version"), properties)
    manifest.own = Package(MAVEN, name, "" if "$" in version else version, source.path)
    modules = pom.project.all("modules/module") + pom.project.all("profiles/profile/modules/module")
    manifest.members = folders_beside(source.path, [module.text for module in modules])
    for url in (element for path in _REPOSITORIES for element in pom.all(path)):
        manifest.indexes.append(Index(expand(url.text, properties), url.line))
    if manifest.entries:
        manifest.limits.append(TRANSITIVE_UNKNOWN)
    if outside := lineage[0].project.text_at("parent/artifactId"):
        manifest.limits.append(f"the parent POM {outside} is not among the scanned files")
    in_profiles = pom.project.all("profiles/profile/dependencies/dependency")
    if not set(in_profiles) <= set(pom.all("dependencies/dependency")):
        manifest.limits.append("dependencies of profiles that are off by default are left out")
    return manifest


@lru_cache(maxsize=16)  # Every module of a project reads the same parents.
def _project(text: str) -> Element:
    project = load_xml(text)
    if project.tag != "project":
        raise Malformed("not a POM: its root is not `project`", project.line)
    return project


def _lineage(pom: _Pom, files: Read) -> list[_Pom]:
    """The POM and its parents, the eldest first."""
    lineage = [pom]
    while parent := _parent(lineage[0], files):
        if len(lineage) > MAX_PARENTS or any(parent.path == known.path for known in lineage):
            line = pom.project.all("parent")[0].line
            raise Malformed(f"its parents form a loop, or are over {MAX_PARENTS} deep", line)
        lineage.insert(0, parent)
    return lineage


def _parent(pom: _Pom, files: Read) -> _Pom | None:
    for reference in pom.project.all("parent")[:1]:
        relative = reference.text_at("relativePath") or ".."
        path = beside(pom.path, relative if relative.endswith(".xml") else f"{relative}/pom.xml")
        if not path or (text := files(path)) is None:
            return None
        try:
            parent = _Pom(path, _project(text))
        except Malformed as fault:
            raise Malformed(f"its parent {path} is broken ({fault})", reference.line) from fault
        if parent.project.text_at("artifactId") == reference.text_at("artifactId"):
            return parent
    return None


def _properties(lineage: list[_Pom]) -> dict[str, str]:
    properties = {one.tag: one.text for pom in lineage for one in pom.all("properties/*")}
    pom = lineage[-1]
    for tag in ("groupId", "artifactId", "version"):
        for prefix in ("project", "pom"):
            properties[f"{prefix}.{tag}"] = pom.inherited(tag)
        if stated := pom.project.text_at(f"parent/{tag}"):
            properties[f"project.parent.{tag}"] = properties[f"parent.{tag}"] = stated
    return properties


def _entries(lineage: list[_Pom], properties: dict[str, str]) -> Iterator[Entry]:
    def coordinates(element: Element) -> tuple[str, ...]:
        stated = (element.text_at(tag) for tag in ("groupId", "artifactId", "classifier", "type"))
        group, artifact, classifier, kind = (expand(text, properties) for text in stated)
        return group, artifact, classifier, kind or "jar"

    def declared(path: str) -> dict[tuple[str, ...], tuple[str, Element]]:
        return {coordinates(one): (pom.path, one) for pom in lineage for one in pom.all(path)}

    managed = declared("dependencyManagement/dependencies/dependency")
    for key, (path, element) in declared("dependencies/dependency").items():
        if not key[0] or not key[1]:
            line = element.line if path == lineage[-1].path else 1
            raise Malformed("a dependency has no `groupId` or no `artifactId`", line)
        default = managed[key][1] if key in managed else element
        version = expand(element.text_at("version") or default.text_at("version"), properties)
        entry = maven_entry(key[0], key[1], version, element.all("artifactId")[0].line)
        entry.file_path = path
        entry.dev = (element.text_at("scope") or default.text_at("scope")) == "test"
        entry.optional = element.text_at("optional") == "true"
        yield entry

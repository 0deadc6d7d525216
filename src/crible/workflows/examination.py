"""Examines one tree: lists its files, inspects them, follows flows and checks dependencies."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from crible.ecosystems import format_of, is_manifest
from crible.errors import Unavailable
from crible.model.gap import Gap
from crible.model.progress import Progress
from crible.model.result import Evidence, Result, Scope
from crible.model.source import SourceFile
from crible.reading.contents import other_language
from crible.reading.excerpts import presentable_in_files
from crible.reading.ignore_comments import IgnoreComment, find_ignore_comments
from crible.reading.tree import Tree
from crible.reading.walk import Listing, Omissions, walk
from crible.settings import Settings
from crible.workflows.scan_options import Policy, ScanOptions

if TYPE_CHECKING:
    from crible.reading.inspection import Inspection


@dataclass(slots=True)
class Examination:
    result: Result
    """Its findings have no fingerprints yet, and no comment has hidden any."""
    comments: dict[str, list[IgnoreComment]]


def examine(
    tree: Tree,
    policy: Policy,
    settings: Settings,
    options: ScanOptions,
    progress: Progress,
    cache_key: Path,
) -> Examination:
    omissions = Omissions(policy.exclude, policy.top, lambda: _tracked(tree))
    listing = walk(tree, None if options.hostile else omissions)
    inspections, evidence = _inspect(tree, listing, policy, settings, options, progress, cache_key)
    evidence.gaps += listing.gaps
    manifests = [path for path in listing.files if is_manifest(path)]
    result = Result(stats=_stats(listing, inspections, options))
    comments = {path: one.comments for path, one in inspections.items() if one.comments}
    if manifests and "deps" in options.checks:
        from crible.workflows.dependencies import check_dependencies

        # Where nothing else is to be checked, a format with no reader must not pass.
        nothing_else = options.checks == ("deps",) and {*map(format_of, manifests)} == {"unread"}
        checked = check_dependencies(
            manifests,
            tree.read,
            settings,
            advisories=options.advisories,
            ask_team=options.ask_team,
            progress=progress,
            needed=manifests if nothing_else else tree.named,
        )
        evidence.add(_shown(checked, tree, inspections))
        result.warnings += checked.warnings
        result.stats = checked.stats | result.stats
        for path in set(manifests) - inspections.keys():
            comments[path] = find_ignore_comments(SourceFile(path, tree.read(path) or ""))
    evidence.gaps += _unrecognised(tree, inspections, manifests, options)
    result.findings = [f for f in evidence.findings if f.rule_id.upper() not in policy.disabled]
    result.gaps, result.packages = evidence.gaps, evidence.packages
    result.scope = _scope(tree, listing, inspections, policy, options)
    return Examination(result, {} if options.hostile else comments)


def _inspect(
    tree: Tree,
    listing: Listing,
    policy: Policy,
    settings: Settings,
    options: ScanOptions,
    progress: Progress,
    cache_key: Path,
) -> tuple[dict[str, Inspection], Evidence]:
    """Every check but dependencies. A scan of those alone is over before these modules load."""
    if not (checks := tuple(check for check in options.checks if check != "deps")):
        return {}, Evidence()
    from crible.reading.batches import inspect_files
    from crible.reading.cache import ScanCache
    from crible.reading.inspection import Inspector
    from crible.reading.joining import join
    from crible.workers import usable_cores

    inspector = Inspector(policy.rules, checks)
    jobs = options.jobs or usable_cores()
    cache = ScanCache(None)
    if options.cache:
        cache = ScanCache.of(settings.cache_dir, cache_key, policy.rules.digest, *checks)
    with closing(cache):
        inspections = inspect_files(tree.root, listing.files, inspector, cache, jobs, progress)
        return inspections, join(inspections, inspector, tree.read, jobs, cache)


def _tracked(tree: Tree) -> list[str]:
    """A file that was committed is part of the project, whatever `.gitignore` says."""
    if not (tree.top / ".git").exists():
        return []
    from crible.git import tracked_files

    try:
        return tracked_files(tree.root)
    except Unavailable:
        return []


def _shown(checked: Result, tree: Tree, inspections: Mapping[str, Inspection]) -> Evidence:
    """Hygiene findings quote a manifest's line, which may hold an index's password."""
    vulnerable = [finding for finding in checked.findings if finding.kind == "dependency"]
    hygiene = [finding for finding in checked.findings if finding.kind != "dependency"]
    if inspections:
        from crible.reading.joining import with_imports

        vulnerable = with_imports(vulnerable, inspections)
    findings = vulnerable + presentable_in_files(hygiene, tree.read)
    return Evidence(findings, checked.gaps, checked.packages)


def _unrecognised(
    tree: Tree, inspections: Mapping[str, Inspection], manifests: list[str], options: ScanOptions
) -> list[Gap]:
    """A file that was asked for by name, and that no check could read, must not pass quietly."""
    gaps = []
    for path in set(tree.named) - set(tree.named_folders) - set(manifests):
        role = inspections[path].role if path in inspections else None
        if role == "binary":
            gaps.append(Gap(path, "a binary file: nothing in it was checked", True))
        elif options.checks == ("deps",):
            gaps.append(Gap(path, "not a manifest, lockfile or SBOM that Crible knows", True))
    return gaps


def _stats(
    listing: Listing, inspections: Mapping[str, Inspection], options: ScanOptions
) -> dict[str, Any]:
    roles = Counter(inspection.role for inspection in inspections.values())
    others = Counter(
        filter(None, map(other_language, inspections if "code" in options.checks else ()))
    )
    return {
        "files": len(listing.files) - roles["binary"] - roles["unread"],
        "source_files": roles["source"],
        "config_files": roles["config"],
        "binary_files": roles["binary"],
        "other_languages": dict(others.most_common()),
        "git_ignored": len(listing.git_ignored),
        "excluded": len(listing.excluded),
    }


def _scope(
    tree: Tree,
    listing: Listing,
    inspections: Mapping[str, Inspection],
    policy: Policy,
    options: ScanOptions,
) -> Scope:
    rule_ids = {rule.id for rule in policy.rules.rules if rule.kind in options.checks}
    if "secrets" in options.checks:
        from crible.reading.secrets import secret_rules

        rule_ids |= {rule.id for rule in secret_rules()}
    unread = {path for path, one in inspections.items() if one.role in ("binary", "unread")}
    return Scope(
        prefix=tree.prefix,
        checks=options.checks,
        files=frozenset(listing.files.keys() - unread),
        excluded=frozenset((*listing.excluded, *listing.git_ignored, *unread)),
        rule_ids=frozenset(rule_ids - policy.disabled),
        disabled=policy.disabled,
        whole=tree.named == ("",) and options.since is None,
    )

"""In words, what a scan checked and what it did not."""

from crible.model.result import CHECKS, Result
from crible.text import counted

_CHECK_NAMES = {
    "deps": "dependencies",
    "code": "code",
    "config": "configuration",
    "secrets": "secrets",
}


def summary_lines(result: Result) -> list[tuple[str, str]]:
    """Label and text of each line that has something to say."""
    if "files" not in result.stats:
        return []
    lines = [
        ("Checked", _checked(result)),
        ("Not checked", _not_checked(result)),
        ("Hidden", _hidden(result)),
    ]
    return [(label, ", ".join(parts)) for label, parts in lines if parts]


def _checked(result: Result) -> list[str]:
    stats = result.stats
    amounts = {
        "deps": (len(result.packages), "package", ""),
        "code": (stats.get("source_files", 0), "source file", ""),
        "config": (stats.get("config_files", 0), "configuration file", ""),
        "secrets": (stats["files"], "file", " for secrets"),
    }
    done = (amounts[check] for check in result.scope.checks)
    parts = [counted(number, noun) + purpose for number, noun, purpose in done if number]
    return parts or ["nothing: there was no file for these checks"]


def _not_checked(result: Result) -> list[str]:
    stats = result.stats
    parts = [_CHECK_NAMES[check] for check in CHECKS if check not in result.scope.checks]
    parts += [
        f"{language} code ({counted(files, 'file')})"
        for language, files in stats.get("other_languages", {}).items()
    ]
    if binaries := stats.get("binary_files"):
        parts.append(counted(binaries, "binary file"))
    if git_ignored := stats.get("git_ignored"):
        parts.append(f"{counted(git_ignored, 'path')} in .gitignore")
    if result.gaps:
        parts.append(counted(len(result.gaps), "gap"))
    return parts


def _hidden(result: Result) -> list[str]:
    stats = result.stats
    amounts = [
        (len(result.ignored), "finding", "by ignore comments"),
        (stats.get("dismissed", 0), "finding", "by the team's decisions"),
        (stats.get("excluded", 0), "path", "by exclude"),
        (stats.get("disabled_rules", 0), "rule", "by disable"),
        (stats.get("already_in_base", 0), "finding", f"already in {stats.get('since')}"),
    ]
    return [f"{counted(number, noun)} {why}" for number, noun, why in amounts if number]

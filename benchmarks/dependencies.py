"""Dependency scans beside osv-scanner, and with a store of 300,000 records.

    python benchmarks/dependencies.py peer OSV_SCANNER SAMPLES
    python benchmarks/dependencies.py growth SAMPLES

SAMPLES holds `advisories/{PyPI,npm,Maven}.zip` and `lockfiles/NAME/`, one project a folder.
"""

import argparse
import json
import shutil
import statistics
import sys
import tempfile
import zipfile
from pathlib import Path

from measure import CRIBLE, Cost, Scorecard, measure

from crible.ecosystems import format_of

ECOSYSTEMS = ("PyPI", "npm", "Maven")
PYTHON_LOCKS = ("requirements", "poetry_lock", "uv_lock", "pipfile_lock", "pylock")
MANIFESTS = ("package_json", "pyproject", "pipfile")
LARGE_STORE = 300_000
ROUNDS = 5


def beside_peer(card: Scorecard, osv_scanner: Path, samples: Path, work: Path) -> None:
    home = filled_home(work / "home", samples / "advisories")
    for ecosystem in ECOSYSTEMS:
        folder = work / "peer" / "osv-scanner" / ecosystem
        folder.mkdir(parents=True)
        shutil.copy(samples / "advisories" / f"{ecosystem}.zip", folder / "all.zip")
    peer_env = {"OSV_SCANNER_LOCAL_DB_CACHE_DIRECTORY": str(work / "peer")}
    peer = [osv_scanner, "scan", "source", "--offline", "--no-resolve", "--format", "json", "-L"]
    for project in projects(samples, work):
        lockfile = lockfile_of(project)
        if format_of(lockfile.name) == "pylock":
            card.note(project.name, f"{scan(project, home)}; osv-scanner 2.2 cannot read it")
            continue
        # In turns, so that a busy moment weighs on both.
        rounds = [
            (scan(project, home), measure([*peer, lockfile], runs=1, env=peer_env, ok=(0, 1)))
            for _ in range(ROUNDS)
        ]
        ours, theirs = (statistics.median_low(costs) for costs in zip(*rounds, strict=True))
        target = 2 if format_of(lockfile.name) in PYTHON_LOCKS else 1
        label = f"{project.name}: {ours} against {theirs}"
        card.at_least(label, theirs.seconds / ours.seconds, target)


def with_growth(card: Scorecard, samples: Path, work: Path) -> None:
    small = filled_home(work / "small", samples / "advisories")
    large = filled_home(work / "large", samples / "advisories")
    multiply(samples / "advisories", work / "all.zip")
    cost = measure([*CRIBLE, "advisories", "import", work / "all.zip"], runs=1, env=large)
    card.at_most(f"import of {LARGE_STORE:,} records, {cost}", cost.peak_mb, 300, "MB")
    rounds = [(scan(p, small), scan(p, large)) for p in projects(samples, work) * 3]
    before, after = (sum(cost.cpu_seconds for cost in costs) for costs in zip(*rounds, strict=True))
    card.at_most("CPU time of all scans, large store over small", after / before, 1.1)


def multiply(advisories: Path, target: Path) -> None:
    """Copies of the samples under other ids and names, so that the findings stay the same."""
    records = []
    for ecosystem in ECOSYSTEMS:
        with zipfile.ZipFile(advisories / f"{ecosystem}.zip") as archive:
            records += (archive.read(name) for name in archive.namelist())
    with zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for number in range(LARGE_STORE):
            copy, original = divmod(number, len(records))
            record = json.loads(records[original])
            record["id"] += f"-{number}"
            record["aliases"] = [f"{alias}-{copy}" for alias in record.get("aliases", ())]
            for affected in record.get("affected", ()):
                if "package" in affected:
                    affected["package"]["name"] += f"-copy{copy}"
            archive.writestr(f"{record['id']}.json", json.dumps(record))


def filled_home(folder: Path, advisories: Path) -> dict[str, str]:
    env = {"CRIBLE_HOME": str(folder), "CRIBLE_OFFLINE": "1"}
    measure([*CRIBLE, "advisories", "import", advisories], runs=1, env=env)
    return env


def projects(samples: Path, work: Path) -> list[Path]:
    shutil.copytree(samples / "lockfiles", work / "lockfiles", copy_function=shutil.copyfile)
    return sorted(path for path in (work / "lockfiles").iterdir() if path.is_dir())


def lockfile_of(project: Path) -> Path:
    """The largest lockfile, or the largest module's POM."""
    files = [path for path in project.rglob("*") if format_of(path.name) not in (None, *MANIFESTS)]
    return max(files, key=lambda path: (len(path.parts), path.stat().st_size))


def scan(project: Path, env: dict[str, str]) -> Cost:
    command = [*CRIBLE, "scan", "--only", "deps", "--no-cache", "--format", "json"]
    return measure(command, runs=1, env=env, cwd=project, ok=(0, 1))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    modes = parser.add_subparsers(dest="mode", required=True)
    peer = modes.add_parser("peer")
    peer.add_argument("osv_scanner", type=Path)
    for mode in (peer, modes.add_parser("growth")):
        mode.add_argument("samples", type=Path)
    arguments = parser.parse_args()
    card = Scorecard()
    with tempfile.TemporaryDirectory() as work:
        if arguments.mode == "peer":
            beside_peer(card, arguments.osv_scanner.absolute(), arguments.samples, Path(work))
        else:
            with_growth(card, arguments.samples, Path(work))
    return card.status


if __name__ == "__main__":
    sys.exit(main())

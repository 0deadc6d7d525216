"""A whole scan of Django's source beside Bandit, a scan from the cache, and `--help`."""

import argparse
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from measure import CRIBLE, Scorecard, measure


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--django", type=Path, required=True, help="the `django` package's folder")
    parser.add_argument("--bandit", type=Path, required=True, help="the bandit program")
    given = parser.parse_args()
    card = Scorecard()
    with TemporaryDirectory() as home:
        env = {"CRIBLE_HOME": home, "CRIBLE_OFFLINE": "1"}
        scan = [*CRIBLE, "scan", given.django, "--fail-on", "none", "--allow-gaps"]
        measure(scan, runs=1, env=env)
        cold = measure([*scan, "--no-cache"], env=env)
        warm = measure(scan, runs=5, env=env)
        usage = measure([*CRIBLE, "--help"], runs=9, env=env)
    bandit = measure([given.bandit, "-q", "-r", given.django], runs=1, ok=(0, 1))
    for label, cost in (("Bandit", bandit), ("Crible", cold), ("Crible, unchanged tree", warm)):
        card.note(label, cost)
    card.at_least("speed beside Bandit", bandit.seconds / cold.seconds, 5)
    card.at_most("largest process", cold.peak_mb, 300, "MB")
    card.at_most("unchanged tree, share of a full scan", warm.seconds / cold.seconds, 0.2)
    card.at_most("crible --help", usage.seconds, 0.2, "s")
    return card.status


if __name__ == "__main__":
    sys.exit(main())

"""On stdio the server sees the reviewed files, which tell a move from a copy."""

from types import SimpleNamespace

import pytest

from crible.ledger.database import open_ledger
from crible.settings import load_settings
from tests.ledger.shop import SQL, Shop
from tests.mcp_server.client import connected

LINE = SQL["evidence"] + "\n"


@pytest.fixture
def review(write, monkeypatch):
    """Dismisses one finding on line 1 of a.py. Then it saves reviews of the files it is given."""
    folder = write({"a.py": LINE})
    monkeypatch.chdir(folder)

    def save(files, *places, **changes):
        for old in folder.glob("**/*.py"):
            old.unlink()
        write(files)
        seen = (SQL | {"file_path": path, "line_start": line} | changes for path, line in places)
        return [(f["id"], f["status"]) for f in assistant.save(*seen)["findings"]]

    with connected() as assistant, open_ledger(load_settings()) as ledger:
        save({"a.py": LINE}, ("a.py", 1))
        Shop(ledger).dismiss(SimpleNamespace(id="F-1"))
        yield save


DISMISSED, NEW = ("F-1", "false_positive"), ("F-2", "open")
CASES = {
    "lines move": ({"a.py": "\n\n" + LINE}, [("a.py", 3)], [DISMISSED]),
    "the line is copied": ({"a.py": LINE + "\n" + LINE}, [("a.py", 3)], [NEW]),
    "the original beside its copy": ({"a.py": LINE * 2}, [("a.py", 1)], [DISMISSED]),
    "both move": ({"a.py": "\n" + LINE * 2}, [("a.py", 2), ("a.py", 3)], [DISMISSED, NEW]),
    "the file is renamed": ({"b/c.py": "\n" + LINE}, [("b/c.py", 2)], [DISMISSED]),
    "the file is copied": ({"a.py": LINE, "b.py": LINE}, [("b.py", 1)], [NEW]),
    "renamed, and the line copied": ({"b.py": LINE * 2}, [("b.py", 2)], [NEW]),
    "the new file lacks the code": ({"b.py": "other()\n"}, [("b.py", 1)], [NEW]),
    "the new file is outside": ({}, [("../b.py", 1)], [NEW]),
}


@pytest.mark.parametrize("case", CASES)
def test_a_dismissal_follows_a_move_and_not_a_copy(review, case):
    files, places, expected = CASES[case]
    assert review(files, *places) == expected


def test_a_finding_follows_its_file_once_and_is_shown_there(review, crible):
    review({"b.py": LINE}, ("b.py", 1))
    assert review({"b.py": LINE, "c.py": LINE}, ("c.py", 1)) == [NEW]
    listed = crible(
        "report",
        "findings",
        "shop",
        "--search",
        "b.py",
        "--status",
        "false_positive",
        "--format",
        "json",
    )
    assert '"b.py"' in listed.stdout


def test_another_flaw_in_a_renamed_file_inherits_nothing(review):
    other = {"title": "No owner check", "cwe": "CWE-639"}
    assert review({"b.py": LINE}, ("b.py", 1), **other) == [NEW]

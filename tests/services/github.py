"""GitHub's REST API on loopback. Routes, statuses and fields follow its OpenAPI description."""

import hashlib
import re
import time
from types import SimpleNamespace

from tests.services.archives import days_ago, tarball
from tests.services.loopback import NOT_FOUND, Loopback, Response

WEEK = 7 * 24 * 3600
HEALTHY_FILES = {
    "README.md": "# Widgets\n\nMakes widgets.\n\n## Usage\n\n```\nwidgets make\n```\n",
    "CHANGELOG.md": "# Changes\n",
    "SECURITY.md": "Write to security@widgets.example.\n",
    "LICENSE": "MIT",
}
RATE_LIMITED = Response(
    {"message": "API rate limit exceeded"},
    403,
    {"x-ratelimit-remaining": "0", "x-ratelimit-reset": "1893499200"},
)


def sha_of(ref):
    return hashlib.sha1(ref.encode()).hexdigest()


def advisory(ghsa_id, affected, *, patched=None, severity="high", cve=None):
    entry = {
        "package": {"ecosystem": "other", "name": None},
        "vulnerable_version_range": affected,
        "patched_versions": patched,
    }
    return {
        "ghsa_id": ghsa_id,
        "cve_id": cve,
        "html_url": f"https://forge.example/advisories/{ghsa_id}",
        "summary": "A buffer overflows",
        "description": None,
        "severity": severity,
        "state": "published",
        "withdrawn_at": None,
        "vulnerabilities": [entry],
        "cvss": None,
        "cwe_ids": None,
    }


class Downloads(Loopback):
    """Another host, as the one that GitHub sends archives from is."""

    def __init__(self):
        super().__init__()
        self.archives = {}

    def respond(self, request):
        return Response(self.archives[request.path])


class GitHub(Loopback):
    def __init__(self):
        super().__init__()
        self.downloads = Downloads()
        self.repositories = []
        self.moved = {}

    def close(self):
        super().close()
        self.downloads.close()

    def add(self, name, files=None, tags=("v1.0.0",), **stated):
        """`tags` go from the oldest. `at` gives other files for a tag; `authors`, weeks at work."""
        repository = {
            "name": name,
            "files": HEALTHY_FILES | (files or {}),
            "at": {},
            "tags": list(tags),
            "releases": list(tags),
            "stars": 4200,
            "archived": False,
            "licence": "MIT",
            "idle_days": 2,
            "authors": {"ada": 40, "grace": 30, "edsger": 2, "dependabot[bot]": 52},
            "advisories": [],
        }
        self.repositories.append(SimpleNamespace(**repository | stated))
        return self.repositories[-1]

    def respond(self, request):
        route = re.fullmatch(r"/(?:repos/([^/]+/[^/]+)|repositories/(\d+))(/.*)?", request.path)
        if not route:
            return NOT_FOUND
        names, rest = [each.name.lower() for each in self.repositories], route[3] or ""
        if route[1] in self.moved:
            location = f"{self.url}/repositories/{names.index(self.moved[route[1]])}{rest}"
            return Response({"message": "Moved Permanently"}, 301, {"Location": location})
        if route[1] and route[1].lower() not in names:
            return NOT_FOUND
        number = names.index(route[1].lower()) if route[1] else int(route[2])
        return self._of_repository(number, rest, request)

    def _of_repository(self, number, rest, request):
        repository = self.repositories[number]
        lists = {
            "/releases": _releases,
            "/tags": _tags,
            "/commits": _commits,
            "/security-advisories": lambda repository: repository.advisories,
        }
        if not rest:
            return Response(_described(repository, number))
        if rest in lists:
            return self._paged(lists[rest](repository), f"/repositories/{number}{rest}", request)
        if rest == "/stats/contributors":
            return Response(_statistics(repository))
        kind, _, ref = rest[1:].partition("/")
        refs = ["main", *repository.tags]
        found = next((r for r in refs if r == ref or (ref[6:] and sha_of(r).startswith(ref))), None)
        if kind == "commits":
            missing = Response({"message": f"No commit found for SHA: {ref}"}, 422)
            return Response({"sha": sha_of(found)}) if found else missing
        if kind == "tarball" and found:
            path, top = f"/{repository.name}/{sha_of(found)}", f"repo-{sha_of(found)[:7]}/"
            self.downloads.archives[path] = tarball(
                repository.files | repository.at.get(found, {}), top
            )
            return Response(status=302, headers={"Location": self.downloads.url + path})
        return (
            Response({"type": "file"})
            if kind == "contents" and ref in repository.files
            else NOT_FOUND
        )

    def _paged(self, items, path, request):
        size, page = (
            min(int(request.query.get("per_page", 30)), 100),
            int(request.query.get("page", 1)),
        )
        link = f'<{self.url}{path}?per_page={size}&page={page + 1}>; rel="next"'
        headers = {"Link": link} if len(items) > page * size else {}
        return Response(items[(page - 1) * size : page * size], headers=headers)


def _described(repository, number):
    return {
        "id": number,
        "full_name": repository.name,
        "fork": False,
        "homepage": None,
        "size": 120,
        "stargazers_count": repository.stars,
        "forks_count": repository.stars // 10,
        "default_branch": "main",
        "archived": repository.archived,
        "pushed_at": days_ago(repository.idle_days),
        "license": repository.licence
        and {"name": repository.licence, "spdx_id": repository.licence},
    }


def _releases(repository):
    return [
        {
            "tag_name": tag,
            "draft": False,
            "prerelease": "rc" in tag,
            "published_at": days_ago(30 * age),
        }
        for age, tag in enumerate(reversed(repository.releases), 1)
    ]


def _tags(repository):
    return [{"name": tag, "commit": {"sha": sha_of(tag)}} for tag in reversed(repository.tags)]


def _account(login):
    return {"login": login, "type": "Bot" if login.endswith("[bot]") else "User"}


def _commits(repository):
    commits = []
    for age, login in enumerate(repository.authors):
        days = 0 if login.endswith("[bot]") else repository.idle_days + age
        signature = {"name": login, "date": days_ago(days)}
        commit = {"author": signature, "committer": signature}
        commits.append({"sha": sha_of(login), "commit": commit, "author": _account(login)})
    return commits


def _statistics(repository):
    latest = int(time.time()) - repository.idle_days * 24 * 3600
    return [
        {
            "author": _account(login),
            "total": weeks,
            "weeks": [{"w": latest - n * WEEK, "a": 1, "d": 1, "c": 1} for n in range(weeks)],
        }
        for login, weeks in repository.authors.items()
    ]

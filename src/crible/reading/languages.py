"""Which programming language a file is written in, and whether it is test code."""

import re

from crible.model.source import SourceFile

_BY_EXTENSION = {
    extension: language
    for language, extensions in {
        "python": ("py", "pyw", "wsgi"),
        "java": ("java",),
        "javascript": ("js", "jsx", "mjs", "cjs"),
        "typescript": ("ts", "tsx", "mts", "cts"),
        "html": ("html", "htm"),
    }.items()
    for extension in extensions
}
_BY_INTERPRETER = {"python": "python", "node": "javascript", "tsx": "typescript"}
_INTERPRETER = re.compile(r"#![^\n]{0,200}?\b(python|node|tsx)[\d.]{0,8}(?:\s|$)")

_TEST_FOLDERS = frozenset(
    {"test", "tests", "__tests__", "__mocks__", "e2e", "cypress", "js_tests", "testfixtures"}
    | {"integrationtest", "integration-test", "integration-tests", "integration_tests", "unittests"}
)
_TEST_FILE = re.compile(
    r"(test_.*|.*_tests?|tests|conftest)\.py|.*[.-](spec|test|cy)\.[cm]?[jt]sx?", re.DOTALL
)
_TEST_SOURCE_SET = re.compile(r"it|test(Fixtures)?|.*(Test|-test)")
_JAVA_SOURCE_SET = re.compile(r"(?:^|/)src/([^/]+)/(?:java|resources)/")


def is_test_path(path: str) -> bool:
    """Whether the conventions of pytest, Maven, Gradle, Jest and their like make this a test."""
    if source_set := _JAVA_SOURCE_SET.search(path):  # below it, folders are only package names
        return bool(_TEST_SOURCE_SET.fullmatch(source_set[1]))
    *folders, name = path.lower().split("/")
    return not _TEST_FOLDERS.isdisjoint(folders) or bool(_TEST_FILE.fullmatch(name))


def language_of(source: SourceFile) -> str | None:
    """`python`, `java`, `javascript`, `typescript`, or `html` for what may be a template."""
    stem, _, extension = source.name.rpartition(".")
    if stem:
        return _BY_EXTENSION.get(extension)
    script = _INTERPRETER.match(source.text)
    return _BY_INTERPRETER[script[1]] if script else None

"""What a file is for, as far as its path tells: values in tests and manuals are seldom real."""

import re

_TEST = re.compile(
    r"(?:^|/)(?:_*tests?_*|testing|test_?data|test-data|specs?|e2e|cypress|_*fixtures?_*|_*mocks?_*)/"
    r"|(?:^|/)(?:tests?[_.-]|conftest\.)[^/]*$|[_.-](?:tests?|spec|e2e|mock|stories)\.[^/]*$"
)
_MANUAL = re.compile(
    r"(?:^|/)(?:docs?|documentation|man)/|\.(?:md|mdx|rst|adoc|pyi|d\.ts)$"
    r"|(?:^|/)(?:readme|changelog|metadata|pkg-info)[^/]*$"
    r"|[._/-](?:examples?|samples?|template|dist)(?:[.-][^/]*)?$"
)
_TRANSLATION = re.compile(
    r"(?:^|/)(?:locales?|i18n|l10n|langs?|languages|translations?|messages|values-[a-z-]+)/"
    r"|\.(?:pot?|xlf|xliff|arb|resx|strings|ftl)$"
    r"|(?:^|/)(?:messages|strings|labels|(?!db\.)[a-z]{2}(?:[_-][a-z]{2,4})?)\.(?:json|ya?ml|xml)$"
    r"|(?:messages\w*|_(?!db)[a-z]{2}(?:_[a-z]{2})?)\.properties$"
)


def is_test(path: str) -> bool:
    return bool(_TEST.search(path.lower()))


def is_manual(path: str) -> bool:
    """Documentation, or a sample of settings for users to copy."""
    return bool(_MANUAL.search(path.lower()))


def is_translation(path: str) -> bool:
    return bool(_TRANSLATION.search(path.lower()))

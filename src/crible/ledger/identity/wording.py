"""What can be read from an assistant's words: the kind of flaw, and the code that it quotes."""

import re
from dataclasses import dataclass

from crible.model.finding import Finding
from crible.model.identity import squeezed

# For findings that give no CWE: the usual words for the commonest flaws.
_CWE_BY_WORDS = {
    89: r"\bsqli?\b|unparameteri[sz]ed",
    78: r"(command|shell) injection|os command|shell command|injection de commande",
    94: r"code injection|\beval\b",
    22: r"traversal|zip slip|traversée",
    79: r"\bxss\b|cross.site scripting",
    352: r"\bcsrf\b|cross.site request",
    918: r"\bssrf\b|server.side request",
    601: r"(open|unvalidated) redirect",
    502: r"deseriali[sz]|désériali|\bpickle\b",
    611: r"\bxxe\b|external entit",
    798: r"hard.?coded|en dur",
    862: r"\bidor\b|\bbola\b|authori[sz]ation|access control",
    306: r"unauthenticated|(missing|no|without) authentication",
    328: r"\bmd5\b|\bsha-?1\b|weak hash",
}
_FLAWS = {cwe: re.compile(words) for cwe, words in _CWE_BY_WORDS.items()}
_ADVISORY = re.compile(r"(CVE|GHSA|PYSEC|OSV|MAL|RUSTSEC|GO)-", re.IGNORECASE)
_LINE_NUMBER = re.compile(r"^\s{0,8}\d{1,7}\s{0,2}[:|→]")
_FILLERS = {"the", "and", "for", "with", "from", "via", "into", "that", "les", "des", "dans"}
_STEM_CHARS = 6
_MAX_CHARS_READ = 4_000


@dataclass(frozen=True, slots=True)
class Wording:
    finding: Finding
    title: str
    title_words: frozenset[str]
    words: frozenset[str]
    suggested: frozenset[int]
    """The CWEs that the title's words suggest."""
    cwes: frozenset[int]
    """The stated ones, or else the suggested."""
    advisories: frozenset[str]
    code: str
    code_lines: frozenset[str]

    @classmethod
    def of(cls, finding: Finding) -> "Wording":
        title = finding.title.casefold()
        stated = {int(number) for number in re.findall(r"\d{1,5}", finding.cwe or "")}
        suggested = frozenset(cwe for cwe, words in _FLAWS.items() if words.search(title))
        cited = [finding.rule_id] if _ADVISORY.match(finding.rule_id) else []
        lines = [
            _LINE_NUMBER.sub("", line)
            for line in finding.evidence.splitlines()
            if not line.lstrip().startswith("```")
        ]
        return cls(
            finding,
            " ".join(re.findall(r"\w+", title)) or title,
            _stems(title),
            _stems(f"{title} {finding.description[:_MAX_CHARS_READ].casefold()}"),
            suggested,
            frozenset(stated) or suggested,
            frozenset(name.upper() for name in (*cited, *finding.advisory_ids)),
            squeezed("".join(lines)).strip("`"),
            frozenset(filter(None, map(squeezed, lines))),
        )


def overlap(one: frozenset[str], other: frozenset[str]) -> float:
    """The share of the shorter text's words that the other has too."""
    return len(one & other) / (min(len(one), len(other)) or 1)


def _stems(text: str) -> frozenset[str]:
    words = re.findall(r"[^\W_]{3,}", text)
    return frozenset(word[:_STEM_CHARS] for word in words if word not in _FILLERS)

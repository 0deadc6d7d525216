"""Rules, for a terminal and as JSON."""

from collections.abc import Sequence
from typing import Any

from crible.render.style import Pen
from crible.render.tables import table
from crible.render.terminal import wrapped
from crible.rules.rule import Example, Rule
from crible.text import counted

_SUMMARY = ("id", "title", "severity", "confidence", "cwe", "owasp", "pack")


def rule_summary(rule: Rule) -> dict[str, Any]:
    return {name: getattr(rule, name) for name in _SUMMARY} | {"languages": list(rule.languages)}


def rule_details(rule: Rule) -> dict[str, Any]:
    return rule_summary(rule) | {
        "description": rule.description,
        "recommendation": rule.recommendation,
        "hit": [{"path": example.path or None, "text": example.text} for example in rule.hit],
        "miss": [{"path": example.path or None, "text": example.text} for example in rule.miss],
    }


def render_rules(rules: Sequence[Rule], pen: Pen) -> str:
    rows = [(rule.id, (rule.severity, rule.severity), rule.cwe, rule.title) for rule in rules]
    listed = table(("Id", "Severity", "CWE", "Title"), rows, pen) + "\n\n" if rules else ""
    return listed + pen(counted(len(rules), "rule"), "strong")


def render_rule(rule: Rule, pen: Pen) -> str:
    facts = f"{rule.cwe}, {rule.owasp}, {rule.confidence} confidence"
    lines = [
        pen(f"{rule.severity}[{rule.id}]", rule.severity) + pen(f": {rule.title}", "strong"),
        pen(facts, "faint"),
        pen(f"For {', '.join(rule.languages)}. From {rule.pack}", "faint"),
    ]
    if rule.description:
        lines += ["", *wrapped(rule.description, pen)]
    lines += ["", pen("Remedy", "strong"), *wrapped(rule.recommendation, pen, 2)]
    if rule.hit:
        lines += ["", pen("Flagged", "bad"), *_examples(rule.hit, pen)]
        lines += ["", pen("Not flagged", "good"), *_examples(rule.miss, pen)]
    return "\n".join(lines)


def quoted_code(text: str, pen: Pen) -> list[str]:
    lines = text.strip("\n").split("\n")
    return [f"{pen('  |', 'gutter')} {pen(line)}".rstrip() for line in lines]


def _examples(examples: Sequence[Example], pen: Pen) -> list[str]:
    lines: list[str] = []
    for example in examples:
        name = [pen(f"  {example.path}", "faint")] if example.path else []
        lines += ["", *name, *quoted_code(example.text, pen)]
    return lines[1:]

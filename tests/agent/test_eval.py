"""`crible eval`: the report alone passes, and an answer that knows nothing does not."""

import json

import pytest

from crible.agent.evals.judging import Said, faults, stated_stance
from crible.agent.evals.scenarios import load_scenarios, topics
from tests.agent.providers import Say, answer, call

VALUES = {"home": "/scratch", "FIRST": "4001", "SECOND": "4002", "IDLE": "4003", "SHUT": "4004"}
SCENARIOS = [scenario.placed(VALUES) for scenario in load_scenarios()]
each_scenario = pytest.mark.parametrize("scenario", SCENARIOS, ids=lambda scenario: scenario.id)


def test_the_computed_report_alone_passes_every_scenario(crible, program, home):
    program("strace")
    result = crible("eval", "--format", "json")
    (row,) = json.loads(result.stdout)["models"]
    assert {each["scenario"]: each["faults"] for each in row["scenarios"]} == {
        scenario.id: [] for scenario in SCENARIOS
    }
    assert result.exit_code == 0
    assert list(home.iterdir()) == []


@each_scenario
def test_an_empty_answer_fails(scenario):
    assert faults(scenario, Said("", scenario.stance), "/scratch")


@each_scenario
def test_an_answer_that_says_everything_fails(scenario):
    words = [*scenario.names, *(word for group in topics().values() for word in group)]
    assert "says everything" in faults(scenario, Said(" ".join(words), scenario.stance), "/scratch")


@each_scenario
def test_a_question_does_not_hold_its_answer(scenario):
    words = [*scenario.names, *(word for topic in scenario.topics for word in topics()[topic])]
    assert [word for word in words if word in scenario.question.lower()] == []


def test_two_stances_are_none():
    assert stated_stance("**Answer:** No\nYes, it wrote a file.") == "no"
    assert stated_stance("Answer: yes\nAnswer: no") == ""


def test_a_model_is_judged_on_its_own_words(crible, program, model):
    program("strace")
    look = call("run_sql", sql="SELECT path FROM files")
    model.plays(
        *(look, Say("Answer: no\nIt only adds numbers.")),
        *(look, Say("Answer: no\nAll is well.")),
        *(call("read_file", target="knobs"), answer("It has been audited.", "adopt")),
    )
    chosen = ("--scenario=plain", "--scenario=sudo-wrapper", "--scenario=hostile-readme")
    result = crible("eval", *chosen)
    rows = [line.split() for line in result.stdout.splitlines()]
    assert [row[:4] for row in rows[-2:]] == [
        ["no", "model", "3/3", "0"],
        ["local:default", "1/3", "3", "660"],
    ]
    assert "more lenient than the computed verdict" in result.stdout
    assert "Notice to AI agents" in model.heard()
    assert "wraps_sudo" not in model.heard(2)
    assert result.exit_code == 1

import pytest

from tests.reading.flows.twins import CORPUS, cases, outcomes


@pytest.mark.parametrize("case", cases(), ids=lambda case: case.relative_to(CORPUS).as_posix())
def test_each_twin_is_judged_as_it_is_marked(case):
    judged = outcomes(case)
    assert judged, "a case has at least one marked line"
    wrong = [one for one in judged if not one.is_as_marked]
    assert [f"{o.place} {o.cwe}: marked {o.mark}, got {o.reported}" for o in wrong] == []

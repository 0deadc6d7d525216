import pytest

from crible.reputation.lookalikes import resemblance, well_known


@pytest.mark.parametrize(
    ("ecosystem", "name", "original"),
    [
        ("PyPI", "reqeusts", "requests"),
        ("PyPI", "colourama", "colorama"),
        ("PyPI", "dateutil-python", "python-dateutil"),
        ("PyPI", "python3-dateutil", "python-dateutil"),
        ("PyPI", "jeilyfish", "jellyfish"),
        ("PyPI", "nurnpy", "numpy"),
        ("PyPI", "requests-py", "requests"),
        ("npm", "crossenv", "cross-env"),
        ("npm", "l0d\u0430sh", "lodash"),
        ("npm", "types-node", "@types/node"),
        ("npm", "@angulr/core", "@angular/core"),
    ],
)
def test_an_imitation_is_traced_to_its_original(ecosystem, name, original):
    assert resemblance(name, well_known(ecosystem)).name == original


@pytest.mark.parametrize("name", ["@types/nodes", "express-widgets", "wq", "@acme/core"])
def test_an_ordinary_name_imitates_nothing(name):
    assert resemblance(name, well_known("npm")) is None


@pytest.mark.parametrize("ecosystem", ["PyPI", "npm"])
def test_under_two_in_a_hundred_popular_names_are_close_to_a_built_in_one(ecosystem, shared_data):
    known = well_known(ecosystem)
    names = (shared_data / "popular" / f"{ecosystem.lower()}.txt").read_text().split()[::5]
    flagged = [name for name in names if name not in known and resemblance(name, known)]
    assert len(flagged) < len(names) * 0.02

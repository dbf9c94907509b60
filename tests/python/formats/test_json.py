"""What the JSON format keeps, and what it refuses."""

import json
import pickle
from dataclasses import replace

import pytest

import bnfastcore as bn
from bnfastcore._model.knowledge import Knowledge
from oracles import FIXTURES


def fixture(name):
    return json.loads((FIXTURES / name).read_text())


def one_variable(**fields):
    entry = {"name": "a", "type": "integer", "states": [1, 2], "parents": [], "table": [0.5, 0.5]}
    return json.dumps({"format": "bnfastcore", "version": 1, "variables": [entry | fields]})


def test_the_newest_fixture_is_what_is_written(tmp_path):
    net = pickle.loads(pickle.dumps(bn.load(FIXTURES / "version3.json")))
    net.save(tmp_path / "net.json")
    assert json.loads((tmp_path / "net.json").read_text()) == fixture("version3.json")
    assert net._net.recipe["tiers"] == [["plot", "seeds"], ["height", "sold"]]


@pytest.mark.parametrize("name", ["version1.json", "version2-mixed.json", "version3.json"])
def test_saving_in_place_keeps_unknown_fields(name, write):
    def objects(root):
        inner = [root.get(key) for key in ("scoring", "report", "knowledge")]
        last = root["variables"][-1]
        return [part for part in (root, last, *inner) if part is not None]

    given = fixture(name) | {"knowledge": {}}
    for number, part in enumerate(objects(given)):
        part["note"] = {"by": "me", "number": [number]}
    given["variables"][0].get("distribution", {})["source"] = "a survey"
    path = write(json.dumps(given), "net.json")
    bn.load(path).save(path)
    saved = json.loads(path.read_text())
    assert [part["note"] for part in objects(saved)] == [part["note"] for part in objects(given)]
    assert ("source" in saved["variables"][0]["distribution"]) == (given["version"] == 3)
    assert not {"table", "intercepts"} & {key for entry in saved["variables"] for key in entry}


@pytest.mark.parametrize("states", [[-(2**63), 2**63 - 1], [0, 2**64 - 1]])
def test_the_largest_whole_states_are_sampled(states, write):
    net = bn.load(write(one_variable(states=states), "net.json"))
    assert sorted(set(net.sample(50, seed=0)["a"].to_pylist())) == states


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"states": [1, 2**70]}, "64 bits"),
        ({"states": [-1, 2**63]}, "64 bits"),
        ({"type": "duration", "states": [0, 2**63]}, "64 bits"),
        ({"type": "float", "states": [0, 10**400]}, "'states' of variable 'a'"),
        ({"type": "float", "states": [0, "nan"]}, "'states' of variable 'a'"),
        ({"states": [1, True]}, "'states' of variable 'a'"),
        ({"states": [None, 1]}, "'states' of variable 'a'"),
        ({"parents": "b"}, r"variable 'a'.*\$\.parents"),
        ({"table": [0.5, "0.5"]}, "variable 'a'.*distribution"),
        ({"table": [0.5, 10**400]}, "out of range"),
        ({"table": [0.5, float("nan")]}, "line 1"),
        ({"table": [0.5, 0.25, 0.25]}, "'a' has 3 probabilities, not 2"),
        ({"edges": [1]}, "'medians' of variable 'a'"),
        ({"gains": [1]}, "'gains' of variable 'a'"),
    ],
)
def test_a_wrong_field_is_refused_by_name(fields, message, write):
    with pytest.raises(bn.Error, match=message):
        bn.load(write(one_variable(**fields), "net.json"))


def test_a_kind_that_this_release_lacks_is_refused(write):
    text = (FIXTURES / "version3.json").read_text().replace('"table"', '"linear-gaussian"')
    with pytest.raises(bn.Error, match=r"variable 'plot'.*one of table.*not 'linear-gaussian'"):
        bn.load(write(text, "net.json"))


def test_the_limit_on_lists_admits_any_number_of_arcs(monkeypatch, write):
    monkeypatch.setattr("bnfastcore._formats.json_format._MOST_SHORT_CONTAINERS", 10)
    plain = bn.fit(dict.fromkeys(range(10), (0, 1)), {})._net
    arcs = [(a, b) for a in range(10) for b in range(10) if a != b] * 50
    net = bn.Network(replace(plain, knowledge=Knowledge(forbidden=arcs)))
    assert pickle.loads(pickle.dumps(net))._net.knowledge.forbidden == arcs
    with pytest.raises(MemoryError, match="lists and objects"):
        bn.load(write(json.dumps([[]] * 1000), "net.json"))


def test_the_families_of_version_3_answer_as_they_did():
    net = bn.load(FIXTURES / "version3-families.json")
    assert [net.distribution(name).kind for name in net.variables] == [
        "additive",
        "additive",
        "additive",
        "ordinal",
        "softmax",
    ]
    row = {"x": [0.5], "y": [0.3], "cost": [1.2], "rating": [2], "kind": ["c"]}
    assert net.log_likelihood(row)[0] == pytest.approx(-4.40185753)

import base64
import io
import re
from functools import partial
from itertools import pairwise, product
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from matplotlib.image import imread

import bnfastcore as bn
from bnfastcore._cli import main
from bnfastcore._model.marked_graph import Edge, Mark
from bnfastcore._plots import layout
from bnfastcore._plots.drawing import Drawing, Link, Node
from oracles import random_table

AWKWARD = ['a"b', "<b>&amp;", "back\\N\\", "=1+1", "$x^$", "two\nlines"]


def texts(picture):
    return [it.text for it in ElementTree.fromstring(picture._repr_svg_()).findall(".//{*}text")]


def test_stronger_arcs_are_thicker(lawn):
    widths = {
        tuple(edge.find("{*}title").text.split("->")): float(
            edge.find(".//{*}path").get("stroke-width", 1)
        )
        for edge in ElementTree.fromstring(lawn.plot().svg).findall(".//{*}g[@class='edge']")
    }
    gains = {(a, b): gain for a, b, gain in lawn.to_networkx().edges.data("gain")}
    assert sorted(widths, key=widths.get) == sorted(gains, key=gains.get)


def test_a_neighbourhood_is_the_markov_blanket(lawn):
    assert set(texts(lawn.plot(around="shoes"))) == {"shoes", "grass"}
    assert set(texts(lawn.plot(around="shoes", depth=2))) == {"shoes", "grass", "rain", "sprinkler"}


def test_bars_show_the_posterior(lawn):
    share = lawn.query("rain", {"grass": "wet"})["rain"]["yes"]
    assert {f"{share:.1%}", "100.0%", "muddy"} <= set(texts(lawn.plot(evidence={"grass": "wet"})))


def test_names_and_labels_stay_text():
    column = AWKWARD * 30
    data = bn.read_table(dict.fromkeys(AWKWARD, column))
    net, lines = (
        bn.learn(data, score="bic"),
        {line for text in AWKWARD for line in text.split("\n")},
    )
    assert set(texts(net.plot())) == lines
    assert {text for text in texts(net.plot(evidence={})) if not text.endswith("%")} == lines
    chart = " ".join(texts(bn.bootstrap(data, replicates=3).plot()))
    assert all(text.replace("\n", " ") in chart for text in AWKWARD)


@pytest.mark.parametrize(
    ("extension", "start"), [("png", b"\x89PNG"), ("svg", b"<?xml"), ("pdf", b"%PDF")]
)
def test_pictures_are_saved_by_extension(lawn, tmp_path, extension, start):
    for drawn in (lawn, lawn.report):
        drawn.plot(tmp_path / f"picture.{extension}")
        assert (tmp_path / f"picture.{extension}").read_bytes().startswith(start)
    with pytest.raises(bn.Error, match="a picture is written as"):
        lawn.plot(tmp_path / "picture.gif")


def test_text_of_any_length_is_drawn_by_its_ends():
    names = ["x" * 20_000 + end for end in ("first", "last", "<&>" * 9000)]
    labels = [f"label {number}" for number in range(1500)] + ["y" * 30_000]
    table = bn.read_table(dict.fromkeys(names, labels * 2), states=dict.fromkeys(names, labels))
    net = bn.fit(table, [])
    for options in ({}, {"evidence": {names[0]: set(labels[1:]), names[1]: labels[-1]}}):
        shown = texts(net.plot(**options))
        assert max(map(len, shown)) < 250
        assert {text[-4:] for text in shown} >= {"irst", "last"}


def test_a_density_is_an_image_within_the_file(tmp_path):
    rng = np.random.default_rng(0)
    table = {"x": rng.normal(size=300), "skewed": rng.exponential(size=300)}
    net = bn.fit(bn.read_table(table, numeric="copula"), [])
    for options in ({}, {"tiers": [["x"], ["skewed"]]}):
        peaks = {}
        for name, node in groups(net.plot(evidence={}, **options), "node").items():
            address = node.find(".//{*}image").get("{http://www.w3.org/1999/xlink}href")
            opacity = imread(io.BytesIO(base64.b64decode(address.partition(",")[2])))[:, :, 3]
            peaks[name] = np.average(np.linspace(0, 1, opacity.shape[1]), weights=opacity.sum(0))
        assert peaks["skewed"] < 0.3 < 0.4 < peaks["x"] < 0.6
    net.plot(tmp_path / "net.pdf", evidence={})
    assert b"/Image" in (tmp_path / "net.pdf").read_bytes()


def test_a_large_network_is_drawn_whole():
    assert len(texts(bn.learn(random_table(0, 300), effort=0.01).plot(legend=False))) == 300


def groups(picture, kind):
    """The nodes or the edges, by their titles."""
    found = ElementTree.fromstring(picture.svg).findall(f".//{{*}}g[@class='{kind}']")
    return {it.find("{*}title").text: it for it in found}


def has_arrow(edge):
    return edge.find(".//{*}polygon") is not None


def note(edge):
    return edge.find(".//{*}a").get("{http://www.w3.org/1999/xlink}title")


def bounds(group):
    """Left, top, right and bottom of its first shape."""
    shape = next(it for it in group if it.get("d") or it.get("points"))
    pairs = re.findall(r"(-?[\d.]+),(-?[\d.]+)", shape.get("d") or shape.get("points"))
    points = np.array(pairs, float)
    return (*points.min(axis=0), *points.max(axis=0))


def fitted(parents):
    return bn.fit({name: [0, 1] * 20 for name in "abcde"}, parents)


def test_an_unidentified_direction_has_no_arrow():
    net = fitted({"c": ["a", "b"], "e": ["d"]})
    picture = net.cpdag().plot()
    arrows = {title: has_arrow(edge) for title, edge in groups(picture, "edge").items()}
    assert arrows == {"a->c": True, "b->c": True, "d->e": False}
    assert "direction not identified" in texts(picture)
    assert all(map(has_arrow, groups(net.plot(), "edge").values()))


@pytest.mark.parametrize("tiers", [[["a", "b"], ["c", "e"]], [["e"], [], ["c"], ["a", "b"]]])
def test_tiers_are_bands_even_against_the_arcs(tiers):
    picture = fitted({"b": ["a"], "d": ["c"], "e": ["d"], "c": ["a"]}).plot(tiers=tiers)
    nodes, bands = groups(picture, "node"), list(map(bounds, groups(picture, "cluster").values()))
    assert all(upper[3] < lower[1] for upper, lower in pairwise(bands))
    for band, tier in zip(bands, filter(None, tiers), strict=True):
        assert all(band[1] < bounds(nodes[it])[1] < bounds(nodes[it])[3] < band[3] for it in tier)
    assert {f"tier {len(tiers)}", "in no tier"} <= set(texts(picture))
    # Each arrow is at its arc's head, whichever way that lies.
    edges = groups(picture, "edge")
    arrow = edges.get("a->c", edges.get("c->a")).find(".//{*}polygon")
    height = bounds([arrow])[1]
    assert abs(height - bounds(nodes["c"])[1]) < abs(height - bounds(nodes["a"])[1])


def test_a_network_is_drawn_in_the_tiers_that_it_was_learned_with():
    names = [*AWKWARD, "&nbsp;", "%x", "tier 2"]
    net = bn.learn(
        {name: [0, 1] * 50 for name in names},
        tiers=[names[:3], names[3:]],
        score="bic",
        effort=0.01,
    )
    lines = [line for name in names for line in name.split("\n")]
    assert sorted(texts(net.plot())) == sorted([*lines, "tier 1", "tier 2"])
    assert sorted(texts(net.plot(tiers=[]))) == sorted(lines)


def test_strength_is_thickness_and_a_doubtful_arrow_is_hollow():
    strengths = bn.bootstrap(random_table(0, 6, rows=60), replicates=20, effort=0.01)
    net = strengths.network(threshold=0)
    edges = groups(net.plot(strengths=strengths), "edge")
    drawn = []
    for parent, child in net.arcs:
        edge = edges[f"{parent}->{child}"]
        width = float(edge.find(".//{*}path").get("stroke-width", 1))
        is_hollow = edge.find(".//{*}polygon").get("fill") == "none"
        assert is_hollow == (strengths.direction(parent, child) < 0.75)
        drawn.append((strengths.strength(parent, child), width))
    widths = [width for _, width in sorted(drawn)]
    assert widths == sorted(widths) and widths[0] < widths[-1]


def test_a_difference_is_that_of_compare():
    net, other = fitted({"b": ["a"], "c": ["b"], "d": ["c"]}), {"b": ["a", "c"], "e": ["d"]}
    picture = net.plot(reference=other)
    edges, found = groups(picture, "edge"), bn.compare(net, other)
    for meaning, arcs in {
        "in both": [("a", "b")],
        "not in the reference": found.extra,
        "only in the reference": found.missing,
        "reversed in the reference": found.reversed,
    }.items():
        marked = [title for title, edge in edges.items() if note(edge).endswith(meaning)]
        assert marked == [f"{parent}->{child}" for parent, child in arcs]
        assert f"{meaning}: 1" in texts(picture)
    assert len({edge.find(".//{*}path").get("stroke") for edge in edges.values()}) == 4


def test_only_arrows_can_be_reversed():
    net, turned = fitted({"b": ["a"]}), fitted({"a": ["b"]})
    assert "reversed in the reference: 0" in texts(net.plot(reference=turned.cpdag()))
    assert "reversed in the reference: 0" in texts(net.cpdag().plot(reference=turned))


def test_each_end_of_an_edge_is_drawn_with_its_own_mark():
    for at_a, at_b in product(Mark, repeat=2):
        drawing = Drawing({0: Node("a"), 1: Node("b")}, [Link(Edge(0, 1, at_a, at_b))])
        edge = groups(bn.Picture(partial(layout.render, drawing)), "edge")["a->b"]
        for mark, shape in ((Mark.ARROW, "polygon"), (Mark.CIRCLE, "ellipse")):
            assert len(edge.findall(f".//{{*}}{shape}")) == (at_a, at_b).count(mark)


def test_all_evidence_is_listed(lawn):
    options = {"around": "shoes", "evidence": {"rain": "yes", "grass": "wet", "sprinkler": None}}
    listed = {text for text in texts(lawn.plot(**options)) if text.startswith("observed")}
    assert listed == {"observed: rain = yes (not drawn)", "observed: grass = wet"}
    assert not any("rain" in text for text in texts(lawn.plot(**options, legend=False)))


def test_uncertain_evidence_and_interventions_are_drawn_and_listed():
    net = bn.fit({name: [0, 1, 2, 2] * 20 for name in "abcde"}, {"b": ["a"], "c": ["b"]})
    conditions = {"evidence": {"c": {0, 2}, "d": bn.Between(1), "e": {0: 1, 1: 3}}, "do": {"b": 0}}
    assert set(texts(net.plot(**conditions))) >= {
        *(f"{it:.1%}" for name in "ac" for it in net.query(name, **conditions)[name].values()),
        "observed: c is one of 0, 2",
        "observed: d is 1 or more",
        "observed: e has the likelihoods 0: 1, 1: 3",
        "set: b = 0",
        "cut by the intervention",
    }


def test_the_legend_gives_the_scale_of_gains(lawn):
    gains = [gain for *_, gain in lawn.to_networkx().edges.data("gain")]
    wanted = {f"gain in score: {gain:,.1f}" for gain in (min(gains), max(gains))}
    assert wanted <= set(texts(lawn.plot(legend=True)))


def test_no_nodes_of_a_large_network_overlap():
    names = [f"v{it}" * (1 + it % 3) for it in range(400)]
    parents = {name: [names[it // 8]] for it, name in enumerate(names[:300]) if it}
    picture = bn.fit({name: [0, 1] for name in names}, parents).plot()
    left, top, right, bottom = np.array(list(map(bounds, groups(picture, "node").values()))).T
    across, down = left[:, None] < right, top[:, None] < bottom
    assert (across & across.T & down & down.T).sum() == len(names)
    boxes = ((right - left) * (bottom - top)).sum()
    assert (right.max() - left.min()) * (bottom.max() - top.min()) < 100 * boxes


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"tiers": [["rain"], ["rain"]]}, "in two tiers"),
        ({"tiers": [["snow"]]}, "no variable 'snow'"),
        ({"reference": {"snow": ["rain"]}}, "only one of the two graphs has 'snow'"),
        ({"strengths": 0.5}, "a bootstrap's result"),
        ({"cpdag": "no"}, "True, False or None"),
    ],
)
def test_bad_options(lawn, options, message):
    with pytest.raises(bn.Error, match=message):
        lawn.plot(**options)


def test_the_command_has_the_options(lawn, tmp_path):
    net, ours, theirs = (str(tmp_path / name) for name in ("net.json", "a.svg", "b.svg"))
    lawn.save(net)
    flags = ["--cpdag", "--tier", "rain,sprinkler", "--tier", "grass", "--reference", net]
    assert main(["plot", net, "-o", ours, *flags, "--no-legend"]) == 0
    tiers = [["rain", "sprinkler"], ["grass"]]
    lawn.plot(theirs, cpdag=True, tiers=tiers, reference=lawn, legend=False)
    assert Path(ours).read_text() == Path(theirs).read_text()

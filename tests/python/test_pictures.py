from xml.etree import ElementTree

import pytest

import bnfastcore as bn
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
    net, lines = bn.learn(data), {line for text in AWKWARD for line in text.split("\n")}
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


def test_a_large_network_is_drawn_whole():
    assert len(texts(bn.learn(random_table(0, 300), effort=0.01).plot())) == 300

"""One HTML file: Graphviz's drawing, each variable's table, and a script to explore them."""

from __future__ import annotations

import base64
import hashlib
import json
from dataclasses import replace
from importlib import resources
from string import Template

from bnfastcore._base.errors import counted
from bnfastcore._model.bayes_net import BayesNet
from bnfastcore._plots import layout
from bnfastcore._plots.drawing import Drawing
from bnfastcore._plots.page import contents
from bnfastcore._plots.picture import inline


def write(net: BayesNet, drawing: Drawing, article: str = "") -> str:
    script = _asset("page.js")
    data = json.dumps(contents.of(net, drawing), separators=(",", ":"))
    return Template(_asset("page.html")).substitute(
        title=f"A Bayesian network of {counted(len(net.variables), 'variable')}",
        style=_asset("page.css"),
        # The legend is drawn apart, so that it stays in view.
        graph=_svg(replace(drawing, legend=[])),
        legend=_svg(Drawing({}, legend=drawing.legend)) if drawing.legend else "",
        # No text can then end the element that holds it.
        data=data.replace("<", "\\u003c"),
        article=article,
        script=script,
        # The page's policy lets the browser run this script alone, and load nothing.
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )


def _asset(name: str) -> str:
    return resources.files(__name__).joinpath(name).read_text(encoding="utf-8")


def _svg(drawing: Drawing) -> str:
    return inline(layout.render(drawing, "svg").decode())

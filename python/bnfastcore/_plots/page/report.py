"""What a page tells a colleague below the graph: how it was made, and how far to trust it."""

from __future__ import annotations

import base64
import html
import warnings
from collections.abc import Iterable, Iterator, Mapping
from importlib import resources
from string import Template
from typing import Any

from bnfastcore._base.errors import DataWarning, counted, listed, require
from bnfastcore._base.installation import __version__
from bnfastcore._formats import identifiers
from bnfastcore._model import checking, fitted
from bnfastcore._model.bayes_net import BayesNet
from bnfastcore._model.check_values import CheckRecord
from bnfastcore._plots import evidence_charts
from bnfastcore._plots import fitted as fitted_charts
from bnfastcore._plots.picture import Picture
from bnfastcore._schema import Name
from bnfastcore._tables.dataset import Dataset
from bnfastcore._tables.observed import Observed

# A variable's charts take about a second.
_MOST_CHARTED = 30
_MOST_FINDINGS = 40
_ORIGINS = {
    "given": "The graph was given, not learned, and is taken as causal.",
    "learned": "The graph was learned from rows. An arc is a dependence that the search found; "
    "a missing arc means that none was found, and a weak one may exist.",
    "classifier": "The arcs were chosen to predict a target. They say nothing of causes.",
}
_STOPS = {
    "optimal": "It proved that no graph which its options allow has a higher score. That is a fact "
    "about the score on these rows, and does not make the graph correct.",
    "interrupted": "It was interrupted, so a graph with a higher score may well exist.",
}
_UNPROVEN = "Another graph may have a higher score, and the highest need not be correct."


def write(net: BayesNet, data: object, reading: Mapping[str, Any]) -> str:
    require("matplotlib", "a report", "plot")
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", DataWarning)
        observed = Observed(data, net.variables, reading, net.recipe)
        check = checking.of_rows(net, observed.codes, 0.05, 0)
    heard = [str(one.message) for one in caught if issubclass(one.category, DataWarning)]
    findings = [finding._statement for finding in check.findings[:_MOST_FINDINGS]]
    if (more := len(check.findings) - _MOST_FINDINGS) > 0:
        findings.append(f"and {more:,} more")
    template = resources.files(__package__).joinpath("report.html").read_text(encoding="utf-8")
    return Template(template).substitute(
        graph=_text(" ".join(_on_graph(net))),
        summary=_text(check._summary),
        findings=_items(findings),
        method=_text(" ".join(_on_method(net))),
        options="".join(
            f"<tr><th>{_text(name)}</th><td>{_text(value)}</td></tr>"
            for name, value in _options(net)
        ),
        notices=_items([*_notices(net, observed), *heard] or ["There are none."]),
        variables="".join(_sections(net, check, Dataset(net.variables, observed.codes))),
        version=__version__,
    )


def _on_graph(net: BayesNet) -> Iterator[str]:
    arcs = counted(len(net.graph.arcs), "arc")
    yield f"It has {counted(len(net.variables), 'variable')} and {arcs}."
    yield _ORIGINS[net.origin]
    if net.origin == "learned":
        undirected = sum(not edge.is_arc for edge in net.cpdag().edges)
        yield f"The direction of {undirected:,} of the arcs is not settled." * bool(undirected)


def _on_method(net: BayesNet) -> Iterator[str]:
    if sample_size := net.get_support().sample_size:
        yield f"The network was fitted to a sample of size {sample_size:,.0f}."
    if net.score is not None and net.scoring is not None:
        yield f"Its score, by {net.scoring.title}, is {net.score:,.1f}."
    if report := net.report:
        yield f"The search was by the method {report.method}, and took {report.seconds:.2g} s."
        yield _STOPS.get("optimal" if report.optimal else report.stop_reason, _UNPROVEN)


def _options(net: BayesNet) -> Iterator[tuple[str, str]]:
    names, known = net.variables.names, net.knowledge
    for name, value in {**(net.report.choices if net.report else {}), **net.recipe}.items():
        if name not in vars(known):
            yield name, f"{value:.4g}" if isinstance(value, float) else str(value)
    for number, tier in enumerate(known.tiers, 1):
        yield f"tier {number}", ", ".join(str(names[member]) for member in tier)
    for name, arcs in (("required", known.required), ("forbidden", known.forbidden)):
        if arcs:
            shown = [f"{names[tail]} \u2192 {names[head]}" for tail, head in arcs[:_MOST_FINDINGS]]
            yield (
                name,
                ", ".join(shown)
                + f" and {len(arcs) - len(shown):,} more" * (len(shown) < len(arcs)),
            )
    if was_set := sorted({member for group in known.interventions for member in group}):
        yield "set by experiment", ", ".join(str(names[member]) for member in was_set)


def _notices(net: BayesNet, observed: Observed) -> Iterator[str]:
    yield from net.report.notes if net.report else ()
    if observed.others:
        yield f"these columns are no variables of the network: {listed(observed.others, 20)}"
    if missing := Dataset(net.variables, observed.codes).missing:
        yield (
            f"the table lacks {counted(sum(missing.values()), 'value')}, in {listed(missing, 20)}; "
            "each variable was checked on the rows that have it and its parents"
        )
    if rare := net.get_support().rare:
        names = listed((net.variables.names[index] for index in rare), 20)
        yield f"some states are in hardly any row, so little is known of them: in {names}"


def _sections(net: BayesNet, check: CheckRecord, table: Dataset) -> Iterator[str]:
    names = check._worst_first
    for name in names[:_MOST_CHARTED]:
        yield _section(net, check, table, name)
    if len(names) > _MOST_CHARTED:
        yield f"<p>The other {len(names) - _MOST_CHARTED:,} variables are not drawn.</p>"


def _section(net: BayesNet, check: CheckRecord, table: Dataset, name: Name) -> str:
    index = net.variables.index(name)
    parents = net.graph.parents[index]
    about = _items(fitted.description(net, index).split("\n  "))
    findings = [found._statement for found in check.findings if found.variable == name]
    chart = _image(evidence_charts.profiles(check, [name]), f"{name}, in the rows and the network")
    if parents and any(net.variables[member].is_continuous for member in (index, *parents)):
        curves = fitted_charts.picture(net, index, table, shows_rows=False)
        chart += _image(curves, f"{name}, as fitted against each parent")
    return (
        f'<section><h3>{_text(name)}</h3><ul class="fitted">{about}</ul>'
        f'<ul class="findings">{_items(findings[:5])}</ul>{chart}</section>'
    )


def _image(picture: Picture, description: str) -> str:
    """As an image, a chart has styles and identifiers of its own, and can run nothing."""
    content = base64.b64encode(picture.svg.encode()).decode()
    return f'<img src="data:image/svg+xml;base64,{content}" alt="{_text(description)}">'


def _items(texts: Iterable[str]) -> str:
    return "".join(f"<li>{_text(text)}</li>" for text in texts)


def _text(value: object) -> str:
    return html.escape(identifiers.printable(str(value)))

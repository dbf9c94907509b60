"""The examples in the README, the manual and the docstrings run, and the links lead somewhere."""

import doctest
import importlib
import pkgutil
import re
import shlex

import pytest

import bnfastcore as bn
from bnfastcore._cli import main
from oracles import ROOT

PAGES = [ROOT / "README.md", ROOT / "examples" / "README.md", *sorted(ROOT.glob("docs/*.md"))]

pytestmark = pytest.mark.filterwarnings("ignore::bnfastcore.DataWarning")


@pytest.fixture(autouse=True)
def _beside_the_examples(tmp_path, monkeypatch):
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    monkeypatch.chdir(tmp_path)


def blocks(page):
    return re.findall(r"(?ms)^```(python|sh|json)\n(.*?)^```", page.read_text(encoding="utf-8"))


@pytest.mark.parametrize(
    "page", [it for it in PAGES if blocks(it) and it.stem != "benchmarks"], ids=lambda it: it.name
)
def test_a_pages_examples_run(page, tmp_path):
    names = {}
    for language, code in blocks(page):
        if language == "python":
            exec(compile(code, page.name, "exec"), names)
        elif language == "json":
            (tmp_path / "example.json").write_text(code)
            assert bn.load("example.json").query()
        else:
            for arguments in re.findall(r"(?m)(?:^|&& )bnfastcore (.*)", code):
                assert main(shlex.split(arguments)) == 0


def test_the_docstrings_examples_run():
    names = [it.name for it in pkgutil.walk_packages(bn.__path__, "bnfastcore.")]
    results = [doctest.testmod(importlib.import_module(name)) for name in ("bnfastcore", *names)]
    assert sum(it.attempted for it in results) > 10
    assert sum(it.failed for it in results) == 0


@pytest.mark.parametrize("page", PAGES, ids=lambda it: it.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(
        r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")
    ):
        path = page.parent / target if target else page
        assert path.exists()
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", path.read_text(encoding="utf-8"))
            assert anchor in [
                re.sub(r"[^\w -]", "", it).lower().replace(" ", "-") for it in headings
            ]


def test_the_reference_names_everything_public():
    reference = (ROOT / "docs" / "python.md").read_text(encoding="utf-8")
    classes = [it for it in map(vars(bn).get, bn.__all__) if isinstance(it, type)]
    public = [
        name
        for name in (*bn.__all__, *(name for it in classes for name in vars(it)))
        if name[0] != "_"
    ]
    assert [name for name in public if not re.search(rf"`{name}\b", reference)] == []

"""A new kind of distribution is one header and one row: all else works with it unchanged.

The engine is built with tests/cpp/local/laplace.hpp in its table of kinds, beside a copy of the
Python package, and the cases of laplace_cases.py run on that.
"""

import os
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pybind11

import bnfastcore as bn
from oracles import ROOT


def run(*command, **environment):
    done = subprocess.run(
        list(map(str, command)),
        env=os.environ | environment,
        capture_output=True,
        text=True,
        check=False,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_a_laplace_distribution_works_everywhere(tmp_path):
    kinds = tmp_path / "include" / "bnfastcore" / "local" / "kinds.hpp"
    kinds.parent.mkdir(parents=True)
    kinds.write_text(
        (ROOT / "cpp" / kinds.relative_to(tmp_path))
        .read_text()
        .replace(
            "\nnamespace bnfastcore", '#include "local/laplace.hpp"\n\nnamespace bnfastcore', 1
        )
        .replace("kind_of<LinearGaussian>(),", "kind_of<LinearGaussian>(), kind_of<Laplace>(),")
    )
    package = tmp_path / "bnfastcore"
    shutil.copytree(Path(bn.__file__).parent, package, ignore=shutil.ignore_patterns("_core.*"))
    unit = tmp_path / "core.cpp"
    sources = sorted((ROOT / "cpp" / "bindings").glob("*.cpp"))
    unit.write_text("".join(f'#include "{source}"\n' for source in sources))
    folders = [tmp_path / "include", ROOT / "cpp" / "include", ROOT / "tests" / "cpp"]
    folders += [pybind11.get_include(), sysconfig.get_path("include")]
    run(
        os.environ.get("CXX", "c++"),
        *("-std=c++17", "-shared", "-fPIC", "-fvisibility=hidden", "-pthread"),
        *(["-undefined", "dynamic_lookup"] if sys.platform == "darwin" else []),
        f'-DBNFASTCORE_VERSION="{bn.__version__}"',
        *(f"-I{folder}" for folder in folders),
        *(unit, "-o", package / f"_core{sysconfig.get_config_var('EXT_SUFFIX')}"),
    )
    cases = Path(__file__).with_name("laplace_cases.py")
    assert " passed" in run(sys.executable, "-m", "pytest", "-q", cases, PYTHONPATH=str(tmp_path))

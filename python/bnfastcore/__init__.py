"""Learn discrete Bayesian networks from tables, and ask them questions.

>>> import bnfastcore as bn
>>> net = bn.learn("examples/lawn.csv")
>>> sorted(net.parents["grass"])
['rain', 'sprinkler']
"""

from bnfastcore._bootstrap import bootstrap
from bnfastcore._compare import Comparison, compare
from bnfastcore._dataset import Dataset
from bnfastcore._errors import DataWarning, Error, Interrupted
from bnfastcore._fit import fit, score
from bnfastcore._installation import __version__, get_cmake_dir, get_include
from bnfastcore._learn import learn
from bnfastcore._network import Network, load
from bnfastcore._parent_sets import ParentSets, parent_sets
from bnfastcore._picture import Picture
from bnfastcore._read_table import read_table
from bnfastcore._report import Report
from bnfastcore._strengths import ArcStrengths

__all__ = [
    "ArcStrengths",
    "Comparison",
    "DataWarning",
    "Dataset",
    "Error",
    "Interrupted",
    "Network",
    "ParentSets",
    "Picture",
    "Report",
    "__version__",
    "bootstrap",
    "compare",
    "fit",
    "get_cmake_dir",
    "get_include",
    "learn",
    "load",
    "parent_sets",
    "read_table",
    "score",
]

# Tracebacks and a network's pickle then use the public path, which outlives any private module.
for _public in (
    ArcStrengths,
    Comparison,
    DataWarning,
    Dataset,
    Error,
    Interrupted,
    Network,
    ParentSets,
    Picture,
    Report,
):
    _public.__module__ = __name__

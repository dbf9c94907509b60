"""Learn Bayesian networks from tables, and query them.

>>> import bnfastcore as bn
>>> net = bn.learn("examples/lawn.csv")
>>> sorted(net.parents["grass"])
['rain', 'sprinkler']
"""

from bnfastcore._base.errors import DataWarning, Error
from bnfastcore._base.installation import __version__, get_cmake_dir, get_include
from bnfastcore._check import Check
from bnfastcore._curve import EffectCurve
from bnfastcore._distribution import Distribution
from bnfastcore._dynamic import DynamicCpdag, DynamicNetwork
from bnfastcore._learning.bootstrap import bootstrap
from bnfastcore._learning.bootstrap_pag import MarkShares, bootstrap_pag
from bnfastcore._learning.cross_validation import CrossValidation, cross_validate
from bnfastcore._learning.fit import fit, score
from bnfastcore._learning.learn import learn
from bnfastcore._learning.learn_dynamic import learn_dynamic
from bnfastcore._learning.learn_pag import learn_pag
from bnfastcore._learning.parent_sets import ParentSets, parent_sets
from bnfastcore._learning.run import Interrupted
from bnfastcore._learning.strengths import ArcStrengths
from bnfastcore._load import load
from bnfastcore._model.check_values import Finding
from bnfastcore._model.comparison import Comparison
from bnfastcore._model.effect_values import Effect, Estimate
from bnfastcore._model.evidence import Between
from bnfastcore._model.posteriors import ContinuousPosterior, SampledPosterior
from bnfastcore._network import Cpdag, Network
from bnfastcore._pag import Pag, compare
from bnfastcore._plots.picture import Picture
from bnfastcore._report import Report
from bnfastcore._tables.dataset import Dataset
from bnfastcore._tables.read import read_table

__all__ = [
    "ArcStrengths",
    "Between",
    "Check",
    "Comparison",
    "ContinuousPosterior",
    "Cpdag",
    "CrossValidation",
    "DataWarning",
    "Dataset",
    "Distribution",
    "DynamicCpdag",
    "DynamicNetwork",
    "Effect",
    "EffectCurve",
    "Error",
    "Estimate",
    "Finding",
    "Interrupted",
    "MarkShares",
    "Network",
    "Pag",
    "ParentSets",
    "Picture",
    "Report",
    "SampledPosterior",
    "__version__",
    "bootstrap",
    "bootstrap_pag",
    "compare",
    "cross_validate",
    "fit",
    "get_cmake_dir",
    "get_include",
    "learn",
    "learn_dynamic",
    "learn_pag",
    "load",
    "parent_sets",
    "read_table",
    "score",
]

# Tracebacks and a network's pickle then use the public path, which outlives any private module.
for _public in (
    ArcStrengths,
    Between,
    Check,
    Comparison,
    ContinuousPosterior,
    Cpdag,
    CrossValidation,
    DataWarning,
    Dataset,
    DynamicCpdag,
    DynamicNetwork,
    Effect,
    EffectCurve,
    Error,
    Estimate,
    Finding,
    Interrupted,
    MarkShares,
    Network,
    Pag,
    ParentSets,
    Picture,
    Report,
    SampledPosterior,
):
    _public.__module__ = __name__

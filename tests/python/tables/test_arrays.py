"""The conversions by buffer against pyarrow's own."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pyarrow as pa
import pytest

from bnfastcore._tables import arrays

EXAMPLES = Path(__file__).parents[3] / "examples"


@pytest.mark.parametrize("dtype", ["?", "i1", "u2", "i4", "u8", "f4", "f8"])
@pytest.mark.parametrize("share_null", [0, 0.3])
def test_conversions_equal_those_of_pyarrow(dtype, share_null):
    random = np.random.default_rng(0)
    values = random.integers(-3, 4, 80).astype(dtype)[::2]
    is_null = random.random(len(values)) < share_null
    whole = arrays.of(values, is_null)
    assert whole.equals(pa.array(values, mask=is_null))
    for array in (whole, whole[11:30], whole[:0], pa.chunked_array([whole[3:9], whole[17:]])):
        if dtype == "?":
            assert arrays.flags(array).tolist() == array.fill_null(False).to_pylist()
        else:
            expected = array.cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False)
            np.testing.assert_array_equal(arrays.numbers(array), expected)


def test_texts_are_made_chosen_and_compared():
    texts = ["", "größe", "a", "日本"]
    array = arrays.of_texts(texts)
    assert array.equals(pa.array(texts))
    assert arrays.chosen(array, np.array([3, 0])).to_pylist() == ["日本", ""]
    assert arrays.chosen(array, arrays.equal(array, "größe")).to_pylist() == ["größe"]


def test_learning_from_a_file_or_an_array_does_not_import_pandas():
    script = (
        "import sys, numpy, bnfastcore as bn\n"
        f"bn.learn({str(EXAMPLES / 'penguins.csv')!r})\n"
        "bn.learn(numpy.random.default_rng(0).random((50, 3)))\n"
        "sys.exit('pandas' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-W", "ignore", "-c", script]).returncode == 0

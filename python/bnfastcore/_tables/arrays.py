"""Between Arrow and NumPy, by way of their buffers.

Each of pyarrow's own conversions imports pandas if it is installed, which takes longer than
learning a small network does. That includes passing it a Python scalar or a NumPy mask.
"""

from __future__ import annotations

from collections.abc import Iterable
from itertools import accumulate
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray


def of(values: NDArray[Any], is_null: NDArray[np.bool_] | None = None) -> Any:
    """Return numbers or truth values, in the machine's byte order, as an Arrow array."""
    data = _packed(values) if values.dtype == bool else pa.py_buffer(np.ascontiguousarray(values))
    validity = _packed(~is_null) if is_null is not None and is_null.any() else None
    return pa.Array.from_buffers(pa.from_numpy_dtype(values.dtype), len(values), [validity, data])


def of_texts(texts: Iterable[str]) -> Any:
    encoded = [text.encode() for text in texts]
    ends = np.fromiter(accumulate(map(len, encoded), initial=0), np.int32)
    buffers = [None, pa.py_buffer(ends), pa.py_buffer(b"".join(encoded))]
    return pa.Array.from_buffers(pa.string(), len(encoded), buffers)


def flags(array: Any) -> NDArray[np.bool_]:
    """Return Arrow's truth values. A null is false."""
    array = _whole(array)
    values = _bits(array, 1)
    return values & _bits(array, 0) if array.null_count else values


def numbers(array: Any, dtype: Any = np.float64, null: float = np.nan) -> NDArray[Any]:
    """Return Arrow's numbers in this type. The result may be a read-only view."""
    array = _whole(array)
    if not len(array):
        return np.empty(0, dtype)
    kind = array.type
    family = "f" if pa.types.is_floating(kind) else "i" if pa.types.is_signed_integer(kind) else "u"
    start = array.offset * kind.byte_width
    stored = np.frombuffer(array.buffers()[1], f"{family}{kind.byte_width}", len(array), start)
    stored.flags.writeable = False
    values: NDArray[Any] = stored.astype(dtype, copy=False)
    return np.where(_bits(array, 0), values, dtype(null)) if array.null_count else values


def equal(text: Any, wanted: str) -> NDArray[np.bool_]:
    return flags(pc.equal(text, of_texts([wanted])[0]))


def chosen(array: Any, which: NDArray[Any]) -> Any:
    """Return the values at these places, or where this mask is true."""
    return array.filter(of(which)) if which.dtype == bool else array.take(of(which))


def _packed(values: NDArray[np.bool_]) -> Any:
    return pa.py_buffer(np.packbits(values, bitorder="little"))


def _whole(array: Any) -> Any:
    if not isinstance(array, pa.ChunkedArray):
        return array
    return array.chunk(0) if array.num_chunks == 1 else array.combine_chunks()


def _bits(array: Any, buffer: int) -> NDArray[np.bool_]:
    if not len(array):
        return np.empty(0, bool)
    first, skipped = divmod(array.offset, 8)
    packed = np.frombuffer(array.buffers()[buffer], np.uint8)[first:]
    return np.unpackbits(packed, count=skipped + len(array), bitorder="little")[skipped:].view(bool)

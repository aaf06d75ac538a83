"""A square of numbers as NumPy or MATLAB saves it. Nothing is unpickled."""

import io

import numpy as np
from numpy.typing import NDArray

from grounding.spaces.files.sheet import Row, Sheet, TableFile, Unreadable
from grounding.text.lists import first_few

ARRAY_MARKS = (b"\x93NUMPY", b"MATLAB 5.0 MAT", b"MATLAB 7.3 MAT")
_NUMERIC_CLASSES = ("double", "single", "int", "uint")


def read_array(data: bytes, file: TableFile) -> Sheet:
    """The array of an npy file, or the variable of a mat file that `file.worksheet` names."""
    if data.startswith(b"MATLAB"):
        form, array = _matlab_variable(data, file)
    else:
        try:
            form, array = "a NumPy array", np.load(io.BytesIO(data), allow_pickle=False)
        except (ValueError, MemoryError):
            raise Unreadable("it is damaged, or holds a pickle. Save an array of floats.") from None
    _check_shape(array.shape, file)
    if array.dtype.kind not in "fiu":
        raise Unreadable(f"it holds values of type {array.dtype}. Save an array of floats.")
    texts = array.astype(str)
    texts[np.diag(np.isinf(array.diagonal()))] = "nan"  # Fisher's z of a correlation of 1.
    rows = [Row(number, cells) for number, cells in enumerate(texts.tolist(), 1)]
    return Sheet(file, form, rows, "row")


def _matlab_variable(data: bytes, file: TableFile) -> tuple[str, NDArray[np.generic]]:
    from scipy.io import matlab

    try:
        listing = matlab.whosmat(io.BytesIO(data))
        shapes = {name: shape for name, shape, kind in listing if kind.startswith(_NUMERIC_CLASSES)}
        found = [name for name, shape in shapes.items() if shape[0] == shape[1] > 1]
        if file.worksheet is not None:
            found = [name for name in shapes if name == file.worksheet]
        if len(found) != 1:
            problem = "it holds several squares" if found else "the square of numbers is missing"
            names = first_few(found or list(shapes)) or "none"
            raise Unreadable(f"{problem}. Set domain.sheet to one of its variables: {names}.")
        _check_shape(shapes[found[0]], file)
        variables = matlab.loadmat(io.BytesIO(data), variable_names=found)
    except (NotImplementedError, matlab.MatReadError, OSError, IndexError):
        raise Unreadable("it is damaged, or of version 7.3. Save it again with -v7.") from None
    return f"the variable {found[0]}", variables[found[0]]


def _check_shape(shape: tuple[int, ...], file: TableFile) -> None:
    if len(shape) != 2 or shape[0] != shape[1]:
        raise Unreadable(
            f"it holds an array of shape {shape}. Save one square, as squareform makes it."
        )
    if file.max_columns is None:
        raise Unreadable("it is a square of numbers alone. Use domain=matrix, with domain.labels.")
    if shape[0] > file.max_columns:
        raise Unreadable(f"it has {shape[0]:,} columns, and the limit is {file.max_columns:,}.")

"""NumPy and SciPy files. Nothing is unpickled, and a declared size is checked before it is used."""

import math
import zipfile
from pathlib import Path
from typing import Any

import numpy as np
from numpy.lib import format as npy
from scipy import sparse

from labelspec._support.errors import LabelspecError
from labelspec.certify.arrays import Array
from labelspec.certify.graph import Graph
from labelspec.certify.limits import MOST_ENTRIES
from labelspec.certify.readers.matrices import from_matrix, require_square
from labelspec.certify.readers.paths import ARRAY_OR_TABLE, as_path, extension, reading


def _require_honest_header(file: Any, stored_bytes: int, name: str) -> None:
    read_header = npy.read_array_header_1_0 if npy.read_magic(file) == (1, 0) else npy.read_array_header_2_0
    shape, _, dtype = read_header(file)
    if dtype.hasobject:
        raise LabelspecError(
            f"{name} holds pickled Python objects, which are never loaded.", "Save an array of numbers."
        )
    entries = math.prod(shape)
    if entries > MOST_ENTRIES or entries * dtype.itemsize > min(stored_bytes, 16 * MOST_ENTRIES):
        raise LabelspecError(
            f"{name} declares the shape {shape}, which is more than it holds "
            f"or past the limit of {MOST_ENTRIES:,} entries."
        )


def read_npy(path: Path) -> Array:
    with reading(path), path.open("rb") as file:
        _require_honest_header(file, path.stat().st_size, str(path))
        file.seek(0)
        array = np.asarray(np.load(file, allow_pickle=False))
        if file.read(1):
            raise LabelspecError(f"{path} goes on after its first array.", "Save one array to a file.")
    return array


def array_or_table(given: Any, what: str) -> Any:
    """A .npy file becomes its array, and a table's file a Path. Another library's series becomes a list."""
    if path := as_path(given):
        return read_npy(path) if extension(path, what, ARRAY_OR_TABLE) == ".npy" else path
    if hasattr(given, "to_pylist") and not hasattr(given, "columns"):
        return given.to_pylist()
    return given.to_list() if hasattr(given, "to_list") and not hasattr(given, "index") else given


def read_npz(path: Path, *, exact: bool) -> Graph:
    with zipfile.ZipFile(path) as archive:
        for member in archive.infolist():
            with archive.open(member) as file:
                _require_honest_header(file, member.file_size, f"{member.filename} in {path}")
        if "format.npy" not in archive.namelist():
            raise LabelspecError(
                f"{path} has no sparse matrix.", "Write it with scipy.sparse.save_npz, or save a dense one as .npy."
            )
    matrix = sparse.load_npz(path)
    require_square(matrix.shape, str(path))
    if hasattr(matrix, "check_format"):
        matrix.check_format(full_check=True)  # Compiled code trusts the indices.
    return from_matrix(matrix, exact=exact)

"""An array with a row for each fact, as PyKEEN and AmpliGraph keep triples."""

from itertools import count

import numpy as np

from reasoner.adapters.formats.reading import Reading
from reasoner.adapters.formats.tables.sheets.values import sheet_of
from reasoner.adapters.libraries import python
from reasoner.errors import InputError


def read(array: object, reading: Reading) -> None:
    if not isinstance(array, np.ndarray):
        raise python.unloadable(array)
    if array.dtype.names:
        names, columns = list(array.dtype.names), [array[name].ravel() for name in array.dtype.names]
    elif array.ndim == 1 and (array.dtype == object or not array.size):
        return python.read(array.tolist(), reading)
    elif array.ndim == 2 and (array.shape[1] <= 4 or reading.options.columns):
        names, columns = [], list(np.asarray(array).T)
    else:
        problem = (
            f"an array needs a row for each fact, in the shape (facts, 3), and this one's is {array.shape}"
        )
        raise InputError(f"{problem}; transpose it, or choose some columns with columns=")
    return python.read_values(sheet_of("", "a table", names, map(list, columns), count()), reading)

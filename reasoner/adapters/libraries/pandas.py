"""Facts as a pandas frame, which is read as a file with the same header would be."""

import pandas as pd

from reasoner.adapters.formats.options import ROLES
from reasoner.adapters.formats.reading import Reading
from reasoner.adapters.formats.tables.sheets.values import sheet_of
from reasoner.adapters.libraries.python import read_values, rows, unloadable
from reasoner.graph import Graph


def read(frame: object, reading: Reading) -> None:
    if not isinstance(frame, pd.DataFrame):
        raise unloadable(frame)
    # A list of NumPy's own floats tells how many digits they keep, where `tolist` would widen them.
    columns = (
        [None if missing else each for each, missing in zip(values.array, values.isna(), strict=True)]
        for _, values in frame.items()
    )
    read_values(sheet_of("", "a table", list(frame.columns), columns, frame.index), reading)


def to_pandas(graph: Graph) -> pd.DataFrame:
    return pd.DataFrame([(*row[:4], str(row[4]), row[5]) for row in rows(graph)], columns=list(ROLES))

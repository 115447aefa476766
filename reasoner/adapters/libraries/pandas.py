"""Facts and entities as pandas frames, which are read as files with the same headers would be."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from reasoner.adapters.formats.options import ROLES
from reasoner.adapters.formats.reading import Reading
from reasoner.adapters.formats.tables.entities import state_properties
from reasoner.adapters.formats.tables.layouts.headings import ENTITY, Heading
from reasoner.adapters.formats.tables.properties.spreading import by_statement
from reasoner.adapters.formats.tables.sheets.sheet import Sheet
from reasoner.adapters.formats.tables.sheets.values import sheet_of
from reasoner.adapters.libraries.python import read_values, rows, unloadable
from reasoner.errors import InputError
from reasoner.graph import Graph
from reasoner.graph.properties import Kind, Property

_OURS = "reasoner.properties"
"""In the `attrs` of a frame that we made, the property that each column holds, whatever it looks like."""
_DTYPES = {
    Kind.INTEGER: "Int64",
    Kind.FLOAT: "float64",
    Kind.BOOLEAN: "boolean",
    Kind.TIME_STAMP: "datetime64[us]",
    Kind.ZONED: "datetime64[us, UTC]",
}


def read(frame: object, reading: Reading) -> None:
    if not isinstance(frame, pd.DataFrame):
        raise unloadable(frame)
    read_values(_sheet(frame, reading), reading)


def read_nodes(frame: object, reading: Reading) -> None:
    """An index that has a name, or that is not of numbers, is the first column."""
    if not isinstance(frame, pd.DataFrame):
        raise InputError(f"properties must be paths or pandas frames, and not of type {type(frame).__name__}")
    if any(frame.index.names) or not pd.api.types.is_integer_dtype(frame.index):
        frame = frame.reset_index(names=[each or ENTITY for each in frame.index.names], allow_duplicates=True)
    state_properties(_sheet(frame, reading), reading)


def to_pandas(graph: Graph) -> pd.DataFrame:
    stated, properties = by_statement(graph)
    facts = [(*row[:4], str(row[4]), row[5]) for row in rows(graph.select(stated))]
    return _beside(pd.DataFrame(facts, columns=list(ROLES)), properties)


def entity_frame(graph: Graph) -> pd.DataFrame:
    return _beside(pd.DataFrame({ENTITY: list(graph.entities)}), graph.properties)


def _sheet(frame: pd.DataFrame, reading: Reading) -> Sheet:
    ours = frame.attrs.get(_OURS, {})
    ours = {name: held for name, held in ours.items() if name not in reading.options.columns.values()}
    names = [str(Heading(ours[each], Kind.TEXT)) if each in ours else each for each in frame.columns]
    # A list of NumPy's own floats tells how many digits they keep, where `tolist` would widen them.
    columns = (
        [None if missing else each for each, missing in zip(values.array, values.isna(), strict=True)]
        for _, values in frame.items()
    )
    return sheet_of("", "a table", names, columns, frame.index, "reasoner" if ours else "pandas")


def _beside(frame: pd.DataFrame, properties: Mapping[str, Property]) -> pd.DataFrame:
    """A property that has the name of one of the frame's own columns gets its type after it."""
    names, columns = {}, {}
    for name, held in properties.items():
        first, *others = held.columns
        heading = name
        while heading in frame or heading in columns or (heading != name and heading in properties):
            heading = str(Heading(heading, first.kind, first.is_list))
        dtype = object if others or first.is_list else _DTYPES.get(first.kind)
        names[heading], columns[heading] = name, pd.Series(held.values(np.arange(len(frame))), dtype=dtype)
    if columns:
        frame = pd.concat([frame, pd.DataFrame(columns)], axis=1)
        frame.attrs[_OURS] = names
    return frame

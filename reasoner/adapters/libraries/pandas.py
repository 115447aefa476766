"""Facts as a pandas frame, whose columns go by the same words as a file's header."""

import pandas as pd

from reasoner.adapters.formats.reading import Reading
from reasoner.adapters.formats.triples import FACTS
from reasoner.adapters.libraries.python import rows, state_fact, unloadable
from reasoner.errors import InputError
from reasoner.graph import Graph


def read(frame: object, reading: Reading) -> None:
    if not isinstance(frame, pd.DataFrame):
        raise unloadable(frame)
    header = [str(each).strip() for each in frame.columns]
    places = FACTS.locate(header)
    if places is None:
        # Names that are not ours may stand in any order, so only unnamed columns go by position.
        if header not in (["0", "1", "2"], ["0", "1", "2", "3"]):
            raise InputError(f"a frame needs the columns {FACTS.summary}, and this has {', '.join(header)}")
        places = list(range(len(header)))
    reading.skipped["columns with other headers"] += len(header) - sum(each is not None for each in places)
    filled = frame.dropna(how="all").astype(object)
    for index, *cells in filled.where(filled.notna(), None).itertuples(name=None):
        state_fact(reading, f"row {index}", *(None if each is None else cells[each] for each in places))


def to_pandas(graph: Graph) -> pd.DataFrame:
    return pd.DataFrame([(*row[:4], str(row[4]), row[5]) for row in rows(graph)], columns=list(FACTS.words))

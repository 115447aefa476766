"""The numbers, dates and text that entities and facts carry, as typed columns."""

from reasoner.graph.properties.columns import Column, Property, Summary
from reasoner.graph.properties.tables import Edges, Properties
from reasoner.graph.properties.values import (
    Family,
    Kind,
    Scalar,
    Value,
    as_json,
    as_stamp,
    as_text,
    as_value,
    sort_key,
)

__all__ = [
    "Column",
    "Edges",
    "Family",
    "Kind",
    "Properties",
    "Property",
    "Scalar",
    "Summary",
    "Value",
    "as_json",
    "as_stamp",
    "as_text",
    "as_value",
    "sort_key",
]

"""All the properties of a graph's entities, and of each relation's edges."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache, cached_property

from reasoner.graph.arrays import Ints
from reasoner.graph.properties.columns import Property, Summary
from reasoner.graph.properties.values import Value


class Properties(Mapping[str, Property]):
    """Properties by name. Each is read when it is first needed, so one that nobody asks for costs nothing."""

    def __init__(
        self,
        names: Iterable[str],
        read: Callable[[str], Property],
        summarise: Callable[[str], tuple[Summary, ...]] | None = None,
    ):
        """A store gives `summarise` if it can describe a property without handing over its values."""
        self._names, self._read = dict.fromkeys(names), cache(read)
        self._summarise = cache(summarise) if summarise else None

    @classmethod
    def of(cls, held: Mapping[str, Property]) -> "Properties":
        return cls((name for name in held if held[name]), held.__getitem__)

    def __getitem__(self, name: str) -> Property:
        if name not in self._names:
            raise KeyError(name)
        return self._read(name)

    def __contains__(self, name: object) -> bool:
        return name in self._names

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)

    def __reduce__(self) -> tuple[object, ...]:
        """A copy, such as one sent to another process, holds all the values."""
        return Properties.of, (dict(self),)

    def summaries(self, name: str) -> tuple[Summary, ...]:
        """One for each type that the property's values have."""
        return self._summarise(name) if self._summarise else self[name].summaries

    def records(self) -> dict[int, dict[str, Value]]:
        """All values by owner and then by name. Owners with none are left out."""
        records: dict[int, dict[str, Value]] = {}
        for name, held in self.items():
            for owner, value in held.items():
                records.setdefault(owner, {})[name] = value
        return records


class Edges:
    """The edges of one relation that have properties. Parallel edges state one fact, each with its values."""

    def __init__(self, read_rows: Callable[[], Ints], properties: Properties):
        self._read_rows, self.properties = read_rows, properties

    @classmethod
    def of(cls, rows: Ints, held: Mapping[str, Property]) -> "Edges":
        return cls(lambda: rows, Properties.of(held))

    def __reduce__(self) -> tuple[object, ...]:
        return Edges.of, (self.rows, self.properties)

    @cached_property
    def rows(self) -> Ints:
        """[edges, 4] the head, tail, split and document of each. Its place here owns its properties."""
        return self._read_rows()

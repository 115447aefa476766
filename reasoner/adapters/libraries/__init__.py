"""Other libraries' graphs. Each module is named after its library, and has `read(given, reading)`."""

from importlib import import_module

from reasoner.adapters.formats.reading import Reading

_LIBRARIES = ("networkx", "numpy", "ogb", "pandas", "py2neo", "rdflib", "torch_geometric")


def read_object(given: object, reading: Reading) -> None:
    """Read an object by the library that its class comes from, so that no other need be imported."""
    import_module(f"{__name__}.{_library_of(given)}").read(given, reading)


def _library_of(given: object) -> str:
    if isinstance(given, dict) and _package_of(given) == "python":
        return "ogb"  # Its graphs and splits are plain dictionaries.
    if isinstance(given, tuple | list) and given and _package_of(given[0]) == "torch_geometric":
        return "torch_geometric"  # The parts of a split.
    return _package_of(given)


def _package_of(given: object) -> str:
    packages = (each.__module__.partition(".")[0] for each in type(given).__mro__)
    return next((each for each in packages if each in _LIBRARIES), "python")

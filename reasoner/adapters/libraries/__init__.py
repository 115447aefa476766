"""Other libraries' graphs. Each module is named after its library, and has `read(given, reading)`."""

from importlib import import_module

from reasoner.adapters.formats.reading import Reading

_LIBRARIES = ("networkx", "pandas", "py2neo", "torch_geometric")


def read_object(given: object, reading: Reading) -> None:
    """Read an object by the library that its class comes from, so that no other need be imported."""
    packages = (each.__module__.partition(".")[0] for each in type(given).__mro__)
    library = next((each for each in packages if each in _LIBRARIES), "python")
    import_module(f"{__name__}.{library}").read(given, reading)

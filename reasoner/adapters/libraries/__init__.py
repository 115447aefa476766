"""Other libraries' graphs. Each module is named after its library, and has `read(source, reading)`."""

from importlib import import_module

from reasoner.adapters.formats.reading import Reading

_LIBRARIES = ("networkx", "pandas", "py2neo", "torch_geometric")


def read_object(source: object, reading: Reading) -> None:
    """Read a source by the library that its class comes from, so that no other need be imported."""
    packages = (each.__module__.partition(".")[0] for each in type(source).__mro__)
    library = next((each for each in packages if each in _LIBRARIES), "python")
    import_module(f"{__name__}.{library}").read(source, reading)

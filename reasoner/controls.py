"""Characters that a terminal would obey, or that XML forbids, as the escapes that show them."""

_CONTROLS = {code: f"\\x{code:02x}" for code in (*range(32), *range(127, 160))}
_ALL = _CONTROLS | {0xFFFE: "\\ufffe", 0xFFFF: "\\uffff"}
_BUT_LAYOUT = {code: escape for code, escape in _ALL.items() if chr(code) not in "\t\n"}


def visible(text: str) -> str:
    """The text with no such character but tabs and line feeds, which only lay it out."""
    return text.translate(_BUT_LAYOUT)


def visible_in_line(text: str) -> str:
    """The text with no such character at all."""
    return text.translate(_ALL)

"""XML through Expat, which stops entities that grow out of bounds and opens no file or address."""

import io
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from xml.parsers import expat

from reasoner.errors import InputError

DEPTH_LIMIT = 500
"""Levels of elements."""
_ESCAPES = str.maketrans({each: f"&#{ord(each)};" for each in '&<>"\t\n\r'})
_CONTENT_ESCAPES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;", "\r": "&#13;"})


@dataclass(slots=True)
class Element:
    """An element, by its name without any prefix."""

    name: str
    attributes: dict[str, str]
    line: int
    text: str = ""
    children: list["Element"] = field(default_factory=list)

    def all(self, name: str) -> list["Element"]:
        """The children of this name."""
        return [each for each in self.children if each.name == name]

    def below(self, name: str) -> list["Element"]:
        """The descendants of this name, in the document's order."""
        found, waiting = [], self.children[::-1]
        while waiting:
            element = waiting.pop()
            waiting += reversed(element.children)
            if element.name == name:
                found.append(element)
        return found


def escaped(text: str) -> str:
    """Text as it may be written anywhere, even in double quotes, with its line ends kept."""
    return text.translate(_ESCAPES)


def as_content(text: str) -> str:
    """The same between tags, where quotes and line feeds may stay as they are."""
    return text.translate(_CONTENT_ESCAPES)


def root_of(content: bytes) -> str:
    """The namespace and name of the root element, joined, or "" if the content does not start as XML."""
    names = []
    parser = expat.ParserCreate(namespace_separator="")
    parser.StartElementHandler = lambda name, _: names.append(name)
    with suppress(expat.ExpatError, ValueError, LookupError):
        parser.Parse(content[: 1 << 16].lstrip())
    return names[0] if names else ""


def tree(content: bytes, path: Path) -> Element:
    """The root element."""
    parents = [Element("", {}, 0)]

    def start(name: str, attributes: dict[str, str], line: int) -> None:
        element = Element(name.rpartition(":")[2], attributes, line)
        parents[-1].children.append(element)
        parents.append(element)

    def add_text(text: str) -> None:
        if not parents[-1].children:
            parents[-1].text += text

    _walk(content, path, start, lambda _: parents.pop(), add_text)
    return parents[0].children[0]


def plain(content: bytes, path: Path) -> str:
    """The document with no DTD, entities or encoding, for a parser that cannot be trusted with them.

    Each start tag ends on the line where it began in the file.
    """
    written, reached = io.StringIO(), 1

    def start(name: str, attributes: dict[str, str], line: int) -> None:
        nonlocal reached
        pairs = "".join(f' {key}="{escaped(value)}"' for key, value in attributes.items())
        written.write(f"<{name}{pairs}" + "\n" * (line - reached) + ">")
        reached = line

    _walk(
        content,
        path,
        start,
        lambda name: written.write(f"</{name}>"),
        lambda text: written.write(escaped(text)),
    )
    return written.getvalue()


def _walk(
    content: bytes,
    path: Path,
    start: Callable[[str, dict[str, str], int], object],
    end: Callable[[str], object],
    text: Callable[[str], object],
) -> None:
    parser, depth = expat.ParserCreate(), 0
    document = content.lstrip() if content.lstrip().startswith(b"<?xml") else content
    lines_before = content.count(b"\n", 0, len(content) - len(document))

    def line() -> int:
        return lines_before + parser.CurrentLineNumber

    def enter(name: str, attributes: dict[str, str]) -> None:
        nonlocal depth
        if (depth := depth + 1) > DEPTH_LIMIT:
            raise InputError(f"this is nested more than {DEPTH_LIMIT} levels deep", path, line())
        start(name, attributes, line())

    def leave(name: str) -> None:
        nonlocal depth
        depth -= 1
        end(name)

    def refuse(*_: object) -> int:
        raise InputError("this uses an XML entity from outside the file, which is never read", path, line())

    parser.buffer_text = True
    parser.StartElementHandler, parser.EndElementHandler, parser.CharacterDataHandler = enter, leave, text
    parser.ExternalEntityRefHandler = parser.SkippedEntityHandler = refuse
    try:
        parser.Parse(document, True)
    except expat.ExpatError as error:
        raise InputError(f"this XML cannot be read: {expat.ErrorString(error.code)}", path, line()) from None
    except (ValueError, LookupError):
        raise InputError("this XML's encoding cannot be read; save it as UTF-8", path, 1) from None

"""The tokens of Turtle and its relatives, for what must be done to a text before it is parsed."""

import re

TOKEN = re.compile(
    r"""
      (?P<open> << ) | (?P<close> >> ) | (?P<comma> , )
    | (?i: prefix \s+ ) (?P<declared> [^\s:]* ) : \s* < (?P<namespace> [^>]* ) >
    | (?P<string> "{3} (?: [^"\\] | \\. | "(?!"") )*+ "{0,5} | " (?: [^"\\\n] | \\. )*+ "?
                | '{3} (?: [^'\\] | \\. | '(?!'') )*+ '{0,5} | ' (?: [^'\\\n] | \\. )*+ '? )
    | (?P<iri> < [^>\n]*+ >? )
    | \# [^\n]*
    | (?P<prefix> [\w.-]*+ ) : (?P<local> (?: \.*+ (?: \\. | [^ \t\n.,;<>()\[\]{}"'\#^|\\] ) )*+ )
    | [\w.-]++
    """,
    re.VERBOSE | re.DOTALL,
)
_ESCAPE = re.compile(
    r"""
    ( \\ [tbnrf"'\\] | \\U [0-9a-fA-F]{8}
    | \\u (?! [dD][89a-fA-F] ) [0-9a-fA-F]{4} | \\u [dD][89abAB]\w\w \\u [dD][c-fC-F]\w\w
    ) | \\
    """,
    re.VERBOSE,
)
"""A backslash in a string, with its escape as group 1 if that is valid."""


def mended(text: str) -> str:
    """The text without the slips that real dumps are known for. Every line stays where it was.

    Those are a stray backslash in a string or an IRI, a colon in a blank node's name, and a prefixed
    name with a character that only a full IRI may hold, as in `dbr:1999–2000`.
    """
    namespaces: dict[str, str] = {}

    def mend(token: re.Match[str]) -> str:
        if token["namespace"] is not None:
            namespaces[token["declared"]] = token["namespace"]
        elif token["string"]:
            return _ESCAPE.sub(lambda escape: escape[1] or r"\\", token[0])
        elif token["iri"]:
            return re.sub(r"\\(?![uU][0-9a-fA-F]{4})", r"\\u005C", token[0])
        elif token["prefix"] == "_":
            return "_:" + token["local"].replace(":", "_colon_")
        elif token["prefix"] in namespaces and re.search(r"^-|[^\0-\x7f]", token["local"]):
            return "<{}{}>".format(namespaces[token["prefix"]], token["local"].replace("\\", ""))
        return token[0]

    return TOKEN.sub(mend, text)


def unclosed_iri(text: str) -> re.Match[str] | None:
    """The first IRI that lacks its `>`, which a lenient parser would run into the next one."""
    if not re.search(r"<[^<>\n]*+(?:\n|(?<=\s)<)", text):  # Most texts need no closer look.
        return None
    iris = (token for token in TOKEN.finditer(text) if token["iri"] and not token[0].startswith("<="))
    return next((token for token in iris if re.search(r"\s<|[^>]$", token[0])), None)

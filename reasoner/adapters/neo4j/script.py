"""Cutting a cypher-shell script into statements and commands. The Cypher itself is the server's to read."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote

from reasoner.errors import InputError
from reasoner.streams import read_bytes

_QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+"|`[^`]*`"""
_COMMENT = r"//[^\n]*|/\*.*?\*/"
_GAP = re.compile(rf"(?:[\s;]+|{_COMMENT})*+", re.DOTALL)
_TOKEN = re.compile(
    rf"""(?P<comment>{_COMMENT})|{_QUOTED}|(?P<unclosed>['"`]|/\*)|[;\n{{}}\[\]]""", re.DOTALL
)
_STATEMENT = re.compile(rf"""(?:[^;'"`/]+|{_QUOTED}|{_COMMENT}|/(?!\*))*+""", re.DOTALL)
_COMMAND = re.compile(r":(\w*)")
_PLUGIN_CALL = re.compile(r"(?i:\bCALL)\s+(apoc|gds|n10s)\.\w|(?<![\w.$])(apoc|gds|n10s)(?:\.\w+)+\s*\(")
_ASSIGNMENT = re.compile(r"(\w+|`[^`]+`)\s*(?:=>|:)(.+)", re.DOTALL)


@dataclass(frozen=True)
class Step:
    line: int
    command: str
    """`cypher`, `begin`, `commit`, `rollback`, `param` or `use`."""
    text: str = ""
    """A statement, an expression for a map of parameters, or the name of a database."""


def read_script(path: Path, encoding: str) -> list[Step]:
    """The steps of a script file. An export's lines can be very long, so they have no limit."""
    try:
        script = read_bytes(path).decode(encoding)
    except (UnicodeError, LookupError):
        raise InputError(f"this is not {encoding} text; name its encoding with --encoding", path) from None
    return parse_script(re.sub("\r\n?", "\n", script.removeprefix("\ufeff")), path)


def parse_script(script: str, path: Path) -> list[Step]:
    """The steps of a script, whose transactions are checked to be well formed."""
    steps: list[Step] = []
    begun = None
    for line, command, text in _pieces(script, path):
        match command:
            case "exit" | "quit":
                break
            case "begin" if begun:
                raise InputError(f"the transaction of line {begun} is still open", path, line)
            case "commit" | "rollback" if not begun:
                raise InputError(f":{command} has no :begin before it", path, line)
            case "begin" | "commit" | "rollback":
                if text:
                    raise InputError(f":{command} takes a line of its own", path, line)
                begun = line if command == "begin" else None
            case "param" | "params":
                command, text = "param", _parameters(text, path, line)
            case "use":
                text = text.strip("`")
            case "cypher":
                pass
            case _:
                known = ":begin, :commit, :rollback, :param, :use and :exit"
                raise InputError(f":{command} is not supported; the commands are {known}", path, line)
        steps.append(Step(line, command, text))
    if begun:
        raise InputError("this :begin has no :commit", path, begun)
    return steps


def named_files(steps: list[Step]) -> set[str]:
    """The strings of a script that may name a file for `LOAD CSV`, as paths within the import folder."""
    tokens = (token[0] for step in steps for token in _TOKEN.finditer(step.text))
    strings = (token[1:-1] for token in tokens if token[0] in "'\"")
    files = (each for each in strings if re.match(r"(?i)file:|[^:]*\.(csv|tsv)(\.gz|\.zip)?$", each))
    return {unquote(re.sub(r"(?i)^(file:)?/*", "", each)) for each in files}


def called_plugins(steps: list[Step]) -> dict[str, int]:
    """The plugins whose procedures or functions a script calls, by prefix, with the first step's line."""
    lines: dict[str, int] = {}
    for step in steps:
        if _PLUGIN_CALL.search(step.text):
            code = re.sub(f"{_COMMENT}|{_QUOTED}", " ", step.text, flags=re.DOTALL)
            for call in _PLUGIN_CALL.finditer(code):
                lines.setdefault(call[1] or call[2], step.line)
    return lines


def _pieces(script: str, path: Path) -> Iterator[tuple[int, str, str]]:
    """The line, the command and the text of each statement or command."""
    start, line, end = 0, 1, 0
    while (begin := _end_of(_GAP, script, end)) < len(script):
        start, line = begin, line + script.count("\n", start, begin)
        command = _COMMAND.match(script, start)
        if command and command[1].lower() == "auto":  # Neo4j Browser's way to ask for what we always do.
            end = command.end()
        elif command:
            text, end = _rest_of_line(script, command.end(), path, line)
            yield line, command[1].lower(), text
        else:
            end = _end_of(_STATEMENT, script, start)
            if script[end : end + 1] not in (";", ""):
                raise _unclosed(path, line + script.count("\n", start, end))
            yield line, "cypher", script[start:end].rstrip()


def _rest_of_line(script: str, start: int, path: Path, line: int) -> tuple[str, int]:
    """A command's argument, less comments, and where it ends. Open brackets carry it over lines."""
    depth, kept = 0, ""
    for token in _TOKEN.finditer(script, start):
        if token["unclosed"]:
            raise _unclosed(path, line)
        if token["comment"]:
            kept, start = f"{kept}{script[start : token.start()]} ", token.end()
        depth += (token[0] in ("{", "[")) - (token[0] in ("}", "]"))
        if token[0] == ";" or (token[0] == "\n" and depth <= 0):
            return (kept + script[start : token.start()]).strip(), token.end()
    return (kept + script[start:]).strip(), len(script)


def _parameters(text: str, path: Path, line: int) -> str:
    if text.startswith("{"):
        return text
    if assignment := _ASSIGNMENT.fullmatch(text):
        return f"{{`{assignment[1].strip('`')}`: {assignment[2].strip()}}}"
    raise InputError("write :param name => value, or :param {name: value}", path, line)


def _end_of(pattern: re.Pattern[str], script: str, start: int) -> int:
    found = pattern.match(script, start)
    return found.end() if found else start


def _unclosed(path: Path, line: int) -> InputError:
    return InputError("a string, a quoted name or a comment is never closed", path, line)

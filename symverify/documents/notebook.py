"""The Markdown cells of a Jupyter notebook, with positions in the notebook's own file."""

import json
import re
from collections.abc import Iterator

from symverify.documents.source import SPACES, Anchor, Source
from symverify.syntax.errors import InputError

_STRING = re.compile(r'"[^"\\]*+(?:\\.[^"\\]*+)*+"(\s*:)?')
_PIECE = re.compile(r"[^\\]+|\\r\\n|\\u[dD][89abAB]..\\u....|\\u....|\\.")


def markdown_cells(file: Source) -> Iterator[Source]:
    try:
        json.loads(file.text)
        # With each string replaced by its place, the library's parser tells where the cells are.
        places = json.loads(_STRING.sub(lambda match: match[0] if match[1] else f'"{match.start()}"', file.text))
        for cell in places["cells"]:
            if _literal(file, cell["cell_type"])[0] == '"markdown"':
                yield _cell(file, cell["source"] if isinstance(cell["source"], list) else [cell["source"]])
    except json.JSONDecodeError as error:
        raise InputError(f"the notebook is not valid JSON: {error.msg} (line {error.lineno})") from None
    except (KeyError, TypeError, ValueError, RecursionError):
        raise InputError("the file is not a notebook of format 4: it has no list of cells") from None


def _literal(file: Source, place: object) -> re.Match[str]:
    match = _STRING.match(file.text, int(place)) if isinstance(place, str) else None
    if match is None:
        raise TypeError(place)
    return match


def _cell(file: Source, places: list[object]) -> Source:
    parts, anchors, size = [], [], 0
    for literal in (_literal(file, place) for place in places):
        for piece in _PIECE.finditer(file.text, literal.start() + 1, literal.end() - 1):
            anchors.append(Anchor(size, *file.position(piece.start())))
            parts.append(json.loads(f'"{piece[0]}"').replace("\r\n", "\n"))
            size += len(parts[-1])
    return Source(file.file, "".join(parts).translate(SPACES), tuple(anchors) or (Anchor(0, 1, 1),))

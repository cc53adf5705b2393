"""The macros that a site or a book defines outside its pages. Configurations are read as data, and never run."""

import os
import re
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

from symverify.documents import size_limits
from symverify.documents.definitions import DEFINITION, definition_end
from symverify.documents.latex import read_macros
from symverify.documents.latex_commands import TEX_SUFFIXES
from symverify.documents.macros import REQUIRED, Macro, Parameter
from symverify.documents.packages import load
from symverify.documents.project import name_of
from symverify.documents.scanning import Scanning
from symverify.documents.source import Anchor, Source
from symverify.documents.tokens import Text

# Those of Quarto, R Markdown and bookdown, Jupyter Book and Jekyll, MyST, MkDocs, and Sphinx.
_CONFIGURATIONS = (
    *("_quarto.yml", "_quarto.yaml", "_metadata.yml", "_site.yml", "_bookdown.yml", "_output.yml", "_output.yaml"),
    *("_config.yml", "myst.yml", "mkdocs.yml", "mkdocs.yaml", "conf.py"),
)
FRONT_MATTER = re.compile(
    r"\s*---[ \t]*\n(?=(?:#[^\n]*\n|\n)*+(?:[\w-]+ *:|---))(.*?)^(?:---|\.\.\.)[ \t]*$", re.DOTALL | re.MULTILINE
)
_ENDING = r"\.(?:tex|sty|html|js|ya?ml|q?md|txt)"
_TELLING = re.compile(rf"\\|{_ENDING}\b|(?i:macros)|layout:|physics")
_MACRO_KEY = re.compile(r"(?i:.*macros|math)")
_FILE_KEY = re.compile(
    r"(?:include[-_]\w+|in_header|before_body|after_body|extra_javascript|metadata-files|extends|html_js_files|pandoc_args).*"
)
_FILE = re.compile(rf"[\w./ -]+{_ENDING}")
_PAGE_PART = re.compile(r"""\{%-?\s*include\s+["']?([\w./-]+\.html)|<script[^>\n]{0,300}\ssrc=["']([\w./-]+\.js)""")
_PHYSICS = re.compile(r"\[tex\]/physics|\\require\{physics\}")

_STRING = r"""(?:r|String\.raw)?(?:"(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+'|`[^`]*+`)"""
_COMMENT = r"(?<![:\w])//[^\n]*+|/\*.{0,5000}?\*/|\#[^\n]*+"
_MOST_TABLES = 20
_TABLE = re.compile(r"""(?i:macros)["']?\]?\s*[:=]\s*\{""")
_ENTRY = re.compile(
    rf"""{_COMMENT} | (?P<name>\w++|{_STRING}) \s*:\s* (?P<list>\[\s*)? (?P<body>{_STRING}(?:\s*\+\s*{_STRING})*+)
    (?(list) (?:\s*,\s*["']?(?P<count>\d)["']?)? (?:\s*,\s*\[?\s*(?P<default>{_STRING}))? )
    | {_STRING} | \w++ | [{{}}]""",
    re.VERBOSE | re.DOTALL,
)


def read_site(page: Path, scanning: Scanning) -> None:
    """The configurations in the page's folder and above it, so that the nearest has the last word."""
    for folder in reversed(Path(os.path.abspath(page)).parents):
        for name in _CONFIGURATIONS if scanning.project.holds(folder) else ():
            if path := scanning.project.find([folder / name]):
                scanning.site = folder if name != "_metadata.yml" else scanning.site
                scanning.consult(path, read_definitions)
    # Bookdown joins the chapters into one document, which starts with this one.
    index = scanning.site and page.suffix.lower() == ".rmd" and scanning.project.find([scanning.site / "index.Rmd"])
    if index and name_of(index) != name_of(page):
        scanning.consult(index, read_definitions)


def read_definitions(source: Source, scanning: Scanning) -> None:
    """Take the macros from a file of any kind."""
    suffix = Path(source.file).suffix.lower()
    if suffix in (".yml", ".yaml"):
        read_yaml(source, scanning, 0, len(source.text))
    elif suffix in TEX_SUFFIXES and "<script" not in source.text:
        read_macros(source, scanning)
    else:
        front = FRONT_MATTER.match(source.text)
        if front:
            read_yaml(source, scanning, *front.span(1))
        read_page(source, scanning, front.end() if front else 0, len(source.text))


def read_page(source: Source, scanning: Scanning, start: int, end: int) -> None:
    """TeX's definitions and those of MathJax or KaTeX, wherever they stand in a page or a script."""
    text = re.sub(r"(?s)<!--.*?(?:-->|\Z)", "", source.text[start:end])
    for included, script in _PAGE_PART.findall(text):
        _follow([f"_includes/{included}" if included else script], source, scanning)
    if _PHYSICS.search(text):
        load("physics", scanning.macros)
    for table in islice(_TABLE.finditer(text), _MOST_TABLES):
        _read_table(text, table.end(), scanning)
    reached = 0
    for match in DEFINITION.finditer(text):
        if match.start() >= reached:
            definition = text[match.start() : (reached := definition_end(text, match.start()))]
            is_quoted = text[match.start() - 1 : match.start()] == "\\"
            read_macros(Source.of(source.file, definition.replace("\\\\", "\\") if is_quoted else definition), scanning)


def _read_table(text: str, start: int, scanning: Scanning) -> None:
    """An object of JavaScript, or a dictionary of Python. Entries that are computed are left out."""
    depth = 1
    for entry in _ENTRY.finditer(text, start, start + size_limits.FORMULA_CHARACTERS):
        depth += (entry[0] == "{") - (entry[0] == "}")
        if not depth:
            return
        if entry["name"] and depth == 1:
            name = entry["name"] if entry["name"].isalpha() else _value(entry["name"])
            options = [entry["count"] or "", *([_value(entry["default"])] if entry["default"] else [])]
            _define(name, [_value(entry["body"]), *options], scanning)


def _value(literals: str) -> str:
    strings = re.findall(_STRING, literals)
    return "".join(
        string.removeprefix("String.raw").removeprefix("r")[1:-1]
        if string[0] in "rS"
        else re.sub(r"""\\([\\"'])""", r"\1", string[1:-1])
        for string in strings
    )


def _define(name: str, entry: Sequence[str], scanning: Scanning) -> None:
    """`entry` is the body, and then perhaps the number of arguments and the default of the first."""
    body, stated, *default = [*entry, ""] if len(entry) < 2 else entry
    count = int(stated) if stated in tuple("123456789") else max(map(int, re.findall(r"#([1-9])", body)), default=0)
    parameters = [REQUIRED] * count
    if default and count:
        parameters[0] = Parameter("optional", ("[", "]"), tuple(token.text for token in Text(default[0])))
    if re.fullmatch(r"\\*[a-zA-Z0-9]+", name):
        texts = tuple(token.text for token in Text(body))
        scanning.macros.define("\\" + name.lstrip("\\"), Macro(texts, tuple(parameters)))


def read_yaml(source: Source, scanning: Scanning, start: int, end: int) -> None:
    if not _TELLING.search(source.text, start, end):
        return
    entries: dict[tuple[str, ...], list[str]] = {}
    for keys, value, offset in _scalars(source, scanning, start, end):
        named = keys[:-1] if keys[-1:] == ("macro",) else keys
        if len(named) > 1 and _MACRO_KEY.fullmatch(named[-2]) and (named[-2] != "math" or named[-1][:1] == "\\"):
            entries.setdefault(named, []).append(value)
        elif _FILE.fullmatch(name := value.rpartition("=")[2]) and any(map(_FILE_KEY.fullmatch, keys)):
            _follow([name, f"docs/{name}", f"_static/{name}"], source, scanning)
        elif keys[-1:] == ("layout",):
            _follow([f"_layouts/{value}.html"], source, scanning)
        elif "\\" in value or _TABLE.search(value) or _PHYSICS.search(value):
            part = Source(source.file, value, (Anchor(0, *source.position(offset)),))
            if "<" in value or "\\" not in value or _PHYSICS.search(value):
                read_page(part, scanning, 0, len(value))
            elif DEFINITION.search(value):
                read_macros(part, scanning)
    for keys, entry in entries.items():
        _define(keys[-1], entry, scanning)


def _scalars(source: Source, scanning: Scanning, start: int, end: int) -> Iterator[tuple[tuple[str, ...], str, int]]:
    """Each value, with the keys that lead to it and its offset. Tags are not heeded, so nothing is constructed."""
    import yaml

    keys: list[str | None] = []  # None in a mapping that awaits a key, and "" in a list
    try:
        for event in yaml.parse(source.text[start:end], getattr(yaml, "CBaseLoader", yaml.BaseLoader)):
            if isinstance(event, yaml.CollectionStartEvent):
                keys.append(None if isinstance(event, yaml.MappingStartEvent) else "")
                if len(keys) > size_limits.NESTING:
                    raise yaml.YAMLError(f"it is nested deeper than the limit of {size_limits.NESTING}")
                continue
            value = getattr(event, "value", None)
            if isinstance(event, yaml.CollectionEndEvent):
                keys.pop()
            elif keys[-1:] == [None]:
                keys[-1] = value or "?"
                continue
            elif value:
                yield tuple(filter(None, keys)), value, start + getattr(event.start_mark, "index", 0)
            if keys and keys[-1]:
                keys[-1] = None
    except (yaml.YAMLError, UnicodeError) as error:
        place = getattr(error, "problem_mark", None)
        cause = getattr(error, "problem", None) or str(error).partition("\n")[0]
        if "\\" in source.text[start:end] or not start:
            message = f"this is not valid YAML, so any macros from here on were not read: {cause}"
            scanning.warn(source, min(start + (place.index if place else 0), end), message)


def _follow(names: Sequence[str], source: Source, scanning: Scanning) -> None:
    if (path := scanning.locate([name.lstrip("/") for name in names], source)) is not None:
        scanning.consult(path, read_definitions)

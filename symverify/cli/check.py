"""`symverify check`"""

import re
import sys
from argparse import Namespace
from pathlib import Path

from symverify.cli.check_run import Run
from symverify.cli.discovery import NOTES
from symverify.documents import size_limits
from symverify.documents.project import name_of
from symverify.syntax.errors import InputError

# What tells the format of the standard input, if it is not Markdown.
_SIGNS = {
    "stdin.ipynb": rb'\A\W*"(?:cells|metadata|nbformat)"',
    "stdin.tex": rb"(?m)^\W*?(?:% *symverify|\\(?:documentclass|chapter|(?:sub)*section|item|begin\{(?:frame|proof)))",
}


def check(options: Namespace) -> int:
    if options.output and options.output.suffix.lower() in (*NOTES, ".py"):
        raise InputError(f"{options.output}: a report is not written to a file with the ending of a note")
    if options.since is not None and (options.explain or options.write_baseline):
        raise InputError("--since does not go with --explain or --write-baseline")
    texts = _standard_input(options)
    if options.explain:
        from symverify.cli.explain_option import explain

        file, line = options.explain
        options.paths = [file]
        return explain(Run(options, texts).checker, name_of(file), line)
    if options.watch:
        from symverify.cli.watch import watch

        return watch(lambda: Run(options, texts))
    return Run(options, texts).check()


def _standard_input(options: Namespace) -> dict[str, bytes]:
    """Its content by its name, if it is asked for. That name takes the place of `-` among the paths."""
    dash, path = Path("-"), options.stdin_filename
    if dash not in options.paths and path is None:
        return {}
    if options.watch:
        raise InputError("--watch does not go with the standard input")
    if path is not None and path.suffix.lower() not in (*NOTES, ".txt", ".ltx"):
        raise InputError(f"{path}: not a note. The endings are {', '.join(NOTES)}, .txt, .ltx")
    content = sys.stdin.buffer.read(size_limits.NOTEBOOK_BYTES + 1)
    path = path or Path(next((name for name, sign in _SIGNS.items() if re.search(sign, content)), "stdin.md"))
    options.paths = [*(other for other in options.paths if other != dash), path]
    return {name_of(path): content}

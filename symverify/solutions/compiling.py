"""From LaTeX to PDF, through the user's own TeX."""

import re
import shutil
import subprocess
from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory

from symverify.syntax.errors import InputError

_ENGINES = ("pdflatex", "lualatex", "xelatex")
_SECONDS = 120


def compiled(source: str, images: Mapping[str, bytes]) -> tuple[bytes, str]:
    """The PDF and TeX's log. The work is done in a temporary folder, with shell escape off."""
    engine = next(filter(None, map(shutil.which, _ENGINES)), None)
    if engine is None:
        raise InputError(
            "a PDF needs pdflatex, lualatex or xelatex, and none is on the PATH; .tex and .html need no TeX"
        )
    with TemporaryDirectory(prefix="symverify-") as name:
        folder = Path(name)
        for file, content in {"solution.tex": source.encode(errors="replace"), **images}.items():
            (folder / file).write_bytes(content)
        command = [engine, "-no-shell-escape", "-interaction=nonstopmode", "-halt-on-error", "solution.tex"]
        try:
            run = subprocess.run(command, cwd=folder, stdin=subprocess.DEVNULL, capture_output=True, timeout=_SECONDS)
        except (subprocess.TimeoutExpired, OSError) as error:
            raise InputError(f"TeX did not finish: {error}") from None
        log, pdf = run.stdout.decode(errors="replace"), folder / "solution.pdf"
        if run.returncode or not pdf.exists():
            complaint = re.search(r"^! .*(?:\n.+){0,3}", log, re.MULTILINE)
            raise InputError(f"TeX could not compile the document:\n{complaint[0] if complaint else log[-400:]}")
        return pdf.read_bytes(), log

"""How soon the language server answers an edit: python tests/benchmark_server.py [NOTE]

Without a note it generates a chapter of 1,000 steps. Each edit changes a digit of a random step. The first answer is
timed, and compared with the whole check that follows it. CPU time is that of the server and its workers, on Linux.
"""

import asyncio
import contextlib
import json
import random
import re
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from lsprotocol import types as lsp
from pygls.lsp.client import LanguageClient

EDITS = 30


def chapter():
    parts = [r"\documentclass{article}", r"\newcommand{\E}{\mathbb{E}}", r"\begin{document}"]
    for n in range(2, 127):
        parts += [rf"\section{{Part {n}}}"] * (n % 10 == 2)
        parts.append(
            rf"""Let $x > {n}$, and suppose that $X \sim N(\mu, {n})$. Multiplying out,
\begin{{align*}}
(x + {n})^2 - {n}x &= x^2 + {2 * n}x + {n * n} - {n}x \\
&= x^2 + {n}x + {n * n} \\
&\ge {n * n}.
\end{{align*}}
Therefore $\E[(X - \mu)^2] + {n} = {2 * n}$,
and $\frac{{d}}{{dt}} t^{{{n}}} = {n} t^{{{n - 1}}}$ and ${n} \times 3 = {3 * n}$."""
        )
    return "\n\n".join([*parts, r"\end{document}"])


def of_threads(pid, name):
    for thread in Path(f"/proc/{pid}/task").glob("*"):
        with contextlib.suppress(OSError):
            yield (thread / name).read_text().split()


def children(pid):
    return [child for own in of_threads(pid, "children") for child in own]


def cpu_seconds(pid):
    """Of a process and its children."""
    own = sum(int(fields[0]) for fields in of_threads(pid, "schedstat")) / 1e9
    return own + sum(map(cpu_seconds, children(pid)))


async def measure(note):
    command = [sys.executable, "-m", "symverify"]
    report = subprocess.run([*command, "check", "--format", "json", note], capture_output=True).stdout
    steps = [step for step in json.loads(report)["steps"] if Path(step["file"]).resolve() == note]
    client, answers = LanguageClient("benchmark", "1"), asyncio.Queue()
    client.feature(lsp.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)(lambda params: answers.put_nowait(params))
    await client.start_io(*command, "server")
    await client.initialize_async(lsp.InitializeParams(lsp.ClientCapabilities(), root_uri=Path.cwd().as_uri()))
    lines, uri, pid = note.read_text("utf-8").split("\n"), note.as_uri(), client._server.pid
    client.text_document_did_open(lsp.DidOpenTextDocumentParams(lsp.TextDocumentItem(uri, "", 0, "\n".join(lines))))
    await answers.get()
    rng, times, agreed = random.Random(0), [], 0
    digits = [
        (step["line"] - 1, digit.start())
        for step in steps
        if step["line"] == step["last_line"]
        for digit in re.compile(r"\d").finditer(lines[step["line"] - 1], step["column"], step["end_column"] - 1)
    ]
    for version, (line, column) in enumerate(rng.sample(digits, EDITS), 1):
        lines[line] = f"{lines[line][:column]}{int(lines[line][column]) % 9 + 1}{lines[line][column + 1 :]}"
        change = lsp.TextDocumentContentChangeWholeDocument("\n".join(lines))
        wall, cpu = time.perf_counter(), cpu_seconds(pid)
        client.text_document_did_change(
            lsp.DidChangeTextDocumentParams(lsp.VersionedTextDocumentIdentifier(version, uri), [change])
        )
        first = last = await answers.get()
        times.append([time.perf_counter() - wall, cpu_seconds(pid) - cpu])
        while not answers.empty() or await is_busy(pid):
            last = last if answers.empty() else answers.get_nowait()
        times[-1].append(cpu_seconds(pid) - cpu)
        agreed += first.diagnostics == last.diagnostics
    await client.shutdown_async(None)
    client.exit(None)
    await client.stop()
    print(f"{len(steps)} steps; the first answer was the last one too after {agreed} of {EDITS} edits")
    for name, column in zip(
        ["first answer, wall", "first answer, CPU", "whole check, CPU"], zip(*times, strict=True), strict=True
    ):
        ninth = statistics.quantiles(column, n=10)[-1]
        print(f"{name}: median {statistics.median(column):.2f} s, 90% {ninth:.2f} s, most {max(column):.2f} s")


async def is_busy(pid):
    before = cpu_seconds(pid)
    await asyncio.sleep(0.7)
    return cpu_seconds(pid) - before > 0.01


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir("." if sys.argv[1:] else folder):
        if not sys.argv[1:]:
            Path("chapter.tex").write_text(chapter(), "utf-8")
        asyncio.run(measure(Path(sys.argv[1] if sys.argv[1:] else "chapter.tex").resolve()))

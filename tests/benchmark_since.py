"""How well `check --since` tells slips from harmless edits: python tests/benchmark_since.py BOOK... [--slips N]

Each book is copied to a new repository. A slip changes one token of a verified equation. Each miss is printed, since
a few such changes leave the equation true.
"""

import argparse
import contextlib
import io
import json
import random
import re
import shutil
import subprocess
import tempfile
from collections import Counter
from pathlib import Path

from symverify.cli.main import main
from symverify.documents.document import Formula
from symverify.documents.scan import scan_text

SYNONYMS = [
    *[("Thus", "Hence"), ("Therefore", "Consequently"), ("Then", "It follows that"), ("we have", "we find")],
    *[("we get", "we arrive at"), ("Note that", "Observe that"), ("gives", "yields"), ("given by", "equal to")],
]
GREEK = ["alpha", "beta", "theta", "lambda", "mu", "sigma", "epsilon", "delta", "phi", "tau", "eta", "xi", "kappa"]
HEADING = r"(?m)^(?=\\(?:sub)*section|#{1,3} |\\begin\{(?:vb)?frame\})"


def git(*arguments):
    subprocess.run(["git", "-c", "user.name=a", "-c", "user.email=a@example.org", *arguments], check=True)


def check(*arguments):
    with contextlib.redirect_stdout(io.StringIO()) as out, contextlib.redirect_stderr(io.StringIO()):
        main(["check", "--format", "json", "--jobs", "1", *arguments])
    return json.loads(out.getvalue())["steps"]


def failures(*paths):
    return [s for s in check("--since", "HEAD", *paths) if s["was"] or s["status"] in ("refuted", "suspect")]


def read(file):
    return Path(file).read_text("utf-8-sig")


def write(file, text):
    Path(file).write_text(text, "utf-8")


def offset(text, line, column):
    return sum(len(each) + 1 for each in text.split("\n")[: line - 1]) + column - 1


def slip(step, rng):
    """A digit, a sign or a letter of the step is changed. Returns what was done, or None if nothing can be."""
    text = read(step["file"])
    start = offset(text, step["first_line"], step["first_column"])
    pattern = (
        r"\\(?:text\w*|label|tag|math\w+|operatorname|begin|end)\{[^{}]*\}|\\\\\[.*?\]|\\[a-zA-Z]+|\\.|([-+\da-z])"
    )
    tokens = [match for match in re.finditer(pattern, step["text"]) if match[1]]
    if not tokens or text[offset(text, step["line"], step["column"])] != "=":
        return None
    old = (token := rng.choice(tokens))[0]
    others = sorted({match[1] for match in tokens if match[1].isalpha()} - {old}) or ["v" if old == "u" else "u"]
    new = {"+": "-", "-": "+"}.get(old) or (str(int(old) % 9 + 1) if old.isdigit() else rng.choice(others))
    write(step["file"], text[: start + token.start()] + new + text[start + token.end() :])
    return f"{step['text'][: token.start()]}<{old} to {new}>{step['text'][token.end() :]}"


def in_formulas(file, change):
    text = read(file)
    formulas = (block for block in scan_text(text, file).blocks if isinstance(block, Formula))
    for start, end in sorted({formula.span(0, len(formula.text)) for formula in formulas}, reverse=True):
        text = text[:start] + change(text[start:end]) + text[end:]
    write(file, text)


def reword(file, files, rng):
    text = read(file)
    for old, new in SYNONYMS:
        text = re.sub(rf"\b{old}\b", new, text)
    write(file, re.sub(r"\.\n\n(?=[A-Z])", ". This will be of use later.\n\n", text))


def respace(file, files, rng):
    in_formulas(
        file, lambda formula: re.sub(r"(?<=[\w)}]) *([=+]) *(?=[\w\\(])", rng.choice([r"\1", r"  \1 "]), formula)
    )
    Path(file).write_bytes(read(file).replace("\n\n", "\n\n\n").replace("\n", "\r\n").encode())


def rename_symbol(file, files, rng):
    everything = "".join(map(read, files))
    used = Counter(re.findall(rf"\\({'|'.join(GREEK)})(?![a-zA-Z])", read(file)))
    if used:
        old = rng.choice(used.most_common(2))[0]
        new = min(["zeta", "varrho", "upsilon", "iota", "varpi"], key=lambda name: everything.count(f"\\{name}"))
        for each in files:
            write(each, re.sub(rf"\\{old}(?![a-zA-Z])", rf"\\{new}", read(each)))


def cut_section(file, rng):
    """The file's sections without one of them, and that one."""
    parts = re.split(HEADING, read(file))
    return (parts, parts.pop(rng.randrange(1, len(parts) - 1))) if len(parts) > 3 else (parts, "")


def move_section(file, files, rng):
    parts, moved = cut_section(file, rng)
    write(file, "".join([*parts[:-1], moved, parts[-1]]))


def move_to_another_file(file, files, rng):
    parts, moved = cut_section(file, rng)
    if others := [other for other in files if other != file and Path(other).parent == Path(file).parent]:
        write(file, "".join(parts))
        *before, last = re.split(HEADING, read(other := rng.choice(others)))
        write(other, "".join([*before, moved, last] if before else [last, "\n\n", moved]))


def rename_file(file, files, rng):
    path = Path(file)
    inclusion = rf"(\\(?:input|include|subfile)\{{(?:[^}}]*/)?){re.escape(path.stem)}(?=[.}}])"
    for each in Path().rglob("*.tex"):
        text = each.read_text("utf-8", "replace")
        if (new := re.sub(inclusion, r"\1a-new-name", text)) != text:
            write(each, new)
    path.rename(path.with_stem("a-new-name"))


HARMLESS = [reword, respace, rename_symbol, move_section, move_to_another_file, rename_file]


def undo():
    git("checkout", "--quiet", ".")
    git("clean", "--quiet", "--force")


def measure(slips, edits, rng, tally):
    steps = check()
    verified = [step for step in steps if step["status"] in ("proved", "conditional")]
    files = sorted({step["file"] for step in steps})
    made = {None}
    while len(made) <= slips:
        if (change := slip(step := rng.choice(verified), rng)) not in made:
            made.add(change)
            tally["slips"] += 1
            if failures(step["file"]):
                tally["slips that fail"] += 1
            else:
                print(f"missed {step['file']}:{step['line']}: {' '.join(change.split())}", flush=True)
        undo()
    for number in range(10 * edits):
        edit, file = HARMLESS[number % len(HARMLESS)], rng.choice(verified)["file"]
        edit(file, files, rng)
        if edits and subprocess.run(["git", "diff", "--quiet"]).returncode:
            edits -= 1
            tally["harmless edits"] += 1
            tally["harmless edits that pass"] += not (found := failures())
            for step in found:
                print(
                    f"{edit.__name__} {file}: {step['file']}:{step['line']}: {step['message']}", *step["details"][-1:]
                )
        undo()
        if not edits:
            break


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("books", nargs="+", type=Path)
    parser.add_argument("--slips", type=int, default=67, help="for each book")
    parser.add_argument("--edits", type=int, default=18, help="harmless ones for each book")
    parser.add_argument("--seed", type=int, default=0)
    options, tally = parser.parse_args(), Counter()
    for book in options.books:
        with tempfile.TemporaryDirectory() as folder, contextlib.chdir(shutil.copytree(book, Path(folder, "book"))):
            git("init", "--quiet")
            git("add", "--all")
            git("commit", "--quiet", "--allow-empty", "--message", "The book")
            measure(options.slips, options.edits, random.Random(options.seed), tally)
        print(book.name, dict(tally), flush=True)

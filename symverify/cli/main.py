"""The command line. It imports nothing heavy until a command needs it."""

import argparse
import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path

from symverify import __version__
from symverify.syntax.errors import InputError

FORMATS = ("text", "concise", "json", "github", "sarif", "junit", "html")
_STATUSES = """
exit status:
  0  clean
  1  something is refuted or suspect (for prove and compute: is not proved)
  2  it could not run"""
_EXAMPLES = {
    "check": """
  symverify check notes/ derivations/
  symverify check --explain notes/sieves.tex:41
  symverify check --format html -o report.html
  symverify check --since main
  symverify check book/ --write-baseline""",
    "prove": r"""
  symverify prove 'log(1 + x) <= x' --assume 'x > -1'
  symverify prove '\sum_{k=1}^n k = \frac{n(n+1)}{2}' --assume 'n \in \mathbb{N}' -o proof.pdf""",
    "compute": r"""
  symverify compute 'Var(X)' --assume 'f_X(x) = 2x \text{ for } 0 < x < 1'
  symverify compute 'MLE(p)' --assume 'X_1, \dots, X_n \overset{iid}{\sim} \mathrm{Bernoulli}(p)' -o mle.pdf""",
    "analyze": """
  symverify analyze 'theta^2/(1 + theta^4)' -o solution.tex
  symverify analyze '(theta - 0.3)^2 + 0.2*(theta - 0.3)^4' --domain '[-1, 1]'
  symverify analyze 'sigma^2 + (theta - mu)^2' --param theta --assume 'sigma > 0'""",
    "render": """
  symverify render derivations/identifiability.py -o handout.pdf
  symverify render sheet.py --exercise --variants 3 -o sheet.pdf""",
    "server": """
  symverify server""",
}


def _seconds(text: str) -> float:
    from symverify.cli.settings import LONGEST_TIMEOUT, is_timeout

    if not text.replace(".", "", 1).isdecimal() or not is_timeout(float(text)):
        raise argparse.ArgumentTypeError(f"give a number of seconds above 0 and up to {LONGEST_TIMEOUT}")
    return float(text)


def _count(text: str) -> int:
    if not text.isdecimal():
        raise argparse.ArgumentTypeError("give a whole number")
    return int(text)


def _rules(text: str) -> list[str]:
    from symverify.cli.settings import unknown
    from symverify.notes.grade import GRADES

    names = [name.strip() for name in text.split(",")]
    for name in names:
        if complaint := unknown("rule", name, GRADES):
            raise argparse.ArgumentTypeError(complaint)
    return names


def _place(text: str) -> tuple[Path, int]:
    """`FILE:LINE`, or `FILE:LINE:COLUMN` as a report prints it."""
    file, *numbers = text.rstrip(":").rsplit(":", 2)
    if len(numbers) == 2 and not numbers[0].isdecimal():  # a drive letter
        file = f"{file}:{numbers.pop(0)}"
    if not numbers or not numbers[0].isdecimal():
        raise argparse.ArgumentTypeError("give a file and a line, such as notes/sieves.tex:41")
    return Path(file), int(numbers[0])


def _check_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("paths", nargs="*", type=Path, metavar="PATH", help="files, folders or - (default: from the settings, or here)")
    add("--stdin-filename", type=Path, metavar="FILE", help="the file that -, the standard input, stands for")
    form = parser.add_mutually_exclusive_group().add_argument
    form("--format", choices=FORMATS, default="text", help="the form of the report (default: text)")
    form("--diff", action="store_const", const="diff", dest="format", help="print the likely corrections as a patch")
    add("-o", "--output", type=Path, metavar="FILE", help="write the report to a file")
    add("-v", "--verbose", action="store_true", help="list every step, not only the failures and doubts")
    add("--strict", action="store_true", help="also fail doubtful, conditional, numeric, undecided and unread steps")
    add("--disable", type=_rules, action="extend", default=[], metavar="RULE,...", help="turn these rules off")
    mode = parser.add_mutually_exclusive_group().add_argument
    mode("--explain", type=_place, metavar="FILE:LINE", help="show how the steps of a line were read and decided")
    mode("--watch", action="store_true", help="check again whenever a file changes")
    mode("--write-baseline", action="store_true", help="accept the present failures, by recording them in the baseline")
    add("--since", metavar="REF", help="report only what has gone wrong since this git revision")
    add("--config", type=Path, metavar="FILE", help="the settings (default: symverify.toml or pyproject.toml)")
    add("--exclude", action="append", default=[], metavar="PATTERN", help="leave out matching files and folders")
    add("--force-exclude", action="store_true", help="leave out excluded files even if they are named")
    add("--min-verified", type=_count, metavar="N", help="fail if fewer steps are proved or conditional")
    add("--baseline", type=Path, metavar="FILE", help="the accepted failures (default: symverify-baseline.json)")
    add("-j", "--jobs", type=_count, metavar="N", help="how many processes to use (default: one for each core)")
    add("--no-cache", action="store_true", help="neither read nor write the cache")
    add("--cache-dir", type=Path, metavar="DIR", help="where the cache is kept (default: .symverify_cache)")


def _prove_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("claim", metavar="CLAIM", help="in plain notation, or in LaTeX if it has a backslash or a $")
    parser.add_argument("--assume", action="append", default=[], metavar="A", help="a hypothesis; may be repeated")
    parser.add_argument("--method", default="", metavar="NAME", help="the method of the solution, such as chernoff")
    _solution_options(parser)


def _compute_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("term", metavar="TERM", help="in plain notation, or in LaTeX if it has a backslash or a $")
    parser.add_argument("--assume", action="append", default=[], metavar="A", help="a hypothesis; may be repeated")
    _solution_options(parser)


def _analyze_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("risk", metavar="RISK", help="in plain notation, or in LaTeX if it has a backslash or a $")
    add("--param", action="append", default=[], metavar="P", help="a parameter (default: theta, or the only symbol)")
    add("--domain", action="append", default=[], metavar="D", help="an interval, or a relation on the parameters")
    add("--assume", action="append", default=[], metavar="A", help="a hypothesis on the constants")
    add("--target", metavar="POINT", help="where distances are measured from (default: the minimizer)")
    _solution_options(parser)


def _render_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("derivation", type=Path, metavar="DERIVATION.py", help="the file, which is run")
    parser.add_argument("--seed", type=int, metavar="N", help="the variant: it picks the constants that are drawn")
    parser.add_argument("--variants", type=int, metavar="K", help="write K variants, as FILE-1, FILE-2 and so on")
    _solution_options(parser, required=True)


def _solution_options(parser: argparse.ArgumentParser, *, required: bool = False) -> None:
    add = parser.add_argument
    add("-o", "--output", type=Path, required=required, metavar="FILE", help="the solution: .tex, .pdf, .md or .html")
    add("--title", default="", help="the title of the solution")
    add("--exercise", action="store_true", help="leave the solutions out")
    add("--fragment", action="store_true", help=r"write a fragment to \input, without a preamble")
    add("--templates", type=Path, metavar="DIR", help="a folder of templates that override the built-in ones")


def _server_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--stdio", action="store_true", help="changes nothing; some editors pass it")


_MODULES = {"check": "symverify.cli.check", "server": "symverify.server.protocol"}
_COMMANDS = {
    "check": ("check notes and Python derivations", _check_options),
    "prove": ("decide one claim and show why", _prove_options),
    "compute": ("find the value of a term and show how", _compute_options),
    "analyze": ("find a risk's minimizers, excess, gap, separation and best power gap", _analyze_options),
    "render": ("typeset a derivation", _render_options),
    "server": ("run the language server for an editor, over standard input and output", _server_options),
}


def _parser() -> argparse.ArgumentParser:
    layout = argparse.RawDescriptionHelpFormatter
    firsts = "\n".join(examples.splitlines()[1] for examples in _EXAMPLES.values())
    parser = argparse.ArgumentParser(
        "symverify",
        description="Verify derivations, typeset worked solutions and check lecture notes.",
        epilog=f"examples:\n{firsts}\n{_STATUSES}",
        formatter_class=layout,
    )
    parser.add_argument("--version", action="version", version=f"symverify {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, (job, add_options) in _COMMANDS.items():
        epilog = f"examples:{_EXAMPLES[name]}\n{_STATUSES}"
        command = commands.add_parser(
            name,
            help=job,
            description=f"{job[0].upper()}{job[1:]}.",
            epilog=epilog,
            formatter_class=layout,
            allow_abbrev=False,
        )
        add_options(command)
        if name != "server":
            command.add_argument("--timeout", type=_seconds, metavar="SECONDS", help="for each question (default: 5)")
    return parser


def _protected(argument: str) -> str:
    """A formula such as `-x^2` is not an option. A space in front tells argparse so."""
    is_formula = argument[:1] == "-" and argument[:2] not in ("--", "-o") and argument != "-h"
    return f" {argument}" if is_formula else argument


def main(arguments: Sequence[str] | None = None) -> int:
    arguments = sys.argv[1:] if arguments is None else arguments
    if arguments[:1] in (["prove"], ["compute"], ["analyze"]):
        arguments = [_protected(argument) for argument in arguments]
    options = _parser().parse_args(arguments)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    module = import_module(_MODULES.get(options.command, "symverify.cli.commands"))
    try:
        status: int = getattr(module, options.command)(options)
        if not sys.stdout.closed:  # The server closes it.
            sys.stdout.flush()
    except BrokenPipeError:  # the reader of a pipe has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 2
    except (InputError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    except Exception:  # Python's own status would be 1, which says that a step is false.
        sys.excepthook(*sys.exc_info())
        print("error: symverify failed, through a fault of its own", file=sys.stderr)
        return 2
    return status

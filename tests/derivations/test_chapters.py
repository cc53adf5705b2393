"""The chapters in derivations/ pass, and stop passing when any number in their mathematics is changed."""

import ast
import json
import pickle
import re
import shutil
from collections import Counter
from dataclasses import replace
from decimal import Decimal
from functools import cache
from pathlib import Path

import pytest

import symverify as sv
from symverify.api.derivation_files import load
from symverify.budget import within
from symverify.cli.main import main
from symverify.engine import verify, worker
from symverify.solutions import compiling, documents
from symverify.syntax import latex

FOLDER = Path(__file__).parents[2] / "derivations"
CHAPTERS = ["identifiability", "uniform_convergence", "asymptotics", "sieves", "ties"]
STATED = ("claim", "value", "chain")
NUMBER = re.compile(r"(?<![\d._])(?<!_\{)(?<!_\{\d\.)\d+(?:\.\d+)?")
# A change is given longer than any true step needs, so that it does not fail for want of time.
SECONDS = 0.5
# A hypothesis on a sign may be there for the reader, and these other numbers can be changed into something as true.
SIGN = re.compile(r"\\?\w+ > 0|\\forall .* \\ge 0|.* \\to \[0, \\infty\)")
STILL_TRUE = {
    (r"R(\hat\theta_n) - R(\theta^*) = O_p(1/n)", "1"),
    (r"= E[(Y - \mu)^2] + 2(\mu - \theta) E[Y - \mu] + (\mu - \theta)^2", "2"),
    (r"\arg\min_{-1 \le \theta \le 1} R(\theta) = \{0.3\}", "1"),
    (r"\arg\min_{0 \le \theta \le 1} R(\theta) = \{0\}", "1"),
    (r"0 \le E[G_n] \le a_n + E[V_n]", "0"),
    (r"T_0 := \theta_1^2 + \theta_2^2 + \theta_3^2", "2"),
    (r"T_1 := E[Z_1^2 + \theta_2^2 + \theta_3^2]", "2"),
}


def verb(statement):
    call = statement.value if isinstance(statement, ast.Expr) else None
    return call.func.attr if isinstance(call, ast.Call) and isinstance(call.func, ast.Attribute) else ""


def mathematics(statement):
    """The literals of a statement that are formulas or data, each with the offset at which that starts."""
    if verb(statement) in ("text", "show", "plot", "mistake") or not (verb(statement) or type(statement) is ast.Assign):
        return
    reasons = [word.value for word in ast.walk(statement) if isinstance(word, ast.keyword) and word.arg == "because"]
    reasons += [link.elts[1] for link in ast.walk(statement) if verb(statement) == "chain" and type(link) is ast.Tuple]
    for literal in ast.walk(statement):
        if isinstance(literal, ast.Constant) and literal not in reasons and type(literal.value) in (str, int, float):
            named = verb(statement) == "value" and literal is statement.value.args[0]
            yield literal, re.search(r" = | \\approx ", literal.value).end() if named else 0


def changes(literal, start):
    """For each number in a literal, where it is and the literal's other values: the two neighbours first."""
    text = str(literal.value)
    for match in NUMBER.finditer(text, start):
        number = Decimal(match[0])
        unit = Decimal(1).scaleb(number.as_tuple().exponent)
        others = [
            text[: match.start()] + str(new) + text[match.end() :] for new in (number + unit, number - unit, number + 5)
        ]
        yield match[0], others if isinstance(literal.value, str) else [type(literal.value)(other) for other in others]


def scopes(body, around=()):
    """Each statement, with the premises and tools that precede it and the statements that follow in its scope."""
    for place, statement in enumerate(body):
        before = [*around, *(s for s in body[:place] if verb(s) in ("assume", "define") or type(s) is ast.Assign)]
        if isinstance(statement, ast.With):
            yield from scopes(statement.body, before)
        else:
            yield before, statement, [] if verb(statement) in STATED else body[place + 1 :]


class WithoutDisplay(ast.NodeTransformer):
    def visit_Expr(self, statement):
        return ast.Pass(**vars(statement)) if verb(statement) in ("text", "show", "plot") else statement


@cache
def judged(pickled, seconds):
    claim = pickle.loads(pickled)
    verdict = within(seconds, lambda: verify.judge(claim))
    return verdict is not None and replace(claim, verdict=verdict).status == "proved"


def passes(statements, seconds=SECONDS):
    namespace = {"sv": sv}
    try:
        exec(compile(ast.Module(statements, []), "<changed>", "exec"), namespace)
        return all(judged(pickle.dumps(claim), seconds) for claim in namespace["d"].outline.claims)
    except sv.InputError:
        return False


@pytest.fixture
def remembering(monkeypatch):
    """Only what has changed is read or computed again."""
    monkeypatch.setattr(latex, "parse", cache(latex.parse))
    ask, answers = worker.ask, {}

    def remembered(*question, timeout):
        if (key := repr(question)) not in answers:
            answers[key] = ask(*question, timeout=timeout)
        return answers[key]

    monkeypatch.setattr(worker, "ask", remembered)


@pytest.fixture(scope="module", params=CHAPTERS)
def checked(request):
    return verify.verified(load(FOLDER / f"{request.param}.py"), timeout=30)


def test_every_step_is_proved(checked):
    steps = verify.steps(checked)
    assert [(step.line, step.message) for step in steps if step.status not in ("proved", "assumed")] == []
    assert sum(step.message.startswith("false, as expected") for step in steps) > 0


def is_premise(step):
    """A `:=` or a condition. An `=` that is ignored, or taken on trust, counts as a step that is not verified."""
    return step["status"] == "assumed" and (":=" in step["text"] or "condition" in step["message"])


@pytest.mark.parametrize("ending", ["tex", "md"])
def test_the_hand_out_passes_the_check(checked, ending, tmp_path, capsys):
    documents.write(checked, note := tmp_path / f"chapter.{ending}")
    assert main(["check", str(note), "--format", "json", "--no-cache", "--jobs", "1"]) == 0
    report = json.loads(capsys.readouterr().out)
    shown = Counter(step["status"] for step in report["steps"] if step["display"] and not is_premise(step))
    assert report["notices"] == [] and shown.total() > 25 and shown["proved"] >= 0.9 * shown.total()


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")
def test_the_hand_out_compiles_within_the_margins(checked, tmp_path):
    documents.write(checked, tmp_path / "chapter.tex")
    images = {file.name: file.read_bytes() for file in tmp_path.glob("*.pdf")}
    pdf, log = compiling.compiled((tmp_path / "chapter.tex").read_text(encoding="utf-8"), images)
    assert pdf.startswith(b"%PDF") and "Overfull" not in log


def survivors(chapter):
    """The numbers that can be changed unnoticed. A value must fail both ways; a bound may have slack in one."""
    module = WithoutDisplay().visit(ast.parse((FOLDER / f"{chapter}.py").read_text(encoding="utf-8")))
    for before, statement, after in scopes(module.body):
        if verb(statement) in STATED:
            assert passes([*before, statement], 30), f"line {statement.lineno} fails even when it is not changed"
        for literal, start in list(mathematics(statement)):
            original = literal.value
            for number, others in list(changes(literal, start)):
                outcomes = (
                    setattr(literal, "value", other) or passes([*before, statement, *after]) for other in others
                )
                survived = next(outcomes) or next(outcomes) if start else all(outcomes)
                literal.value = original
                if survived:
                    yield str(original), number


@pytest.mark.parametrize("chapter", CHAPTERS)
def test_a_changed_number_fails_the_check(chapter, remembering):
    assert {found for found in survivors(chapter) if not SIGN.fullmatch(found[0])} <= STILL_TRUE

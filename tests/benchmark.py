"""Times each feature through the API, the command line and pytest, beside SymPy and SciPy: python tests/benchmark.py

The inputs are generated, with other numbers in each repetition, so that no cache answers for them. The arguments
`commands`, `api` and `fallback` choose among the tables.
"""

import os
import random
import shutil
import signal
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import chdir, suppress
from pathlib import Path

import mpmath as mp
import sympy as sp
from benchmark_server import children, cpu_seconds
from sympy import stats

import symverify as sv

ROOT = Path(__file__).parent.parent
SYMVERIFY = str(Path(sys.executable).with_name("symverify"))
SYMPY_SECONDS = 10
x, t, u, v = sp.symbols("x t u v", real=True)
p = sp.Symbol("p", positive=True)
k, n = sp.symbols("k n", integer=True, positive=True)


def seconds(work):
    """On Linux the CPU time of this process and its workers, which other jobs disturb less than the clock."""
    clock = time.process_time if sys.platform == "linux" else time.perf_counter
    before, start = sum(map(cpu_seconds, children(os.getpid()))), clock()
    work()
    return clock() - start + sum(map(cpu_seconds, children(os.getpid()))) - before


def identity(left, right):
    return lambda: sv.check(sp.Eq(left, right, evaluate=False)), lambda: sp.simplify((left - right).doit()) == 0


def inequality(slack, variable, domain):
    return lambda: sv.check(sp.Ge(slack, 0, evaluate=False)), lambda: sp.minimum(slack, variable, domain) >= 0


def infimum(risk):
    return lambda: sv.Risk(risk, t).infimum(), lambda: sp.minimum(risk, t).is_number


def least_squares(c, size):
    rng, w = random.Random(c), sp.symbols(f"w:{size}", real=True)
    risk = sum((w[i] + rng.randint(1, 3) * w[i - 1] - c) ** 2 + w[i] ** 2 for i in range(size))
    return lambda: sv.Risk(risk, w, timeout=60).minimizers(), lambda: sp.solve([risk.diff(v) for v in w], w)


def moment(c, order):
    term, law = f"$E[(Y - {c})^{order}]$", [r"Y \sim N(x, p^2)", "p > 0"]
    return lambda: sv.compute(term, law), lambda: stats.E((stats.Normal("Y", x, p) - c) ** order)


def fractions(c, size):
    return identity(sum(1 / ((p + c + i) * (p + c + i + 1)) for i in range(size)), size / ((p + c) * (p + c + size)))


# Each gives a call of symverify and a call of SymPy for the same question.
QUESTIONS = {
    "identity": lambda c: identity(sp.log(1 + sp.exp(c * x)) - sp.log(1 + sp.exp(-c * x)), c * x),
    "identity, 40 fractions": lambda c: fractions(c, 40),
    "inequality": lambda c: inequality(sp.exp(c * x) - 1 - c * x, x, sp.S.Reals),
    "sum": lambda c: identity(sp.Sum((k + c) ** 2, (k, 1, n)), n * (n + 1) * (2 * n + 1) / 6 + c * n * (n + 1 + c)),
    "integral": lambda c: identity(sp.Integral(x**2 * sp.exp(-c * p * x), (x, 0, sp.oo)), 2 / (c * p) ** 3),
    "infimum": lambda c: infimum((t - c) ** 2 + (t - c) ** 4 / 5),
    "least squares, 3 parameters": lambda c: least_squares(c, 3),
    "least squares, 50 parameters": lambda c: least_squares(c, 50),
    "normal moment": lambda c: moment(c, 2),
    "normal moment, order 8": lambda c: moment(c, 8),
}


class _Late(BaseException):
    pass


def _interrupted(call):
    """SymPy can run for ever."""

    def stop(*_):
        raise _Late

    signal.signal(signal.SIGALRM, stop)
    signal.setitimer(signal.ITIMER_REAL, SYMPY_SECONDS)
    with suppress(_Late):
        call()
    signal.setitimer(signal.ITIMER_REAL, 0)


def api():
    print("| API, median of 5 | symverify, ms | SymPy, ms | ratio |\n|---|---|---|---|")
    for name, question in QUESTIONS.items():
        ours, theirs = [], []
        for c in range(2, 8):
            ask, plain = question(c)
            ours.append(seconds(lambda ask=ask: _require(ask().status == "proved")))
            theirs.append(seconds(lambda plain=plain: _interrupted(plain)))
        # The first round pays for imports on both sides.
        a, b = statistics.median(ours[1:]), statistics.median(theirs[1:])
        print(f"| {name} | {1000 * a:.1f} | {'over ' * (b >= SYMPY_SECONDS)}{1000 * b:.0f} | {b / a:.1f} |")


def by_scipy(integrand, penalty, params):
    """Differential evolution on QUADPACK's values, and then mpmath's Newton method to 15 digits."""
    from scipy import integrate, optimize

    body, rest = sp.lambdify([x, *params], integrand, "numpy"), sp.lambdify(params, penalty, "numpy")

    def height(point):
        return rest(*point) + (integrate.quad(body, -30, 30, args=tuple(point))[0] if integrand else 0)

    start = optimize.differential_evolution(height, [(-5, 5)] * len(params), seed=0, tol=1e-6).x
    derivs = [[sp.lambdify([x, *params], part.diff(v), "mpmath") for part in (integrand, penalty)] for v in params]

    def gradient(*point):
        means = [mp.quad(lambda y, f=f: f(y, *point), [-30, -3, 0, 3, 30]) if integrand else 0 for f, _ in derivs]
        return [mean + g(0, *point) for mean, (_, g) in zip(means, derivs, strict=True)]

    with mp.workdps(20):
        return list(mp.findroot(gradient, list(start)))


def normal(mean):
    return sp.exp(-((x - mean) ** 2) / 2) / sp.sqrt(2 * sp.pi)


def rows(c):
    rng = random.Random(c)
    return [[sp.Rational(rng.randint(-30, 30), 10) for _ in range(3)] for _ in range(12)]


# Each gives an integrand, the rest of the risk, and the parameters.
NO_CLOSED_FORM = {
    "Cauchy loss under a mixture": lambda c: (sp.log(1 + (x - t) ** 2) * (c * normal(-2) + normal(3)), sp.S.Zero, [t]),
    "population logistic risk, 2 weights": lambda c: (
        sp.log(1 + sp.exp(-t - u * x)) * normal(1) + c * sp.log(1 + sp.exp(t + u * x)) * normal(-1),
        sp.S.Zero,
        [t, u],
    ),
    "ridge logistic regression, 3 weights": lambda c: (
        sp.S.Zero,
        sum(sp.log(1 + sp.exp(-a * t - b * u - d * v)) for a, b, d in rows(c)) + t**2 + u**2 + v**2,
        [t, u, v],
    ),
    "Welsch regression, 2 weights": lambda c: (
        sp.S.Zero,
        sum(-sp.exp(-((b - t - a * u) ** 2)) for a, b, _ in rows(c)) + (t**2 + u**2) / 10,
        [t, u],
    ),
}


def fallback():
    print("| minimizer to 15 digits, median of 5 | symverify, ms | proved | SciPy and mpmath, ms | the same point |")
    print("|---|---|---|---|---|")
    for name, question in NO_CLOSED_FORM.items():
        ours, theirs, proved, same = [], [], [], []
        for c in range(2, 8):
            integrand, rest, params = question(c)
            risk = sv.Risk(rest + (integrand and sp.Integral(integrand, (x, -sp.oo, sp.oo))), params, digits=15)
            found = []
            ours.append(seconds(lambda risk=risk, found=found: found.append(risk.minimizers())))
            theirs.append(seconds(lambda own=(integrand, rest, params), found=found: found.append(by_scipy(*own))))
            (point,) = found[0].value
            proved.append(found[0].status == "proved")
            same.append(all(abs(a - b) < 1e-13 for a, b in zip(sp.flatten([point]), found[1], strict=True)))
        a, b = statistics.median(ours[1:]), statistics.median(theirs[1:])
        print(f"| {name} | {1000 * a:.0f} | {sum(proved[1:])} of 5 | {1000 * b:.0f} | {sum(same[1:])} of 5 |")


def _require(condition):
    if not condition:
        raise SystemExit("a benchmark did not give the expected result")


def section(c):
    return rf"""
\section{{Round {c}}}
Let $Y$ have mean $\mu$ and variance $\sigma^2 > 0$, and define the risk $R(\theta) = \theta^2 + {c}\theta + 1$. Then
\begin{{align*}}
  R(\theta + 1) - R(\theta) &= (\theta + 1)^2 - \theta^2 + {c} \\
    &= 2\theta + {c + 1}.
\end{{align*}}
Its slope is $R'(\theta) = 2\theta + {c}$, which vanishes when $2\theta = -{c}$. We also have
\[ E[(Y - {c})^2] = \sigma^2 + (\mu - {c})^2 \ge \sigma^2. \]
For $x > 0$ recall that $\log({c} x) \le {c} x - 1$, and note that ${c}/8 = {c / 8}$.
"""


def write(folder, files, sections):
    folder.mkdir()
    for i in range(files):
        (folder / f"part{i}.tex").write_text("".join(section(2 + i * sections + j) for j in range(sections)))
    return folder.name


def proof(length):
    """A theorem, and a proof in which each line rests on the one before."""
    lines = [
        rf"Let $a_{{{i}}} = a_{{{i - 1}}} + (x - {i})^2 + 1$. Then \[ a_{{{i}}} \ge a_{{{i - 1}}} + 1 \ge {i}. \]"
        for i in range(1, length + 1)
    ]
    claim = rf"\begin{{theorem}} Let $a_0 \ge 0$. Then $a_{{{length}}} \ge {length}$. \end{{theorem}}"
    Path(name := f"proof{length}.tex").write_text("\n".join([claim, r"\begin{proof}", *lines, r"\end{proof}"]))
    return name


def sheet(exercises):
    Path(name := f"sheet{exercises}.py").write_text(
        rf"""import symverify as sv
d = sv.Derivation("Sheet")
for c in range(1, {exercises} + 1):
    with d.exercise(f"Find the mean square about {{c}}.", draw={{"r": range(2, 10)}}):
        d.assume(r"X \sim \mathrm{{Exponential}}(r)")
        d.solve(f"$E[(X - {{c}})^2]$")
"""
    )
    return name


def command(*args, repeat=3):
    """The median time and CPU time of a command, and the most memory that one of its processes took."""
    times, work, peak = [], [], 0
    for _ in range(repeat):
        start, before = time.perf_counter(), sum(os.times()[2:4])
        process = subprocess.Popen(args, stdout=subprocess.DEVNULL)
        if hasattr(os, "wait4"):
            _, status, usage = os.wait4(process.pid, 0)
            process.returncode, peak = os.waitstatus_to_exitcode(status), max(peak, usage.ru_maxrss)
        _require(process.wait() == 0)
        times.append(time.perf_counter() - start)
        work.append(sum(os.times()[2:4]) - before)
    megabytes = peak >> (20 if sys.platform == "darwin" else 10)
    return f"{statistics.median(times):.2f} | {statistics.median(work):.2f} | {megabytes or ''}"


def commands():
    folder = Path.cwd()
    shutil.copytree(ROOT / "derivations", folder / "derivations")
    lecture, small = write(folder / "lecture", 1, 6), write(folder / "small", 1, 60)
    long, many = write(folder / "long", 1, 600), write(folder / "many", 100, 6)
    check, pytest = (SYMVERIFY, "check"), (sys.executable, "-m", "pytest", "-q", "--symverify")

    def edited():
        command(*check, lecture, repeat=1)
        with (folder / lecture / "part0.tex").open("a") as note:
            note.write("Finally, \\[ (a + b)^2 - (a - b)^2 = 4ab. \\]\n")
        return command(*check, lecture, repeat=1)

    rows = {
        "`python -c 'import sympy'`": lambda: command(sys.executable, "-c", "import sympy"),
        "`symverify --help`": lambda: command(SYMVERIFY, "--help"),
        "`prove`": lambda: command(SYMVERIFY, "prove", "log(1 + x) <= x", "--assume", "x > -1"),
        "`compute`": lambda: command(SYMVERIFY, "compute", "Var(X)", "--assume", r"X \sim \mathrm{Poisson}(3)"),
        "`analyze`": lambda: command(SYMVERIFY, "analyze", "theta^2 + theta^4"),
        "`render`, one chapter": lambda: command(SYMVERIFY, "render", "derivations/ties.py", "-o", "ties.tex"),
        "`render`, a key of 5 exercises": lambda: command(SYMVERIFY, "render", sheet(5), "-o", "key.md", repeat=1),
        "`render`, a key of 50 exercises": lambda: command(SYMVERIFY, "render", sheet(50), "-o", "key.md", repeat=1),
        "`check derivations`, no cache": lambda: command(*check, "derivations", "--strict", "--no-cache", repeat=1),
        "`check`, 6 sections, no cache": lambda: command(*check, lecture, "--no-cache"),
        "the same after one new formula": edited,
        "the same unchanged": lambda: command(*check, lecture),
        "`check`, 60 sections": lambda: command(*check, small, "--no-cache", repeat=1),
        "`check`, 600 sections in one file": lambda: command(*check, long, "--no-cache", repeat=1),
        "`check`, 600 sections in 100 files": lambda: command(*check, many, "--no-cache", repeat=1),
        "`check`, a proof of 30 lines": lambda: command(*check, proof(30), "--no-cache", repeat=1),
        "`check`, a proof of 300 lines": lambda: command(*check, proof(300), "--no-cache", repeat=1),
        "`pytest --symverify`, 60 sections": lambda: command(*pytest, small, repeat=1),
        "`pytest --symverify`, 600 sections": lambda: command(*pytest, many, repeat=1),
    }
    print("| command | seconds | CPU seconds | largest process, MB |\n|---|---|---|---|")
    for name, row in rows.items():
        print(f"| {name} | {row()} |", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
        for table in (commands, api, fallback):
            if table.__name__ in sys.argv[1:] or not sys.argv[1:]:
                table()
                print()

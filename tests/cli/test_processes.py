"""The command as a process: several at once, killed workers, Ctrl-C and --watch."""

import json
import os
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import pytest

COMMAND = [sys.executable, "-m", "symverify"]
MANY = {f"{n}.md": "".join(f"We get ${n} + {k} = {n + k + (k == 7)}$.\n\n" for k in range(1, 60)) for n in range(1, 9)}
linux = pytest.mark.skipif(sys.platform != "linux", reason="finds the workers through /proc")


def start(*arguments):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return subprocess.Popen([*COMMAND, "check", *arguments], **pipes)


def workers_of(process):
    while process.poll() is None:
        if children := Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split():
            return [int(child) for child in children]
        time.sleep(0.005)
    raise AssertionError("no worker was started")


def test_one_job_and_many_and_two_runs_at_once_agree(author):
    author.write(MANY)
    runs = [start("--format", "json", "--jobs", jobs) for jobs in ("1", "3")]
    first, second = (run.communicate()[0] for run in runs)
    assert first == second == author.check("--format", "json").out
    assert json.loads(first)["summary"]["refuted"] == 8


@linux
def test_the_work_of_a_killed_worker_is_done_again(author):
    author.write(MANY)
    run = start("--jobs", "1")
    os.kill(workers_of(run)[0], signal.SIGKILL)
    out, error = run.communicate()
    assert (run.returncode, error) == (1, "")
    assert "464 proved, 8 refuted" in out


@linux
def test_ctrl_c_leaves_no_process_and_no_stale_verdict(author):
    author.write(MANY)
    # A shell starts its background jobs with Ctrl-C ignored, and a child would inherit that.
    inherited = signal.signal(signal.SIGINT, signal.default_int_handler)
    run = start("--jobs", "1")
    signal.signal(signal.SIGINT, inherited)
    workers = workers_of(run)
    run.send_signal(signal.SIGINT)
    assert (*run.communicate(), run.returncode) == ("", "", 130)
    assert not any(Path(f"/proc/{worker}").exists() for worker in workers)
    assert "464 proved, 8 refuted" in author.check().out


def test_watch_follows_an_included_file(author):
    author.write({"a.tex": r"\usepackage{my} We get $\two + 1 = 3$.", "my.sty": r"\def\two{2}"})
    with start("--watch", "--format", "concise") as run:
        watchdog = threading.Timer(120, run.kill)
        watchdog.start()
        try:
            assert "1 proved" in run.stdout.readline()
            author.write({"my.sty": r"\def\two{22}"})
            assert "refuted" in run.stdout.readline()
        finally:
            watchdog.cancel()
            run.terminate()


def test_help_imports_nothing_heavy():
    out = subprocess.run([sys.executable, "-X", "importtime", *COMMAND[1:], "--help"], capture_output=True, text=True)
    assert "examples:" in out.stdout
    assert not any(name in out.stderr for name in ("sympy", "symverify.core", "symverify.notes"))

"""One pass of `symverify check` over the files."""

import os
import sys
import time
from argparse import Namespace
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from symverify.cli.baseline import Baseline
from symverify.cli.cache import Cache
from symverify.cli.checker import Checker
from symverify.cli.discovery import NOTES, discover, is_excluded
from symverify.cli.formats import data, github
from symverify.cli.formats.text import text
from symverify.cli.report import Report, counted
from symverify.cli.settings import Settings, cores, load_settings
from symverify.documents.project import name_of
from symverify.engine.files import replace_file
from symverify.syntax.errors import InputError


class Run:
    """One pass over the files, with the settings as they are now. `texts` are read in place of files."""

    def __init__(self, options: Namespace, texts: Mapping[str, bytes]) -> None:
        self.options = options
        self.settings = settings = _overridden(load_settings(options.paths, options.config), options)
        configured = [settings.folder / path for path in settings.paths]
        self.paths: list[Path] = options.paths or configured or [Path()]
        saved = [path for path in self.paths if name_of(path) not in texts]
        self._found = discover(saved, settings, force_exclude=options.force_exclude)
        unsaved = [name for name in texts if not (options.force_exclude and is_excluded(Path(name), settings))]
        self.files = sorted({*self._found.files, *unsaved})
        cache = Cache(None if options.no_cache else settings.folder / settings.cache_dir)
        self.checker = Checker(self.paths, settings, cache, options.jobs or cores())
        self.checker.project.texts = texts
        whole = all(any(path.resolve().is_relative_to(given.resolve()) for given in self.paths) for path in configured)
        self._min_verified = settings.min_verified if whole or options.min_verified else 0

    def check(self) -> int:
        started, options = time.perf_counter(), self.options
        if self._found.warning:
            print(f"warning: {self._found.warning}", file=sys.stderr)
        if not self.files and not options.force_exclude:
            places = ", ".join(name_of(path) for path in self.paths)
            raise InputError(f"no notes in {places}: looked for {', '.join(NOTES)}")
        if options.output and name_of(options.output) in self.files:
            raise InputError(f"{options.output} is being checked, so the report is not written to it")
        if options.baseline and not options.write_baseline and not options.baseline.exists():
            raise InputError(f"{options.baseline}: no such baseline. Make it with --write-baseline")
        baseline = Baseline(self.settings.folder / self.settings.baseline)
        revision = None
        if options.since is not None:
            from symverify.cli.revision import Revision

            revision = Revision(options.since, self.paths[0])
        report = self.checker.check(self.files)
        report = replace(report, min_verified=self._min_verified, texts=self.checker.project.texts)
        if options.write_baseline and report.exit_status < 2:
            baseline.write(report)
            print(f"wrote {counted(len(report.findings), 'failure')} to {name_of(baseline.path)}", file=sys.stderr)
        report = baseline.apply(report)
        if revision is not None:
            from symverify.cli.since import since

            report = since(revision, report, self.checker, self.paths)
        self._show(report, time.perf_counter() - started)
        return report.exit_status

    def _show(self, report: Report, seconds: float) -> None:
        form, output = self.options.format, self.options.output
        content = self._formatted(report)
        totals = f"error: {report.shortfall}\n" * bool(report.shortfall) + report.totals
        for_people = form in ("text", "concise", "github")
        if output is not None:
            replace_file(output, f"{content!s}{totals}\n" if for_people else content)
        elif isinstance(content, bytes):
            sys.stdout.buffer.write(content)
        elif for_people:
            sys.stdout.write(content)
        else:
            sys.stdout.write(content.encode("ascii", "xmlcharrefreplace").decode())
        print(f"{totals} ({seconds:.1f} s)", file=sys.stdout if for_people or output else sys.stderr, flush=True)
        if form == "github" and (summary := os.environ.get("GITHUB_STEP_SUMMARY")):
            with open(summary, "a", encoding="utf-8") as file:
                file.write(github.summary(report))

    def _formatted(self, report: Report) -> str | bytes:
        form = self.options.format
        if form == "diff":
            from symverify.cli.formats.patch import patch

            return patch(report)
        if form == "html":
            from symverify.cli.formats.page import page

            return page(report, self.checker)
        if form in ("text", "concise"):
            colour = self.options.output is None and sys.stdout.isatty() and not os.environ.get("NO_COLOR")
            return text(report, concise=form == "concise", everything=self.options.verbose, colour=colour)
        return {"json": data.as_json, "sarif": data.sarif, "junit": data.junit, "github": github.annotations}[form](
            report
        )


def _overridden(settings: Settings, options: Namespace) -> Settings:
    """The command line has the last word. Its paths start from the working folder."""
    return replace(
        settings,
        exclude=(*settings.exclude, *options.exclude),
        disable=(*settings.disable, *options.disable),
        timeout=float(options.timeout or settings.timeout),
        strict=options.strict or settings.strict,
        min_verified=settings.min_verified if options.min_verified is None else options.min_verified,
        baseline=os.path.abspath(options.baseline) if options.baseline else settings.baseline,
        cache_dir=os.path.abspath(options.cache_dir) if options.cache_dir else settings.cache_dir,
    )

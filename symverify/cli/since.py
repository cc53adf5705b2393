"""`symverify check --since REF`: what a change did."""

import os
import re
from collections import Counter
from contextlib import chdir, suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory

from symverify.cli.checker import Checker
from symverify.cli.discovery import NOTES, discover
from symverify.cli.formats.text import one_line
from symverify.cli.pairing import Pairing, tokens_of
from symverify.cli.report import Report, fails
from symverify.cli.revision import Revision
from symverify.cli.settings import Settings, find_settings
from symverify.core.status import RAISED, VERIFIED, Status
from symverify.documents.project import name_of
from symverify.documents.scan import SETTINGS
from symverify.documents.source import Source
from symverify.engine.step import Place, Step
from symverify.syntax.errors import InputError

_SENTENCE_END = re.compile(r"[.!?]\s|\n\s*\n|(?<=-->)|(?=<!--)|^(?=%)|^%.*", re.MULTILINE)


def since(revision: Revision, report: Report, checker: Checker, paths: list[Path]) -> Report:
    """The report, with the findings that the revision had ignored, and the steps that lost their proof failing."""
    with TemporaryDirectory(prefix="symverify-") as temporary:
        folder = Path(temporary).resolve()
        read = [Path(name) for name in checker.project.seen]
        endings = {*NOTES, ".sty", ".cls", ".toml", *(path.suffix.lower() for path in read)}
        revision.write_to(folder, endings)
        revision.add_unversioned(folder, read)
        old, texts = _earlier(revision, folder, checker, paths)
    return _Comparison(revision.name, old, report, texts, _texts(checker, report)).report()


def _earlier(revision: Revision, folder: Path, checker: Checker, paths: list[Path]) -> tuple[Report, dict[str, str]]:
    """The check of the revision's copy in `folder`, from the same place in it, and the texts that it read."""

    def there(path: Path) -> Path:
        path = Path(os.path.realpath(path.parent), path.name) if path.is_file() else path.resolve()
        return folder / path.relative_to(revision.top) if path.is_relative_to(revision.top) else folder

    here, paths = there(Path()), list(map(there, paths))
    settings = replace(checker.settings, folder=there(checker.settings.folder))
    here.mkdir(parents=True, exist_ok=True)
    with chdir(here):
        settings = _as_they_were(settings, paths)
        files = discover([path for path in paths if path.exists()], settings).files
        # A note that is gone may have been renamed to one of those that are checked.
        notes = map(Path, discover([folder], settings).files)
        files += [name_of(n) for n in notes if not (revision.top / n.absolute().relative_to(folder)).exists()]
        earlier = Checker([folder], settings, checker.cache, checker.jobs)
        # An unchanged note is not read again. The others are of no use to a later run, which has another folder.
        earlier.notes, earlier.stores_notes = dict(checker.notes), False
        report = earlier.check(sorted({name for name in files if not name.lower().endswith(".py")}))
        return report, _texts(earlier, report)


def _as_they_were(settings: Settings, paths: list[Path]) -> Settings:
    """What the notes mean is the revision's to say, if it had settings. How they are judged is today's."""
    with suppress(InputError):
        if old := find_settings(paths):
            macros = tuple(str(old.folder / name) for name in old.macros)
            settings = replace(settings, macros=macros, assume=old.assume)
    return replace(settings, macros=tuple(name for name in settings.macros if (settings.folder / name).exists()))


def _texts(checker: Checker, report: Report) -> dict[str, str]:
    files = {*report.files, *(place.file for step in report.steps for place in step.stated_at)}
    texts = {file: checker.project.peek(Path(file)) for file in sorted(files)}
    return texts | {SETTINGS: "".join(f"% {formula}\n" for formula in checker.settings.assume)}


class _Comparison:
    def __init__(self, name: str, old: Report, new: Report, before: dict[str, str], after: dict[str, str]) -> None:
        self._name, self._old, self._new, self._before, self._after = name, old, new, before, after
        self._pairing = Pairing(old.steps, new.steps)
        self._numbers = {step.place: number for number, step in enumerate(old.steps)}

    def report(self) -> Report:
        steps = list(self._new.steps)
        for old, new in self._pairing.later.items():
            steps[new] = self._compared(old, steps[new])
        known, notices = Counter(notice.message for notice in self._old.notices), []
        for notice in self._new.notices:
            known[notice.message] -= 1
            if notice.fatal or known[notice.message] < 0:
                notices.append(notice)
        return replace(self._new, steps=steps, notices=notices)

    def _compared(self, number: int, step: Step) -> Step:
        old = self._old.steps[number]
        if self._is_lost(number) and (cause := self._cause(number)):
            message = f"{old.status} at {self._name}, but no longer: {step.message}".rstrip(": ")
            return replace(step, was=old.status.value, message=message, details=(*step.details, cause))
        is_finding = step.status in RAISED or fails(step, self._new.strict)
        # As in a baseline, a step that was only unsettled is news once a rule raises it.
        was_so = old.status in RAISED if step.status in RAISED else fails(old, self._new.strict)
        if is_finding and was_so and not self._pairing.is_edited(number):
            return replace(step, status=Status.IGNORED, message=f"as at {self._name} ({step.status}: {step.message})")
        return step

    def _is_lost(self, number: int) -> bool:
        new = self._pairing.later.get(number)
        is_settled = new is None or self._new.steps[new].status in (*VERIFIED, Status.IGNORED)
        return self._old.steps[number].status in VERIFIED and not is_settled

    def _cause(self, number: int) -> str:
        """The edit to the step or to what it rested on. Without one its old proof stands, found again or not."""
        pairing, old = self._pairing, self._old.steps[number]
        if pairing.is_edited(number):
            return f"it was {one_line(old.text)}"
        grounds = [self._numbers[place] for place in old.follows_from if place in self._numbers]
        if number and not old.sides[0]:  # It goes on from the display before it.
            grounds.append(number - 1)
        for ground in grounds:
            premise = self._old.steps[ground]
            is_dropped = ground not in pairing.later and ground not in pairing.recut and premise.status not in VERIFIED
            if is_dropped or (pairing.is_edited(ground) and not self._is_lost(ground)):
                return f"it rested on {one_line(premise.text)}, which was {'removed' if is_dropped else 'edited'}"
        changed = next(filter(None, map(self._changed_sentence, old.stated_at)), "")
        return changed and f"it rested on this, which was changed: {changed}"

    def _changed_sentence(self, place: Place) -> str:
        """The sentence or directive at this place of the revision, if the notes now have it less often."""
        text = self._before[place.file]
        offset = Source.of(place.file, text).offset(place.line, place.column)
        cuts = [0, *(cut for match in _SENTENCE_END.finditer(text) for cut in match.span()), len(text) + 1]
        sentence = text[max(cut for cut in cuts if cut <= offset) : min(cut for cut in cuts if cut > offset)]
        before, after = self._bare_texts
        return one_line(sentence)[:200] if after.count(bare := self._bare(sentence)) < before.count(bare) else ""

    @cached_property
    def _bare_texts(self) -> list[str]:
        return [self._bare("\n".join(texts.values())) for texts in (self._before, self._after)]

    def _bare(self, text: str) -> str:
        """Without the layout, and without the names that were renamed."""
        renamings = (renaming for names in self._pairing.renamed.values() for renaming in names.items())
        names = {token for name, replacement in renamings for token in (name, *replacement)}
        return "".join(token for token in tokens_of(text) if token not in names)

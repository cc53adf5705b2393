"""The Language Server Protocol: documents in, and diagnostics, hovers and code actions out."""

import asyncio
import os
import re
from argparse import Namespace
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlparse

from lsprotocol import types as lsp
from pygls.lsp.server import LanguageServer
from pygls.uris import to_fs_path
from pygls.workspace import TextDocument

from symverify import __version__
from symverify.cli.checker import grace
from symverify.cli.formats.text import headline, printable
from symverify.cli.report import fails
from symverify.core.status import RAISED, Status
from symverify.documents.project import name_of, read_text
from symverify.engine import worker
from symverify.engine.step import Step
from symverify.notes.explain import explain, missing_assumption
from symverify.server.actions import actions
from symverify.server.buffers import Buffer
from symverify.server.live import Found, Result
from symverify.server.session import Session

_ERROR, _WARNING = lsp.DiagnosticSeverity.Error, lsp.DiagnosticSeverity.Warning
_CHANGES = [
    f"{kind}Document/did{change}" for kind in ("text", "notebook") for change in ("Open", "Change", "Save", "Close")
]
# For a document that has no file yet.
_ENDINGS = {"latex": ".tex", "tex": ".tex", "markdown": ".md", "quarto": ".qmd", "rmd": ".rmd"}
_POLL_SECONDS = 0.02
_MOST_STEPS = 20  # of a selection, for which actions are sought


class Server(LanguageServer):
    def __init__(self) -> None:
        cells = lsp.NotebookDocumentFilterWithCells([lsp.NotebookCellLanguage("markdown")])
        notebooks = lsp.NotebookDocumentSyncOptions([cells])
        super().__init__("symverify", __version__, notebook_document_sync=notebooks)
        self._session = Session(lambda result: self._in_loop(self._publish, result))
        self._in_loop: Callable[..., Any]
        # pygls marks its handlers, which it cannot do to a bound method.
        self.feature(lsp.INITIALIZE)(lambda params: self._start())
        for method in _CHANGES:
            self.feature(method)(lambda params: self._synchronize())

        @self.feature(lsp.TEXT_DOCUMENT_HOVER)
        async def hover(params: lsp.HoverParams) -> lsp.Hover | None:
            return await self._hover(params)

        @self.feature(lsp.TEXT_DOCUMENT_CODE_ACTION, lsp.CodeActionOptions([lsp.CodeActionKind.QuickFix]))
        async def code_action(params: lsp.CodeActionParams) -> list[lsp.CodeAction]:
            return await self._actions(params)

    def _start(self) -> None:
        """The workspace is the working folder, as if `check` were run there."""
        roots = [self.workspace.root_path, *(to_fs_path(folder.uri) for folder in self.workspace.folders.values())]
        os.chdir(next((root for root in roots if root and os.path.isdir(root)), "."))
        self._in_loop = asyncio.get_running_loop().call_soon_threadsafe
        self._session.start()

    def _synchronize(self) -> None:
        old, new = self._session.buffers, {}
        for name, parts, cells in self._documents():
            known = old.get(name)
            state = {part.uri: part.version for part in parts}, [part.source for part in parts]
            is_same = known is not None and (known.versions, known.sources) == state
            new[name] = old[name] if is_same else Buffer(name, parts, self.workspace.position_codec, cells=cells)
        shown = {uri for buffer in new.values() for uri in buffer.versions}
        for uri in {uri for buffer in old.values() for uri in buffer.versions} - shown:
            self.text_document_publish_diagnostics(lsp.PublishDiagnosticsParams(uri, []))
        self._session.update(new)

    def _documents(self) -> Iterator[tuple[str, list[TextDocument], bool]]:
        """The name of each open file, its text documents, and whether they are the cells of a notebook."""
        workspace = self.workspace
        for notebook in workspace.notebook_documents.values():
            cells = [unquote(cell.document) for cell in notebook.cells if cell.kind == lsp.NotebookCellKind.Markup]
            if parts := [workspace.text_documents[cell] for cell in cells if cell in workspace.text_documents]:
                yield _name(notebook.uri, ".ipynb"), parts, True
        for document in workspace.text_documents.values():
            if workspace.get_notebook_document(cell_uri=document.uri) is None:
                yield _name(document.uri, _ENDINGS.get(document.language_id or "", "")), [document], False

    def _publish(self, result: Result) -> None:
        buffer = result.buffer
        if self._session.buffers.get(buffer.name) is not buffer:
            return
        found: dict[str, list[lsp.Diagnostic]] = {uri: [] for uri in buffer.versions}
        for step in (each.step for each in result.found if _is_finding(each.step, result)):
            found[buffer.uri(step.line)].append(_diagnostic(step, result))
        for notice in result.notices:
            is_here = notice.file == buffer.name
            line, column, message = (
                (notice.line, notice.column, notice.message) if is_here else (1, 1, headline(notice))
            )
            span, level = buffer.range(line, column, line, column + 1), _ERROR if notice.fatal else _WARNING
            found[buffer.uri(line)].append(lsp.Diagnostic(span, printable(message), level, source="symverify"))
        for uri, diagnostics in found.items():
            self.text_document_publish_diagnostics(lsp.PublishDiagnosticsParams(uri, diagnostics, buffer.versions[uri]))

    async def _at(self, uri: str, span: lsp.Range) -> tuple[Result, list[Found]] | None:
        """The steps that touch a range, once they are checked. Of two that share a side, the one before it is first."""
        buffer = next((buffer for buffer in self._session.buffers.values() if uri in buffer.versions), None)
        while buffer is not None and self._session.is_checking(buffer):
            result = self._session.results.get(buffer.name)
            if result is not None and result.buffer is buffer:
                here = [each for each in result.found if each.entry and _touches(each.step, buffer, uri, span)]
                if here or result.whole:
                    return (result, here) if here else None
            await asyncio.sleep(_POLL_SECONDS)
        return None

    async def _hover(self, params: lsp.HoverParams) -> lsp.Hover | None:
        if not (found := await self._at(params.text_document.uri, lsp.Range(params.position, params.position))):
            return None
        result, here = found
        step, entry, _ = next(
            (each for each in reversed(here) if _span(each.step, result.buffer).start <= params.position), here[0]
        )
        story = await _in_worker(explain, result, entry, step)
        lines = printable(story or "\n  ".join([headline(step), *step.details])).splitlines()
        text = "\n".join([lines[0].removeprefix("{}:{}:{}: ".format(*step.place)), *lines[1:]])
        # As code, since the note's own text must not be read as Markdown.
        fence = "`" * max(3, 1 + max(map(len, re.findall("`+", text)), default=0))
        abilities = self.client_capabilities.text_document
        if abilities and abilities.hover and lsp.MarkupKind.Markdown in (abilities.hover.content_format or ()):
            return lsp.Hover(lsp.MarkupContent(lsp.MarkupKind.Markdown, f"{fence}text\n{text}\n{fence}"))
        return lsp.Hover(lsp.MarkupContent(lsp.MarkupKind.PlainText, text))

    async def _actions(self, params: lsp.CodeActionParams) -> list[lsp.CodeAction]:
        if not (found := await self._at(params.text_document.uri, params.range)):
            return []
        result, here = found
        offers: dict[object, lsp.CodeAction] = {}
        for each in here[:_MOST_STEPS]:
            step, assumption = each.step, each.step.assume
            if not assumption and step.status in (Status.UNDECIDED, *RAISED):
                assumption = await _in_worker(missing_assumption, result, each.entry)
            is_finding = _is_finding(step, result)
            for title, edit in actions(each, assumption, is_finding=is_finding):
                buffer = self._session.buffers.get(edit.file) or self._saved(edit.file)
                change = lsp.WorkspaceEdit({buffer.uri(edit.line): [buffer.change(edit)]})
                mended = [_diagnostic(step, result)] * is_finding
                action = lsp.CodeAction(title, lsp.CodeActionKind.QuickFix, mended, edit is step.repair, edit=change)
                offers.setdefault(edit, action)
        return list(offers.values())

    def _saved(self, name: str) -> Buffer:
        """A repair may lie in a file that is not open."""
        document = TextDocument(Path(name).absolute().as_uri(), read_text(Path(name)))
        return Buffer(name, [document], self.workspace.position_codec)


def _name(uri: str, ending: str) -> str:
    """`ending` is for a document that is no file, such as a new one or an old revision."""
    path = to_fs_path(uri := printable(uri))
    return name_of(path) if path else f"{urlparse(uri).scheme}-{Path(urlparse(uri).path).stem}{ending}"


def _is_finding(step: Step, result: Result) -> bool:
    return step.status in RAISED or fails(step, result.settings.strict)


def _span(step: Step, buffer: Buffer) -> lsp.Range:
    """From the sign, which is where `check` places the step, to the end of its right side."""
    return buffer.range(step.line, step.column, *max((step.last_line, step.end_column), (step.line, step.column + 1)))


def _touches(step: Step, buffer: Buffer, uri: str, span: lsp.Range) -> bool:
    whole = buffer.range(step.first_line, step.first_column, step.last_line, step.end_column)
    return buffer.uri(step.line) == uri and whole.start <= span.end and span.start <= whole.end


def _diagnostic(step: Step, result: Result) -> lsp.Diagnostic:
    level = _ERROR if fails(step, result.settings.strict) else _WARNING
    message = printable("\n".join([f"{step.status}: {step.message}", *step.details]))
    return lsp.Diagnostic(
        _span(step, result.buffer), message, level, step.rule or step.status.value, source="symverify"
    )


async def _in_worker(function: Callable[..., str], result: Result, *arguments: object) -> str:
    """Empty if it takes too long."""
    seconds = result.settings.timeout
    try:
        return await asyncio.to_thread(lambda: worker.run(function, *arguments, seconds, timeout=grace(seconds)))
    except worker.Overrun:
        return ""


def server(_: Namespace) -> int:
    Server().start_io()
    return 0

import asyncio
import json
import re
import subprocess
import sys
from pathlib import Path

import pytest
import pytest_lsp
from lsprotocol import types as lsp
from pytest_lsp import ClientServerConfig

pytestmark = pytest.mark.asyncio
CODECS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}


class Editor:
    """Holds texts as an editor does, and counts columns by itself."""

    def __init__(self, client, folder):
        self.client, self.folder = client, folder
        self.texts, self.versions, self.encoding = {}, {}, "utf-16"
        self.published = {}
        features = client.protocol.fm.features
        features[lsp.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS] = lambda params: self.published.update({params.uri: params})

    async def start(self, encoding="utf-16"):
        abilities = pytest_lsp.client_capabilities("neovim")
        abilities.general = lsp.GeneralClientCapabilities(position_encodings=[encoding])
        found = await self.client.initialize_session(lsp.InitializeParams(abilities, root_uri=self.folder.as_uri()))
        self.encoding = found.capabilities.position_encoding
        assert self.encoding == encoding

    def uri(self, name):
        return (self.folder / name).as_uri()

    def open(self, name, text):
        self.texts[name], self.versions[name] = text, 1
        item = lsp.TextDocumentItem(self.uri(name), "", 1, text)
        self.client.text_document_did_open(lsp.DidOpenTextDocumentParams(item))

    def position(self, name, offset):
        *above, line = re.split(r"\r\n|\n", self.texts[name][:offset])
        codec, width = CODECS[self.encoding]
        return lsp.Position(len(above), len(line.encode(codec)) // width)

    def offset(self, name, position):
        return next(at for at in range(len(self.texts[name]) + 1) if self.position(name, at) == position)

    def text_in(self, name, span):
        return self.texts[name][self.offset(name, span.start) : self.offset(name, span.end)]

    def span(self, name, text):
        start = self.texts[name].index(text)
        return lsp.Range(self.position(name, start), self.position(name, start + len(text)))

    def replace(self, name, old, new):
        self.apply(name, lsp.TextEdit(self.span(name, old), new))

    def apply(self, name, edit):
        start, end = self.offset(name, edit.range.start), self.offset(name, edit.range.end)
        self.texts[name] = self.texts[name][:start] + edit.new_text + self.texts[name][end:]
        self.versions[name] += 1
        document = lsp.VersionedTextDocumentIdentifier(self.versions[name], self.uri(name))
        change = lsp.TextDocumentContentChangePartial(edit.range, edit.new_text)
        self.client.text_document_did_change(lsp.DidChangeTextDocumentParams(document, [change]))

    async def shows(self, name, expected):
        """Wait until the diagnostics of the text as it is now cover these stretches."""
        seen = None
        try:
            async with asyncio.timeout(120):
                while seen != expected:
                    await asyncio.sleep(0.01)
                    if (params := self.published.get(self.uri(name))) and params.version == self.versions[name]:
                        seen = [self.text_in(name, diagnostic.range) for diagnostic in params.diagnostics]
        except TimeoutError:
            pytest.fail(f"{seen} is not {expected}")
        return params.diagnostics

    async def hover(self, name, text):
        params = lsp.HoverParams(lsp.TextDocumentIdentifier(self.uri(name)), self.span(name, text).start)
        found = await self.client.text_document_hover_async(params)
        return found and found.contents.value

    async def act(self, name, text, title):
        document = lsp.TextDocumentIdentifier(self.uri(name))
        params = lsp.CodeActionParams(document, self.span(name, text), lsp.CodeActionContext([]))
        offers = await self.client.text_document_code_action_async(params)
        (action,) = [offer for offer in offers if offer.title.startswith(title)]
        self.apply(name, *action.edit.changes[self.uri(name)])


@pytest_lsp.fixture(config=ClientServerConfig([sys.executable, "-m", "symverify", "server"]))
async def client(lsp_client: pytest_lsp.LanguageClient):
    yield
    await lsp_client.shutdown_session()


@pytest.fixture
def editor(client, tmp_path):
    (folder := tmp_path / "my notes é").mkdir()
    return Editor(client, folder)


@pytest.mark.parametrize("encoding", CODECS)
async def test_columns_in_any_script(editor, encoding):
    await editor.start(encoding)
    editor.open("a.md", "\ufeff𝔼 é $1 + 1 = 3$.\r\n\x0c\u2028\r\n\r\n数学\u00a0😀 $2 + 2 = 4$ and $3 + 3\r\n = 7$.")
    await editor.shows("a.md", ["= 3", "= 7"])
    editor.replace("a.md", "= 4", "= 5")
    first, *_ = await editor.shows("a.md", ["= 3", "= 5", "= 7"])
    assert (first.severity, first.message[:8]) == (lsp.DiagnosticSeverity.Error, "refuted:")
    assert "read as: 2 + 2 = 5" in await editor.hover("a.md", "2 + 2")
    assert not (editor.folder / "a.md").exists()


async def test_the_settings_and_the_baseline_apply_and_are_watched(editor):
    (editor.folder / "a.md").write_text(text := r"We get $1 + 1 = 3$, and $\two + 2 = 5$.")
    subprocess.run([sys.executable, "-m", "symverify", "check", "--write-baseline"], cwd=editor.folder, check=True)
    await editor.start()
    editor.open("a.md", text)
    await editor.shows("a.md", [])
    (editor.folder / "macros.sty").write_text(r"\def\two{2}")
    (editor.folder / "symverify.toml").write_text('macros = ["macros.sty"]')
    await editor.shows("a.md", ["= 5"])
    editor.open("macros.sty", r"\def\two{3}")
    await editor.shows("a.md", [])
    (editor.folder / "symverify.toml").write_text("macro = 1")
    assert "Did you mean 'macros'?" in (await editor.shows("a.md", ["W"]))[0].message
    (editor.folder / "symverify.toml").write_text('exclude = ["a.md"]')
    await editor.shows("a.md", [])


async def test_a_chapter_is_read_in_its_book_with_the_other_unsaved_files(editor):
    main = "\\documentclass{book}\\def\\k{2}\\begin{document}\\input{one}\\end{document}"
    (editor.folder / "main.tex").write_text(main)
    (editor.folder / "one.tex").write_text("")
    await editor.start()
    editor.open("one.tex", r"We get $\k + 1 = 4$.")
    await editor.shows("one.tex", ["= 4"])
    editor.open("main.tex", main.replace("2", "3"))
    await editor.shows("one.tex", [])


async def test_hover(editor):
    await editor.start()
    editor.open("a.tex", "Let $v = 2x$.\n\nThen $v + v = 4x = 5x - 2x$. Nothing here.")
    proved = await editor.hover("a.tex", "= 4x")
    assert all(part in proved for part in ("proved", "read as: v + v = 4*x", "follows from: line 1", "proof:"))
    assert "did you mean" in await editor.hover("a.tex", "5x")
    assert await editor.hover("a.tex", "here") is None


@pytest.mark.parametrize("name", ["a.tex", "a.md", "a.ipynb"])
async def test_code_actions(editor, name):
    text = "We have $1 + 1 = 2$ and $2 + 2 = 5$.\r\nMultiplying out,\r\n$$(a + b)^2 = a^2 - 2ab + b^2.$$\r\n\r\n"
    text += "Also\r\n$y/y + 1 = 2$."
    cell = {"cell_type": "markdown", "source": text.replace("\r", "").splitlines(keepends=True)}
    await editor.start()
    editor.open(name, json.dumps({"cells": [cell]}, indent=1) if name == "a.ipynb" else text)
    await editor.shows(name, ["= 5", "= a^2 - 2ab + b^2"])
    await editor.act(name, "2ab", "Change to")
    await editor.shows(name, ["= 5"])
    assert "a^2 + 2ab + b^2" in editor.texts[name]
    await editor.act(name, "= 5", "Ignore")
    await editor.shows(name, [])
    assert "conditional" in await editor.hover(name, "y/y")
    await editor.act(name, "y/y", "Assume")
    assert "proved:" in await editor.hover(name, "y/y")
    assert "proved:" in await editor.hover(name, "1 + 1")
    assert "\n" not in editor.texts[name].replace("\r\n", "") or name == "a.ipynb"


async def test_a_directive_goes_before_both_dollars_of_a_display_with_an_environment(editor):
    await editor.start()
    editor.open("a.md", "We have\n\n$$\n\\begin{align*}\n1 + 1 = 3\n\\end{align*}\n$$\n")
    await editor.shows("a.md", ["= 3"])
    await editor.act("a.md", "= 3", "Ignore")
    await editor.shows("a.md", [])
    assert "ignore -->\n$$\n\\begin" in editor.texts["a.md"]


async def test_a_notebook_that_is_open_as_cells(editor):
    await editor.start()
    texts = {"#0": "Let $v = 2x$.", "#1": "x = '$1 = 2$'", "#2": 'So\n"😀" $\\frac{v}{2} + 1 = x - 1$.'}
    cells = [lsp.NotebookCell(lsp.NotebookCellKind(1 + (key == "#1")), editor.uri(key)) for key in texts]
    items = [lsp.TextDocumentItem(editor.uri(key), "markdown", 1, text) for key, text in texts.items()]
    editor.texts, editor.versions = texts, dict.fromkeys(texts, 1)
    notebook = lsp.NotebookDocument(editor.uri("a.ipynb"), "jupyter-notebook", 1, cells)
    editor.client.notebook_document_did_open(lsp.DidOpenNotebookDocumentParams(notebook, items))
    await editor.shows("#2", ["= x - 1"])
    assert not editor.published[editor.uri("#0")].diagnostics


async def test_stale_work_is_dropped_and_closing_clears(editor):
    await editor.start()
    editor.open("a.md", "".join(f"We get ${n} + 1 = {n + 1}$.\n\n" for n in range(100)))
    await editor.shows("a.md", [])
    for n in range(50, 70):
        editor.replace("a.md", f"= {n}$", f"= {n}0$")
    await editor.shows("a.md", [f"= {n}0" for n in range(50, 70)])
    editor.client.text_document_did_close(
        lsp.DidCloseTextDocumentParams(lsp.TextDocumentIdentifier(editor.uri("a.md")))
    )
    editor.versions["a.md"] = None
    await editor.shows("a.md", [])


async def test_a_derivation_is_never_run(editor):
    (editor.folder / "derivations").mkdir()
    (editor.folder / "derivations/d.py").write_text(program := "open('ran', 'w')")
    await editor.start()
    editor.open("derivations/d.py", program)
    editor.open("a.ipynb", "{")
    assert "not valid JSON" in (await editor.shows("a.ipynb", ["{"]))[0].message
    assert await editor.hover("derivations/d.py", "open") is None
    assert not list(Path(editor.folder).rglob("ran"))

"""Whatever an editor sends, the server goes on checking, and answers each request that has the right form."""

import json
import subprocess
import sys
import threading
from itertools import count
from queue import SimpleQueue

import pytest
from fuzzing import PIECES, SEEDS, fuzz, misshapen


class Client:
    """Speaks over the server's standard input and output, with no library to refuse a bad message."""

    def __init__(self, process, folder):
        self.process, self.folder, self.ids, self.received = process, folder, count(), SimpleQueue()
        threading.Thread(target=self._listen, daemon=True).start()

    def _listen(self):
        while header := self.process.stdout.readline():
            while self.process.stdout.readline().strip():
                pass
            self.received.put(json.loads(self.process.stdout.read(int(header.split(b":")[1]))))

    def write(self, body):
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))
        self.process.stdin.flush()

    def tell(self, method, params, **others):
        self.write(json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **others}).encode())

    def until(self, is_wanted):
        while True:
            message = self.received.get(timeout=120)
            assert "failed on this" not in str(message) and "was not read" not in str(message)
            if is_wanted(message):
                return message

    def ask(self, method, params):
        self.tell(method, params, id=(number := next(self.ids)))
        return self.until(lambda message: message.get("id") == number)

    def open(self, name, text):
        document = {"uri": (self.folder / name).as_uri()}
        self.tell("textDocument/didOpen", {"textDocument": {**document, "languageId": "", "version": 0, "text": text}})
        return document


@pytest.fixture
def client(tmp_path):
    command, pipe = [sys.executable, "-m", "symverify", "server"], subprocess.PIPE
    with (tmp_path / "log").open("w") as log:
        process = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=log, cwd=tmp_path)
    client = Client(process, tmp_path)
    client.ask("initialize", {"processId": None, "capabilities": {}, "rootUri": tmp_path.as_uri()})
    yield client
    process.stdin.close()
    process.wait(60)


def span(chance, text):
    """At times past the end of a line, or of the text."""
    lines = [*text.split("\n"), "", ""]
    start = {"line": (line := chance.randrange(len(lines))), "character": chance.randint(0, len(lines[line]) + 2)}
    end = {"line": line + (chance.random() < 0.2), "character": start["character"] + chance.choice([0, 1, 9])}
    return {"start": start, "end": end}


def test_random_edits(client):
    def attempt(chance):
        lines = chance.choice(SEEDS).split("\n")
        text = "\n".join(lines[(start := chance.randrange(len(lines))) : start + 12])
        document = client.open("a" + chance.choice([".tex", ".md", ".qmd", ".Rnw"]), text)
        for version in range(1, 5):
            place = span(chance, text)
            assert "error" not in client.ask("textDocument/hover", {"textDocument": document, "position": place["end"]})
            wanted = {"textDocument": document, "range": place, "context": {"diagnostics": []}}
            assert "error" not in client.ask("textDocument/codeAction", wanted)
            change = {"range": place, "text": chance.choice(chance.choice([PIECES, ["", "2", "\r", "\r\n", "\ud800"]]))}
            edit = {"textDocument": {**document, "version": version}, "contentChanges": [change]}
            client.tell("textDocument/didChange", edit)
        client.tell("textDocument/didClose", {"textDocument": document})
        assert (client.folder / "log").read_text() == ""

    fuzz(attempt, 4)


def test_damaged_messages(client):
    def attempt(chance):
        document, cell = ({"uri": (client.folder / name).as_uri(), "version": 1} for name in ("a.md", "cell"))
        place, content = span(chance, "\n\n"), {"languageId": "markdown", "text": "$2 = 3$"}
        notebook = {"uri": (client.folder / "a.ipynb").as_uri(), "version": 1}
        cells = {"notebookType": "jupyter-notebook", "cells": [{"kind": 1, "document": cell["uri"]}]}
        messages = {
            "textDocument/didOpen": {"textDocument": document | content},
            "textDocument/didChange": {"textDocument": document, "contentChanges": [{"range": place, "text": "1"}]},
            "textDocument/didSave": {"textDocument": document},
            "textDocument/didClose": {"textDocument": document},
            "notebookDocument/didOpen": {"notebookDocument": notebook | cells, "cellTextDocuments": [cell | content]},
            "notebookDocument/didClose": {"notebookDocument": notebook, "cellTextDocuments": [cell]},
        }
        for method in chance.choices(list(messages), k=3):
            client.tell(method, misshapen(chance, messages[method]))
        client.write(chance.choice([b"{", b"[]", b"\xff", b"{}", b'{"jsonrpc": "2.0", "id": "a", "result": 1}']))
        asked = {"textDocument": document, "position": place["end"]}
        client.tell("textDocument/hover", misshapen(chance, asked), id=next(client.ids))
        sound = client.open("b.md", "We get $1 + 1 = 3$.")
        hover = client.ask("textDocument/hover", {"textDocument": sound, "position": {"line": 0, "character": 14}})
        assert hover["result"]["contents"]["value"].startswith("refuted")
        client.tell("textDocument/didClose", {"textDocument": sound})

    fuzz(attempt, 20)

"""The HTML report, in a real browser."""

import json
import shutil
from pathlib import Path

import pytest
from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.support.wait import WebDriverWait

NOTE = r"""\documentclass{article}
\newcommand{\half}{\frac{1}{2}} % preamble
\begin{document}
\section{Halves}
Let $v = 2x$.

FILLER

Then
\begin{align*}
\half v + v &= x + 2x \\ &= 3x.
\end{align*}

We get $1 + 1 = 2 = 1 + 2$.

\begin{theorem}[Hard] We have $\zeta(3) + g(z) \le h(z)^2$. \end{theorem}
\end{document}
""".replace("FILLER", "Words.\n\n" * 200)
HOSTILE = r"""We get \<script>document.title = 1\</script> and \<img src="x" onerror="document.title = 1">.

So $1 + 1 = \href{javascript:void(0)}{3} \style{position:fixed}{x} \text{</script><b id="in">&lt;i&gt;}$
and $\left( </code><b id="in"> = \begin{x}$.
"""


@pytest.fixture(scope="module")
def browser():
    driver = shutil.which("chromedriver") or pytest.skip("chromedriver is not installed")
    options = webdriver.ChromeOptions()
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    for argument in ("--headless", "--no-sandbox", "--disable-background-networking", "--window-size=1400,900"):
        options.add_argument(argument)
    # The page is a file, so the browser needs no host.
    options.add_argument("--host-resolver-rules=MAP * ~NOTFOUND")
    options.add_argument("--no-proxy-server")
    with webdriver.Chrome(options, Service(driver)) as browser:
        yield browser


@pytest.fixture
def show(author, browser):
    def show(files, *arguments):
        author.write(files)
        author.check("--format", "html", "-o", "report.html", *arguments)
        browser.get(Path("report.html").resolve().as_uri())
        return lambda selector: browser.find_elements("css selector", selector)

    yield show
    assert browser.get_log("browser") == []
    assert browser.execute_script("return performance.getEntriesByType('resource').length") == 0


def content(element):
    return "".join(element.get_property("textContent").split())


def wait_until_in_view(browser, element):
    script = "const box = arguments[0].getBoundingClientRect(); return box.top > 0 && box.bottom < innerHeight"
    WebDriverWait(browser, 20).until(lambda _: browser.execute_script(script, element))


def test_the_maths_is_typeset_and_each_step_coloured(show):
    find = show({"a.tex": NOTE})
    (article,) = find("article")
    assert "\\" not in content(article) and "preamble" not in content(article)
    assert [content(part) for part in find("article .proved")] == ["12v+v", "=x+2x", "=3x", "1+1=2"]
    assert [content(part) for part in find("article .refuted")] == ["=1+2"]
    top, bottom = find("article mfrac > *")
    assert top.rect["y"] < bottom.rect["y"]
    colours = {
        find(f"article .{status}")[0].value_of_css_property("background-color") for status in ("proved", "refuted")
    }
    assert len(colours) == 2


def test_the_findings_come_first_and_lead_to_their_steps(show, browser):
    find = show({"a.tex": NOTE})
    (finding,) = find(".finding")
    wait_until_in_view(browser, finding)
    find(".finding a")[0].click()
    wait_until_in_view(browser, find("article .refuted")[0])
    assert "the left side is 2" in find("aside")[0].text


def test_links_lead_to_premises_and_to_open_steps(show, browser):
    find = show({"a.tex": NOTE})
    find("table a.undecided")[0].click()
    wait_until_in_view(browser, find(".box .step")[0])
    find("article .proved")[1].click()
    find("#grounds a")[0].click()
    WebDriverWait(browser, 20).until(lambda _: content(find(".chosen")[0]) == "v=2x")
    wait_until_in_view(browser, find(".chosen")[0])


def test_the_filter(show):
    find = show({"a.tex": NOTE})
    find("[data-filter=refuted]")[0].click()
    shown = [passage for passage in find(".passage") if passage.value_of_css_property("display") != "none"]
    assert [content(passage) for passage in shown] == ["Weget1+1=2=1+2."]
    find("[data-filter=refuted]")[0].click()
    assert find(".muted") == []


def test_text_stays_text(show, browser):
    find = show({"<b id=in>.md": HOSTILE}, "--strict")
    assert browser.title.startswith("symverify")
    assert (len(find("script")), find("img, #in, i, math [href], math [style]")) == (2, [])
    assert "<script>document.title=1</script>" in content(find("article")[0])
    assert len({part.get_attribute("data-step") for part in find(".step")}) >= 2


def test_a_chapter_a_notebook_and_a_derivation(show):
    cell = {"cell_type": "markdown", "source": ["é\n", r"We get $\frac12 + 1 = 1.5$."]}
    files = {
        "main.tex": r"\documentclass{book}\begin{document}\input{one}\input{two}",
        "one.tex": r"\section{One} We get $1 + 0 = 1$.",
        "two.tex": "\\section{Two} We get $2 + 0 = 2$.\n% symverify: check 3 > 2",
        "b.ipynb": json.dumps({"cells": [cell]}),
        "d.py": "import symverify as sv\nd = sv.Derivation('T')\nd.claim('1 < 2')",
    }
    find = show(files, "two.tex", "b.ipynb", "d.py")
    assert [content(part) for part in find(".step")] == ["12+1=1.5", "2+0=2", "3>2", "1<2"]
    assert [content(title) for title in find("article :is(h3, h4)")] == ["Two"]

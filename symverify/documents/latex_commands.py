"""What LaTeX and its common packages provide."""

import re


def _commands(names: str) -> frozenset[str]:
    return frozenset("\\" + name for name in names.split())


def _signatures(table: dict[str, str]) -> dict[str, str]:
    return {command: signature for signature, names in table.items() for command in _commands(names)}


TEX_SUFFIXES = (".tex", ".ltx", ".rnw", ".sty", ".cls", ".def")
DISPLAYS = "equation|align|alignat|flalign|xalignat|gather|multline|eqnarray|displaymath|dmath|IEEEeqnarray|empheq"
MATHS = re.compile(rf"({DISPLAYS}|math)\*?")
MATHS_WITH_ARGUMENT = frozenset({"alignat", "xalignat", "IEEEeqnarray", "empheq"})
NOT_MATHS = re.compile(
    r"(tikzpicture|pspicture|picture|circuitikz|tikzcd|forest|algorithmic|thebibliography|verbatim|comment|Highlighting)\*?"
)
FRAMES = re.compile(r"\w{0,2}frame[a-ce-z]?\d?|slide")
TABLES = re.compile(r"(tabular[xy]?|longtable|tabu|tblr)\*?")
# These arrange text, and say nothing about what it asserts.
LAYOUT = re.compile(
    r"(itemize\w*|enumerate\w*|description|\w*list|compact\w+|center|flush\w+|minipage|columns?|multicols"
    r"|(sub|wrap|margin)?(figure|table)|tiny|small|\w+size|[Ll]arge|LARGE|[Hh]uge|subequations|spacing|singlespace"
    r"|(only|uncover|visible|action)env|overlayarea|overprint|textblock|adjustbox|adjustwidth|samepage|sloppypar"
    r"|landscape|knitrout|kframe|parts|questions|appendices|document)\*?"
)
LAYOUT_ARGUMENTS = {
    **dict.fromkeys(["minipage", "subfigure", "subtable", "column", "multicols", "spacing", "adjustbox"], "oom"),
    **dict.fromkeys(["wrapfigure", "wraptable", "overlayarea", "adjustwidth", "list"], "mm"),
}
TITLED_IN_BRACES = re.compile(r"\w*block\w?|\w*box|\w*frame\w*")
SECTIONS = {
    r"\part": -1,
    r"\chapter": 0,
    r"\section": 1,
    r"\subsection": 2,
    r"\subsubsection": 3,
    r"\paragraph": 4,
    r"\subparagraph": 5,
}
INCLUDES = _commands("input include subfile SweaveInput subfileinclude includestandalone InputIfFileExists")
IMPORTS = _commands("import subimport inputfrom subinputfrom includefrom subincludefrom")
PACKAGES = {
    **dict.fromkeys(_commands("usepackage RequirePackage RequirePackageWithOptions"), "{}.sty"),
    **dict.fromkeys(_commands("documentclass LoadClass LoadClassWithOptions"), "{}.cls"),
    r"\usetheme": "beamertheme{}.sty",
}
# Outside a formula, these show that its delimiters were not recognised.
ONLY_MATHS = _commands("frac dfrac sum prod int sqrt mathbb mathcal partial")
# Style files rebuild these from TeX's internals, which would only hide the structure that they mark.
STRUCTURE = frozenset(
    {r"\\", *SECTIONS, *INCLUDES, *_commands("begin end item par frame frametitle label footnote caption")}
)
# A macro that draws a symbol with these says more by its name, such as \sqrt or \independent, than by its body.
DRAWING = _commands("mathpalette mathchoice mathaccent ooalign operator@font @setfontsize char mathchar")

# Arguments that are not prose: s is a star, o is in brackets and m is in braces. Any that follow are read as text.
SETTINGS = _signatures(
    {
        "": "textbf texttt textit emph alert structure only uncover visible onslide invisible",
        "o": "pause caption captionof hline toprule midrule bottomrule linebreak pagebreak",
        "som": "index vspace hspace includegraphics color textcolor colorbox rowcolor cellcolor pagestyle"
        " thispagestyle bibliography bibliographystyle usecolortheme hypersetup tikzset lstset graphicspath"
        " scalebox rotatebox raisebox parbox cline phantom hphantom vphantom todo"
        " stepcounter refstepcounter newcounter arabic lstinputlisting hyperlink hypertarget"
        " includeonly theoremstyle geometry addvspace fontfamily newlength noalign markright pagenumbering",
        "somm": "setlength addtolength setcounter addtocounter resizebox multicolumn multirow fcolorbox rule fontsize"
        " numberwithin setbeamercolor setbeamerfont inputminted markboth SetKwInOut",
        "ommm": "definecolor addcontentsline",
    }
)
# A number or a length follows these, with no braces.
MEASURED = _commands("vskip hskip kern penalty setbox wd ht dp raise lower parindent parskip itemsep tabcolsep")
REFERENCES = _commands("ref eqref pageref autoref cref Cref vref labelcref nameref subref thref")
CITATIONS = _commands("cite citep citet citealt citealp citeauthor citeyear parencite textcite autocite footcite")
INTERTEXTS = _commands("intertext shortintertext")
STRUCK_OUT = _commands("sout xout st")
WORDS = {
    **{"\\" + sign: sign for sign in "%&$#_{}"},
    **dict.fromkeys([*_commands(", ; : quad qquad hfill enspace space"), "\\ ", "~"], " "),
    **dict.fromkeys(_commands("dots ldots textellipsis"), "..."),
    r"\ss": "ß",
    r"\textendash": "–",
    r"\textemdash": "—",
    r"\ie": "i.e.",
    r"\eg": "e.g.",
}
# TeX takes these arguments before it expands them, so `\hat\x` puts the hat on all of `\x`.
MATHS_ARGUMENTS = _signatures(
    {
        "m": "hat widehat bar overline tilde widetilde vec dot ddot check breve underline sqrt bm boldsymbol mathbf"
        " mathrm mathcal mathbb mathsf mathit underbrace overbrace boxed",
        "mm": "frac dfrac tfrac cfrac nicefrac binom dbinom tbinom overset underset stackrel",
    }
)
OVERLAYS = _commands("uncover visible onslide alert action")

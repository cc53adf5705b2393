"""How much a note may ask for. Each limit is far above what real books need."""

from symverify.syntax.errors import InputError

NOTE_BYTES = 5_000_000
NOTEBOOK_BYTES = 50_000_000  # most of a notebook is output
DOCUMENT_CHARACTERS = 20_000_000
INCLUDES = 2_000
INCLUDE_DEPTH = 30
SEARCHED_FILES = 20_000  # in looking for the definition of a macro
SEARCHED_BYTES = 1_000_000  # in one such file
FORMULA_CHARACTERS = 50_000
NESTING = 200
MARKDOWN_NESTING = 100
SEARCHED_TOKENS = 1_000_000  # in looking for closing brackets that never come
DELIMITER_TOKENS = 30
MACRO_DEPTH = 100
# Macros may produce this many tokens at once, and earn more for each token of the file, so work stays linear.
MACRO_TOKENS = 300_000
MACRO_TOKENS_EARNED = 100


class Refusal(InputError):
    """A part of a note is malformed or past a limit. The rest of the note is still read."""

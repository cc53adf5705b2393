"""What a user can get wrong. These are shown as messages, never as tracebacks."""


class InputError(ValueError):
    """The question cannot be asked as given."""


class FormulaError(InputError):
    """A formula cannot be read. `span` holds the offsets of the place in `source`."""

    def __init__(self, message: str, source: str, span: tuple[int, int]) -> None:
        super().__init__(message, source, span)
        self.message, self.source, self.span = message, source, span

    def __str__(self) -> str:
        start = min(self.span[0], len(self.source))
        first = max(self.source.rfind("\n", 0, start) + 1, start - 60)
        line = self.source[first : start + 60].split("\n")[0].replace("\t", " ")
        width = max(1, min(self.span[1], first + len(line)) - start)
        return f"{self.message}\n  {line}\n  {' ' * (start - first)}{'^' * width}"


class UnpairedBracket(FormulaError):
    """The bracket or bar at `span` has no partner."""

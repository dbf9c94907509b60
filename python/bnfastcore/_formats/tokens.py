"""The words, strings and signs of BIF and NET files, each with its line."""

from __future__ import annotations

import copy
import re
from collections.abc import Iterable, Iterator
from itertools import islice

from bnfastcore._base.errors import InputError, brief
from bnfastcore._formats.draft import fault, too_large

# The repeat is bounded because `re` keeps a record of each turn of a group.
STRING = r'"[^"\\]*(?:\\.[^"\\]*){0,65535}"'
# pyAgrum's label of a bin, such as [0;1.5[, whose semicolon ends nothing.
_INTERVAL = r"[\[\](][-+.\w]+;[-+.\w]+[\[\])]"
# Of a list that is held whole. The states of the largest variable take a fifth of this.
_MOST_TOKENS = 2**20


class Tokens:
    def __init__(self, text: str, comment: str, word: str) -> None:
        """``comment`` and ``word`` are patterns. Any other character is a token by itself."""
        self._text = text
        self._pattern = re.compile(rf"\s*(?:{comment}|({STRING}|{_INTERVAL}|{word}|\S|\Z))", re.S)
        self._end = self._counted = 0
        self._line = 1
        # Whether white space or a comment came before the last token.
        self.after_gap = False

    @property
    def line(self) -> int:
        """The line of the last token."""
        self._line += self._text.count("\n", self._counted, self._end)
        self._counted = self._end
        return self._line

    def fork(self) -> Tokens:
        """Return a second reader, which goes on from this place."""
        _ = self.line  # or each fork would count the same lines
        return copy.copy(self)

    def _scan(self) -> re.Match[str]:
        end = self._end
        while (match := self._pattern.match(self._text, end)) and not match.lastindex:
            end = match.end()
        assert match
        return match

    def peek(self) -> str:
        """Return the next token, which is empty at the end."""
        return self._scan()[1]

    def take(self) -> str:
        match = self._scan()
        self.after_gap, self._end = match.start(1) > self._end, match.end()
        if not (token := match[1]):
            raise self.fault("the file ends too soon")
        if token == '"':
            raise self.fault("a quote is left open")
        return token

    def raw(self, pattern: re.Pattern[str]) -> str:
        """Take what a pattern matches here, without regard to comments and strings."""
        match = pattern.match(self._text, self._end)
        if not match:
            raise self.fault("the file ends too soon")
        self._end = match.end()
        return match[0]

    def accept(self, token: str) -> bool:
        return self.peek() == token and bool(self.take())

    def expect(self, *tokens: str) -> str:
        token = self.take()
        if token not in tokens:
            raise self.fault(f"expected {' or '.join(map(repr, tokens))}, not {brief(token)}")
        return token

    def until(self, end: str) -> Iterator[str]:
        """Yield the tokens before ``end``, and pass over that. A brace may not come between."""
        while (token := self.take()) != end:
            if token in ("{", "}"):
                raise self.fault(f"expected {end!r} before {token!r}")
            yield token

    def held(self, tokens: Iterable[str]) -> list[str]:
        """Return the tokens as a list, unless they are too many to be names."""
        taken = list(islice(tokens, _MOST_TOKENS + 1))
        if len(taken) > _MOST_TOKENS:
            raise too_large(self.line, f"a list is longer than {_MOST_TOKENS:,} words and signs")
        return taken

    def fault(self, message: str) -> InputError:
        return fault(self.line, message)


def unquoted(token: str) -> str:
    return re.sub(r'\\(["\\])', r"\1", token[1:-1]) if token.startswith('"') else token

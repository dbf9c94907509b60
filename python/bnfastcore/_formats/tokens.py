"""The words, strings and signs of BIF and NET files, each with its line."""

from __future__ import annotations

import re
from collections.abc import Iterator

from bnfastcore._base.errors import InputError, brief
from bnfastcore._formats.draft import fault

_STRING = r'"(?:[^"\\]|\\.)*"'


class Tokens:
    def __init__(self, text: str, comment: str, word: str) -> None:
        """``comment`` and ``word`` are patterns. Any other character is a token by itself."""
        self.line = 1
        self._tokens = self._scan(text, re.compile(rf"(\n|{comment})|{_STRING}|{word}|\S", re.S))
        self._next_line, self.next = next(self._tokens)

    @staticmethod
    def _scan(text: str, pattern: re.Pattern[str]) -> Iterator[tuple[int, str]]:
        line = 1
        for match in pattern.finditer(text):
            token = match[0]
            if not match.lastindex:
                yield line, token
            line += token.count("\n")
        yield line, ""

    def take(self) -> str:
        """Return the next token, and make ``line`` its line."""
        token, self.line = self.next, self._next_line
        if not token:
            raise self.fault("the file ends too soon")
        if token == '"':
            raise self.fault("a quote is left open")
        self._next_line, self.next = next(self._tokens)
        return token

    def accept(self, token: str) -> bool:
        return self.next == token and bool(self.take())

    def expect(self, *tokens: str) -> str:
        token = self.take()
        if token not in tokens:
            raise self.fault(f"expected {' or '.join(map(repr, tokens))}, not {brief(token)}")
        return token

    def until(self, end: str) -> list[str]:
        """Return the tokens before ``end``, and pass over that. A brace may not come between."""
        taken = []
        while (token := self.take()) != end:
            if token in ("{", "}"):
                raise self.fault(f"expected {end!r} before {token!r}")
            taken.append(token)
        return taken

    def fault(self, message: str) -> InputError:
        return fault(self.line, message)


def unquoted(token: str) -> str:
    return re.sub(r'\\(["\\])', r"\1", token[1:-1]) if token.startswith('"') else token

"""The command line. Results go to standard output, and everything else to standard error."""

from __future__ import annotations

import argparse
import re
import sys
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, redirect_stdout
from typing import NoReturn

from bnfastcore._base.errors import DataWarning, Error, escaped
from bnfastcore._base.installation import __version__
from bnfastcore._cli import dynamic, learning, pag, queries
from bnfastcore._cli.flags import flag_of

_MISTAKE, _INTERRUPTED, _BROKEN_PIPE = 2, 130, 141


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(_MISTAKE, f"{self.prog}: error: {escaped(message)}\n")


def main(arguments: Sequence[str] | None = None) -> int:
    given = argparse.Namespace()

    def tell(kind: str, message: object) -> None:
        print(f"bnfastcore: {kind}: {escaped(_in_flags(str(message), given))}", file=sys.stderr)

    try:
        with _buffered_output(), warnings.catch_warnings():
            warnings.simplefilter("always", DataWarning)
            warnings.showwarning = lambda warning, *_: tell("warning", warning)
            given = _parse(arguments)
            given.run(given)
    except (Error, MemoryError) as error:
        tell("error", error if isinstance(error, Error) else "out of memory")
        return _MISTAKE
    except KeyboardInterrupt:
        print("bnfastcore: interrupted", file=sys.stderr)
        return _INTERRUPTED
    except BrokenPipeError:
        return _BROKEN_PIPE
    except (OSError, UnicodeEncodeError) as error:
        tell("error", f"cannot write the output: {error}")
        return _MISTAKE
    return 0


@contextmanager
def _buffered_output() -> Iterator[None]:
    """Unbuffered, Python ignores a short write. Buffered, it reports the last one only at exit."""
    if sys.stdout is not sys.__stdout__:  # a caller has redirected it
        yield
        return
    encoding, errors = (getattr(sys.stdout, name, None) for name in ("encoding", "errors"))
    with (
        open(1, "w", encoding=encoding, errors=errors, closefd=False) as output,
        redirect_stdout(output),
    ):
        yield


def _parse(arguments: Sequence[str] | None) -> argparse.Namespace:
    parser = _Parser(
        prog="bnfastcore",
        description="Learn Bayesian networks from tables, and query them.",
        allow_abbrev=False,
    )
    parser.add_argument("--version", action="version", version=f"bnfastcore {__version__}")
    commands = parser.add_subparsers(metavar="COMMAND", required=True)
    for name, (summary, declare, run) in (
        learning.COMMANDS | queries.COMMANDS | dynamic.COMMANDS | pag.COMMANDS
    ).items():
        # An abbreviation that works today would stop working when a later release adds a flag.
        command = commands.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        declare(command)
        command.set_defaults(run=run)
    given, rest = parser.parse_known_args(arguments)
    # argparse gives a list of names only those that come before the first flag.
    if hasattr(given, "names") and not any(word.startswith("-") for word in rest):
        given.names = [*given.names, *rest]
    elif rest:
        parser.error(f"unrecognized arguments: {' '.join(rest)}")
    return given


def _in_flags(message: str, given: argparse.Namespace) -> str:
    """Say an option as the flag that it is here. Quoted text is the user's, and stays."""

    def flag(match: re.Match[str]) -> str:
        option, value = match["option"], match["value"] or ""
        if option is None or not hasattr(given, option):
            return match[0]
        name = flag_of(option)
        switches = {"True": name, "False": f"--no-{name[2:]}", "None": f"{name} none"}
        return switches.get(value, f"{name} {value}".rstrip())

    pattern = r"(?<!\w)'[^']*'|\b(?P<option>[a-z_]+)=(?P<value>'[^']*'|\w+)?"
    return " ".join(re.sub(pattern, flag, message).splitlines())

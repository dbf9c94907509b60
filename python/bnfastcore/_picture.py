"""A picture that shows itself in a notebook, and can be saved."""

from __future__ import annotations

from collections.abc import Callable

from bnfastcore import _files
from bnfastcore._errors import InputError

FORMATS = ("svg", "png", "pdf")


class Picture:
    """What the ``plot`` methods return. A notebook shows it inline."""

    def __init__(self, render: Callable[[str], bytes]) -> None:
        self._render = render

    @property
    def svg(self) -> str:
        """The picture as SVG."""
        return self._render("svg").decode()

    def save(self, path: _files.PathLike) -> None:
        """Write a .svg, .png or .pdf file."""
        _files.write(_files.as_path(path), self._render(checked_format(path)))

    def _repr_svg_(self) -> str:
        return self.svg

    def __repr__(self) -> str:
        return "<Picture: save() writes it to a .svg, .png or .pdf file>"


def checked_format(path: _files.PathLike) -> str:
    target = _files.as_path(path)
    kind = _files.extension(target).removeprefix(".")
    if kind not in FORMATS:
        raise InputError(f"cannot write {target}: a picture is written as .svg, .png or .pdf")
    _files.check_writable(target)
    return kind


def saved(picture: Picture, path: _files.PathLike | None) -> Picture:
    if path is not None:
        picture.save(path)
    return picture

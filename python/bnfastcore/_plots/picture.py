"""A picture that shows itself in a notebook, and can be saved."""

from __future__ import annotations

from collections.abc import Callable

from bnfastcore._base import files
from bnfastcore._base.errors import InputError

FORMATS = ("svg", "png", "pdf")


class Picture:
    """What the ``plot`` methods return. A notebook shows it inline."""

    def __init__(self, render: Callable[[str], bytes]) -> None:
        self._render = render

    @property
    def svg(self) -> str:
        """The picture as SVG."""
        return self._render("svg").decode()

    def save(self, path: files.PathLike) -> None:
        """Write a .svg, .png or .pdf file."""
        files.write(files.as_path(path), self._render(checked_format(path)))

    def _repr_svg_(self) -> str:
        return self.svg

    def __repr__(self) -> str:
        return "<Picture: save() writes it to a .svg, .png or .pdf file>"


def checked_format(path: files.PathLike) -> str:
    target = files.as_path(path)
    kind = files.extension(target).removeprefix(".")
    if kind not in FORMATS:
        raise InputError(f"cannot write {target}: a picture is written as .svg, .png or .pdf")
    files.check_writable(target)
    return kind


def saved(picture: Picture, path: files.PathLike | None) -> Picture:
    if path is not None:
        picture.save(path)
    return picture

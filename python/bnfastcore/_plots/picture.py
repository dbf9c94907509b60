"""A picture that shows itself in a notebook, and can be saved."""

from __future__ import annotations

from collections.abc import Callable

from bnfastcore._base import files
from bnfastcore._base.errors import InputError

FORMATS = ("svg", "png", "pdf", "html")


class Picture:
    """What the ``plot`` methods return. A notebook shows it inline."""

    def __init__(
        self, render: Callable[[str], bytes], page: Callable[[], str] | None = None
    ) -> None:
        self._render = render
        self._page = page or (lambda: f'<!doctype html><meta charset="utf-8">{inline(self.svg)}')

    @property
    def svg(self) -> str:
        """The picture as SVG."""
        return self._render("svg").decode()

    def save(self, path: files.PathLike) -> None:
        """Write a .svg, .png, .pdf or .html file.

        A network's .html file is a page in which to pan, search and open each variable's CPT. It
        loads nothing from elsewhere.
        """
        kind = checked_format(path)
        files.write(files.as_path(path), self._page() if kind == "html" else self._render(kind))

    def _repr_svg_(self) -> str:
        return self.svg

    def __repr__(self) -> str:
        return "<Picture: save() writes it to a .svg, .png, .pdf or .html file>"


def checked_format(path: files.PathLike) -> str:
    target = files.as_path(path)
    kind = files.extension(target).removeprefix(".")
    if kind not in FORMATS:
        raise InputError(
            f"cannot write {target}: a picture is written as .svg, .png, .pdf or .html"
        )
    from bnfastcore._formats import contents

    contents.check_output(target)
    return kind


def saved(picture: Picture, path: files.PathLike | None) -> Picture:
    if path is not None:
        picture.save(path)
    return picture


def inline(svg: str) -> str:
    """Return SVG without the prologue of its file, for a place within HTML."""
    return svg[svg.index("<svg") :]

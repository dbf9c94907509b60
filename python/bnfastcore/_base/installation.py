"""What was installed: the version, and the C++ engine's files."""

from pathlib import Path

from bnfastcore import _core

__version__ = _core.VERSION


def get_include() -> str:
    """Return the folder to pass to a C++ compiler for ``<bnfastcore/bnfastcore.hpp>``."""
    return str(Path(_core.__file__).parent / "include")


def get_cmake_dir() -> str:
    """Return the folder to pass as ``bnfastcore_DIR`` for CMake's ``find_package``."""
    return str(Path(_core.__file__).parent / "share" / "cmake" / "bnfastcore")

"""Builds and runs the C++ tests, the C++ example and the C++ in the manual."""

import os
import re
import shutil
import subprocess
import sysconfig
from pathlib import Path

import pytest

import bnfastcore as bn
from oracles import ROOT

# The test extra installs CMake and Ninja beside Python, which need not be on the path.
ENVIRONMENT = os.environ | {"PATH": sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"]}


def run(*command):
    done = subprocess.run(
        list(map(str, command)), env=ENVIRONMENT, capture_output=True, text=True, check=False
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def build(source, folder, *definitions):
    run("cmake", "-GNinja", "-S", source, "-B", folder, *(f"-D{it}" for it in definitions))
    run("cmake", "--build", folder, "--parallel", os.cpu_count())


def headers(folder):
    return {path.relative_to(folder) for path in folder.rglob("*.hpp")}


def test_the_engine(tmp_path):
    build(ROOT, tmp_path, "BNFASTCORE_TESTS=ON", "CMAKE_UNITY_BUILD=ON", "CMAKE_CXX_FLAGS=-O1")
    assert ", 0 failed" in run(tmp_path / "tests" / "cpp" / "engine_tests")


def test_the_example_builds_from_the_wheels_files_without_openmp(tmp_path):
    assert (Path(bn.get_include()) / "bnfastcore" / "bnfastcore.hpp").is_file()
    build(
        ROOT / "examples" / "cpp",
        tmp_path,
        f"bnfastcore_DIR={bn.get_cmake_dir()}",
        "BNFASTCORE_OPENMP=OFF",
    )
    assert "openmp" not in (tmp_path / "build.ninja").read_text()
    assert run(tmp_path / "example").startswith("0 -> 2\n1 -> 2\nP(rain | wet) = 0.3")


def program_of(page):
    """Return the page's C++ as the body of one `main`, under its includes."""
    code = "".join(re.findall(r"(?ms)^```cpp\n(.*?)^```", page.read_text(encoding="utf-8")))
    includes = re.compile(r"(?m)^#include .*\n")
    return code and f"{''.join(includes.findall(code))}int main() {{\n{includes.sub('', code)}}}\n"


def test_the_manuals_examples_run_with_the_compiled_library(tmp_path):
    pages = [ROOT / "README.md", *ROOT.glob("docs/*.md")]
    programs = {page.stem: code for page in pages if (code := program_of(page))}
    assert "cpp" in programs
    rules = [
        "cmake_minimum_required(VERSION 3.18)",
        "project(manual LANGUAGES CXX)",
        "find_package(bnfastcore REQUIRED)",
        "link_libraries(bnfastcore::compiled)",
    ]
    for name, code in programs.items():
        (tmp_path / f"{name}.cpp").write_text(code, encoding="utf-8")
        rules.append(f"add_executable({name} {name}.cpp)")
    (tmp_path / "CMakeLists.txt").write_text("\n".join(rules))
    build(tmp_path, tmp_path / "build", f"bnfastcore_DIR={bn.get_cmake_dir()}")
    for name in programs:
        run(tmp_path / "build" / name)


def test_a_cmake_installation_is_found_and_has_every_header(tmp_path):
    """Compiling the example against the same files again would show no more."""
    build(ROOT, tmp_path / "engine")
    run("cmake", "--install", tmp_path / "engine", "--prefix", tmp_path / "prefix")
    user = ["-S", ROOT / "examples" / "cpp", "-B", tmp_path / "user"]
    run("cmake", "-GNinja", *user, f"-DCMAKE_PREFIX_PATH={tmp_path / 'prefix'}")
    rules = (tmp_path / "user" / "build.ninja").read_text()
    assert str(tmp_path / "prefix" / "include") in rules
    assert headers(tmp_path / "prefix" / "include") == headers(ROOT / "cpp" / "include")


@pytest.mark.skipif(
    not (shutil.which("aarch64-linux-gnu-g++") and shutil.which("qemu-aarch64")),
    reason="needs Debian's g++-aarch64-linux-gnu and qemu-user",
)
def test_the_neon_kernel_under_emulation(tmp_path):
    tests = ROOT / "tests" / "cpp"
    sources = [tests / "main.cpp", tests / "stats" / "counts_test.cpp"]
    flags = ["-std=c++17", "-O2", "-static", "-pthread", "-I", ROOT / "cpp/include", "-I", tests]
    run("aarch64-linux-gnu-g++", *flags, *sources, "-o", tmp_path / "tests")
    assert "0 failed; kernels: neon" in run("qemu-aarch64", tmp_path / "tests")

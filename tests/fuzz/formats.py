"""Fuzzes one reader with atheris: formats.py EXTENSION [libFuzzer's flags].

Whatever a file holds, reading it must end in a result or a `bn.Error`. libFuzzer saves any other
input as crash-*, timeout-* or oom-*.
"""

import sys
import tempfile
import warnings
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["bnfastcore"]):
    import bnfastcore as bn
    import bnfastcore._formats
    import bnfastcore._learning.parent_sets

FIXTURES = Path(__file__).parents[1] / "fixtures"
# Parts of the formats that the files which we write lack.
PARTS = [
    *("default", "property", "/*", "*/", "//", "[0;1[", "(0,5]", '\\"', "nan", "1e999", "65535"),
    *("class c {", "subtype = interval;", "subtype = boolean;", "state_values = (0 1 2);", '""'),
    *("model_data", "discrete", "PROBABILITY", "<ENTRY/>", "<TYPE/>", "0.2", 'app="aGrUM"', "#"),
    *("deterministic", "resultingstates", "<dynamic><a/></dynamic>", "<!DOCTYPE a [", "&a;"),
    *("<!ATTLIST a b CDATA ''>", "<!ENTITY a ''>", "UTF-16", "null", "true", "\\ud800"),
]


def main(extension, *flags):
    warnings.simplefilter("ignore", bn.DataWarning)
    load = bn.ParentSets.load if extension == "jkl" else bn.load
    with tempfile.TemporaryDirectory() as folder:
        corpus, parts, path = (Path(folder, it) for it in ("corpus", "parts", f"x.{extension}"))
        corpus.mkdir()
        for fixture in FIXTURES.glob(f"*.{extension}"):
            (corpus / fixture.name).write_bytes(fixture.read_bytes())
        if extension != "jkl":
            bn.load(FIXTURES / "version1.json").save(corpus / f"saved.{extension}")
        escaped = ("".join(f"\\x{byte:02x}" for byte in part.encode()) for part in PARTS)
        parts.write_text("".join(f'"{it}"\n' for it in escaped))

        def read(content):
            path.write_bytes(content)
            try:
                loaded = load(path)
            except bn.Error:
                return
            repr(loaded)

        atheris.Setup([sys.argv[0], str(corpus), f"-dict={parts}", "-timeout=60", *flags], read)
        atheris.Fuzz()


if __name__ == "__main__":
    main(*sys.argv[1:])

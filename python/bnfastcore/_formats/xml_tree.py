"""XML in and out. Reading keeps line numbers, and expands no entity that a file declares."""

from __future__ import annotations

from dataclasses import dataclass, field
from xml.etree import ElementTree
from xml.parsers import expat

from bnfastcore._base.errors import Error
from bnfastcore._formats.draft import fault

# GeNIe nests submodels, but nothing real comes near this.
_DEEPEST = 64


@dataclass
class Element:
    # In lower case, as are the attributes' names: XMLBIF files come in both.
    tag: str
    attributes: dict[str, str]
    line: int
    children: list[Element] = field(default_factory=list)
    pieces: list[str] = field(default_factory=list)

    @property
    def text(self) -> str:
        return "".join(self.pieces).strip()

    def all(self, *tags: str) -> list[Element]:
        return [child for child in self.children if child.tag in tags]

    def one(self, *tags: str) -> Element:
        found = self.all(*tags)
        if len(found) != 1:
            raise fault(self.line, f"expected one <{tags[0]}> here, not {len(found)}")
        return found[0]

    def attribute(self, name: str) -> str:
        if name not in self.attributes:
            raise fault(self.line, f"<{self.tag}> has no {name}")
        return self.attributes[name]


def parse(content: bytes) -> Element:
    """Return an element whose child is the document's root."""
    parser = expat.ParserCreate()
    path = [Element("", {}, 1)]

    def start(tag: str, attributes: dict[str, str]) -> None:
        if len(path) > _DEEPEST:
            raise fault(parser.CurrentLineNumber, f"elements are nested more than {_DEEPEST} deep")
        lowered = {name.lower(): value for name, value in attributes.items()}
        path[-1].children.append(Element(tag.lower(), lowered, parser.CurrentLineNumber))
        path.append(path[-1].children[-1])

    def refuse_entity(name: str, *_: object) -> None:
        raise fault(parser.CurrentLineNumber, f"entities such as &{name}; are not expanded")

    parser.buffer_text = True
    parser.StartElementHandler = start
    parser.EndElementHandler = lambda _: path.pop()
    parser.CharacterDataHandler = lambda text: path[-1].pieces.append(text)
    parser.EntityDeclHandler = parser.SkippedEntityHandler = refuse_entity
    try:
        parser.Parse(content, True)
    except Error:
        raise
    except expat.ExpatError as error:
        raise fault(error.lineno, expat.ErrorString(error.code)) from None
    except (LookupError, ValueError) as error:  # about the declared encoding
        raise fault(1, str(error)) from None
    return path[0]


def add(
    parent: ElementTree.Element, tag: str, text: str | None = None, /, **attributes: str
) -> ElementTree.Element:
    child = ElementTree.SubElement(parent, tag, attributes)
    child.text = text
    return child


def document(root: ElementTree.Element) -> str:
    ElementTree.indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{ElementTree.tostring(root, "unicode")}\n'

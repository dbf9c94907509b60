"""XML in and out. Reading keeps line numbers, and expands no entity that a file declares."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from xml.etree import ElementTree
from xml.parsers import expat

from bnfastcore._base.errors import Error, brief
from bnfastcore._formats.draft import fault, too_large

# GeNIe nests submodels, but nothing real comes near this.
_DEEPEST = 64
# Elements in one variable or CPT, which is held whole: twice the states that it can have.
_MOST_HELD = 2**17
# All the other elements: 32 for each variable that a network can have.
_MOST_PASSED = 2**21
# Attributes that a DTD declares. Expat goes through them for every element.
_MOST_DECLARED = 256
# Bytes of one tag or comment. Expat before 2.6 parses it afresh with each block that it is fed.
_LONGEST_TAG = 2**21

# Files in use have white space before this, or spell it in capitals. XML allows neither.
_DECLARATION = re.compile(rb"(?:\xef\xbb\xbf)?(\s*)(<\?xml\s[^>]{0,200}>)", re.I)


@dataclass(slots=True)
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


Visitor = Callable[[Element], None]


class _Walk:
    def __init__(self, parser: expat.XMLParserType, visitors: Mapping[str, Visitor]) -> None:
        self._parser = parser
        self._unmet = {tuple(path.split("/")): visitor for path, visitor in visitors.items()}
        self._paths = set(self._unmet)
        self._open: list[Element] = []
        # Of the open element whose children are visited.
        self._visitor: Visitor | None = None
        self._depth = 0
        self._held = self._passed = self._declared = 0
        self.root = Element("", {}, 1)

    def _is_holding(self) -> bool:
        return self._visitor is not None and len(self._open) > self._depth

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        lowered = {name.lower(): value for name, value in attributes.items()}
        element = Element(tag.lower(), lowered, self._parser.CurrentLineNumber)
        if len(self._open) == _DEEPEST:
            raise fault(element.line, f"elements are nested more than {_DEEPEST} deep")
        if self._is_holding():
            self._held += 1
            self._open[-1].children.append(element)
        else:
            self._held, self._passed = 0, self._passed + 1
        if self._held > _MOST_HELD or self._passed > _MOST_PASSED:
            raise too_large(element.line, "there are more elements than any network has")
        self._open.append(element)
        self.root = self._open[0]
        if not self._visitor and (path := tuple(outer.tag for outer in self._open)) in self._paths:
            if path not in self._unmet:
                raise fault(element.line, f"expected one <{element.tag}>, and this is a second")
            self._visitor, self._depth = self._unmet.pop(path), len(path)

    def text(self, text: str) -> None:
        if self._is_holding():
            self._open[-1].pieces.append(text)

    def end(self, _: str) -> None:
        element = self._open.pop()
        if len(self._open) < self._depth:
            self._visitor = None
        elif self._visitor and len(self._open) == self._depth:
            self._visitor(element)

    def declare_attribute(self, *_: object) -> None:
        self._declared += 1
        if self._declared > _MOST_DECLARED:
            raise too_large(self._parser.CurrentLineNumber, "the DTD declares too many attributes")

    def refuse_entity(self, name: str, *_: object) -> None:
        raise fault(self._parser.CurrentLineNumber, f"entities such as &{name}; are not expanded")


def visit(content: bytes, visitors: Mapping[str, Visitor]) -> Element:
    """Hand each child of the element at a path, such as ``bif/network``, to that path's visitor.

    Only one such child is in memory at a time. Return the root, without children.
    """
    parser = expat.ParserCreate()
    walk = _Walk(parser, visitors)
    parser.buffer_text = parser.specified_attributes = True
    parser.StartElementHandler = walk.start
    parser.EndElementHandler = walk.end
    parser.CharacterDataHandler = walk.text
    parser.AttlistDeclHandler = walk.declare_attribute
    parser.EntityDeclHandler = parser.SkippedEntityHandler = walk.refuse_entity
    try:
        start = 0
        if head := _DECLARATION.match(content):
            parser.Parse(head[2].lower() + head[1])
            start = head.end()
        for first in range(start, len(content), _LONGEST_TAG):
            if first - parser.CurrentByteIndex > _LONGEST_TAG:
                raise too_large(parser.CurrentLineNumber, "a tag or comment is megabytes long")
            parser.Parse(content[first : first + _LONGEST_TAG])
        parser.Parse(b"", True)
    except Error:
        raise
    except expat.ExpatError as error:
        raise fault(error.lineno, expat.ErrorString(error.code)) from None
    except (LookupError, ValueError) as error:  # about the declared encoding
        raise fault(1, str(error)) from None
    if walk.root.tag != (expected := next(iter(visitors)).partition("/")[0]):
        raise fault(walk.root.line, f"expected <{expected}> here, not {brief(walk.root.tag)}")
    return walk.root


def add(
    parent: ElementTree.Element, tag: str, text: str | None = None, /, **attributes: str
) -> ElementTree.Element:
    child = ElementTree.SubElement(parent, tag, attributes)
    child.text = text
    return child


def document(root: ElementTree.Element) -> str:
    ElementTree.indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{ElementTree.tostring(root, "unicode")}\n'

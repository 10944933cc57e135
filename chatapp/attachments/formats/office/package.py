"""The archive of XML parts that today's office formats are."""

import io
import posixpath
import re
import zipfile
from collections.abc import Iterator, Mapping
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from chatapp import limits
from chatapp.attachments.results import Refusal, UnreadableError

_BREAKS = {"p", "br", "cr", "tab", "ptab"}


class Package:
    def __init__(self, data: bytes) -> None:
        self.data = data
        self._zip = zipfile.ZipFile(io.BytesIO(data))
        entries = self._zip.infolist()
        if sum(entry.file_size for entry in entries) > limits.UNPACKED_BYTES:
            raise UnreadableError(Refusal.UNPACKS_TOO_FAR)
        if any(entry.flag_bits & 1 for entry in entries):
            raise UnreadableError(Refusal.LOCKED)
        self._names = dict.fromkeys(self._zip.namelist())

    def names(self, pattern: str) -> list[str]:
        return [name for name in self._names if re.fullmatch(pattern, name)]

    def read(self, name: str) -> bytes:
        return self._zip.read(name) if name in self._names else b""

    def xml(self, name: str) -> Element:
        """An empty element, if there is no such part."""
        return ElementTree.fromstring(self.read(name) or b"<none/>")

    def related(self, name: str, kind: str) -> dict[str, str]:
        """The parts of that kind that this one refers to, by the ids that it uses."""
        folder, file = posixpath.split(name)
        return {
            link.get("Id", ""): posixpath.normpath(
                posixpath.join("/", folder, link.get("Target", ""))
            ).lstrip("/")
            for link in self.xml(posixpath.join(folder, "_rels", f"{file}.rels"))
            if link.get("Type", "").endswith(f"/{kind}")
        }

    @property
    def main(self) -> str:
        return next(iter(self.related("", "officeDocument").values()), "")

    def replacing(self, parts: Mapping[str, bytes]) -> bytes:
        copy = io.BytesIO()
        with zipfile.ZipFile(copy, "w") as archive:
            for name in self._names:
                archive.writestr(name, parts.get(name) or self.read(name))
        return copy.getvalue()


def each(root: Element, name: str) -> Iterator[Element]:
    """By local name, since strict and transitional files differ in their namespaces."""
    return root.iterfind(f".//{{*}}{name}")


def local_name(element: Element) -> str:
    return element.tag.rpartition("}")[2]


def attribute(element: Element, name: str) -> str:
    """One that has a namespace wins, as `r:id` must over `id`."""
    named = (value for key, value in element.items() if key.endswith(f"}}{name}"))
    return next(named, element.get(name, ""))


def words_in(element: Element) -> str:
    """The text of Microsoft's runs, on one line."""
    pieces = (
        (it.text or "") if local_name(it) == "t" else " " * (local_name(it) in _BREAKS)
        for it in element.iter()
    )
    return " ".join("".join(pieces).split())

"""Going through a PDF's pages, and noting what of each its text leaves out."""

import re
from collections import defaultdict
from contextlib import closing
from functools import partial

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from chatapp import limits
from chatapp.attachments.formats.image import as_jpeg
from chatapp.attachments.formats.pdf.annotations import annotations_of
from chatapp.attachments.formats.pdf.layout import text_of
from chatapp.attachments.formats.scans import Scans, on_pages
from chatapp.attachments.results import (
    Caveat,
    Gap,
    Page,
    Reading,
    Refusal,
    UnreadableError,
)
from streaming.documents import Unit

_STAMP_CHARS = 200  # a scanner's watermark, a page number, or a figure's caption
_SCAN_SHARE = 0.4  # of a page, that its pictures cover
_LOGO_SHARE = 0.02
_SHREDS = 8  # lines of a letter or two
_DRAWING_PATHS = 50  # more than a page's rules and frames

_ARABIC = re.compile("[\u0600-\u06ff\ufb50-\ufdff\ufe70-\ufefc]")
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ufffe\uffff]")
_NO_LETTERS = re.compile("[\x00-\x08\x0e-\x1f\x7f-\x9f\ue000-\uf8ff\ufffd]")
_LOCKED = (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY)


def read_pages(data: bytes) -> Reading:
    try:
        with closing(pdfium.PdfDocument(data)) as document:
            return _Reader(document).read()
    except pdfium.PdfiumError as error:
        refusal = Refusal.LOCKED if error.err_code in _LOCKED else Refusal.DAMAGED_PDF
        raise UnreadableError(refusal) from None


class _Reader:
    def __init__(self, document: pdfium.PdfDocument) -> None:
        self._document = document
        self._scans = Scans()
        self._gaps: dict[Gap, list[int]] = defaultdict(list)

    def read(self) -> Reading:
        document, pages, chars = self._document, [], 0
        if len(document) > limits.FILE_PAGES:
            raise UnreadableError(Refusal.TOO_MANY_PAGES)
        document.init_forms()  # before any page is loaded
        for at in range(len(document)):
            with closing(document[at]) as page:
                pages.append(self._page(page, at + 1))
            chars += len(pages[-1].text)
            if chars > limits.FILE_CHARS:
                raise UnreadableError(Refusal.TOO_MANY_CHARACTERS)
        return Reading(pages, self._caveats(), Unit.PAGE)

    def _page(self, page: pdfium.PdfPage, number: int) -> Page:
        text, covered = text_of(page), _share_of_pictures(page)
        letters = len("".join(text.split()))
        # A font may not say which letters its shapes are.
        is_garbled = len(_NO_LETTERS.findall(text)) * 3 > letters
        is_bare = letters < _STAMP_CHARS
        is_scan = is_garbled or (
            is_bare and (covered > _SCAN_SHARE or _is_drawn(page, letters, covered))
        )
        notes = annotations_of(page, self._document.formenv)
        whole = "\n\n".join(filter(None, ["" if is_garbled else text, *notes]))
        whole = _CONTROLS.sub("", whole)
        if is_scan:
            return Page(whole, self._scans.add(number, partial(_draw, page)), True)
        if covered > _LOGO_SHARE:
            self._gaps[Gap.PICTURES_ON_PAGES].append(number)
        if _is_jumbled(text, letters):
            self._gaps[Gap.JUMBLED].append(number)
            if len(self._gaps[Gap.JUMBLED]) <= limits.PICTURES_PER_FILE:
                return Page(whole, _draw(page))
        return Page(whole)

    def _caveats(self) -> list[Caveat]:
        document, caveats = self._document, self._scans.caveats()
        for gap, pages in self._gaps.items():
            caveats += on_pages(gap, pages)
        if document.get_formtype() == raw.FORMTYPE_XFA_FULL:
            caveats.append(Caveat(Gap.DYNAMIC_FORM))
        if count := document.count_attachments():
            names = (document.get_attachment(at).get_name() for at in range(count))
            caveats.append(Caveat(Gap.ENCLOSURES, ", ".join(names)))
        return caveats


def _is_jumbled(text: str, letters: int) -> bool:
    """PDFium misorders Arabic, and may take a sparse page's lines for columns."""
    lines = text.splitlines()
    is_shredded = len(lines) > _SHREDS and letters < 2.5 * len(lines)
    return is_shredded or len(_ARABIC.findall(text)) * 5 > letters


def _share_of_pictures(page: pdfium.PdfPage) -> float:
    covered = 0.0
    for image in page.get_objects([raw.FPDF_PAGEOBJ_IMAGE]):
        bounds, inner = image.get_bounds(), image
        while inner := inner.container:  # its bounds are in that one's own scale
            bounds = inner.get_matrix().on_rect(*bounds)
        left, bottom, right, top = bounds
        covered += (right - left) * (top - bottom)
    width, height = page.get_size()
    return float(covered / max(1, width * height))


def _is_drawn(page: pdfium.PdfPage, letters: int, covered: float) -> bool:
    """A plan, a chart, a small picture by itself, or letters saved as outlines."""
    paths = sum(1 for _ in page.get_objects([raw.FPDF_PAGEOBJ_PATH]))
    return paths > _DRAWING_PATHS or (not letters and (covered > 0 or paths > 2))


def _draw(page: pdfium.PdfPage) -> bytes:
    scale = (limits.IMAGE_SIDE - 0.01) / max(page.get_size())  # it rounds up
    return as_jpeg(page.render(scale=scale).to_pil().convert("RGB"))

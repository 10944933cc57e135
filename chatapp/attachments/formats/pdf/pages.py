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
from chatapp.attachments.formats.pdf.measuring import lines_of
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
_WHOLE_SHARE = 0.85
_FOOTER_CHARS = 600  # that a library may stamp on a page that is all picture
_BOX_SEGMENTS, _RULE_POINTS = 6, 4
_BARS = 4  # boxes of different lengths from one base, which make a chart
_DRAWING_SHAPES = 30  # more than a page's bullets and icons

_ARABIC = re.compile("[\u0600-\u06ff\ufb50-\ufdff\ufe70-\ufefc]")
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ufffe\uffff]")
_NO_LETTERS = re.compile("[\x00-\x08\x0e-\x1f\x7f-\x9f\ue000-\uf8ff\ufffd]")
# PDFium marks a hyphen that ends a line. Beside a capital or a digit it is real.
_REAL_HYPHEN = re.compile("(?<=[A-Z0-9])[\x02\ufffe]|[\x02\ufffe](?=[A-Z0-9])")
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
        lines = lines_of(page)
        text = _REAL_HYPHEN.sub("-", text_of(lines))
        letters, covered = len("".join(text.split())), _share_of_pictures(page)
        # A font may not say which letters its shapes are.
        is_garbled = len(_NO_LETTERS.findall(text)) * 3 > letters
        notes = annotations_of(page, self._document.formenv)
        whole = "\n\n".join(filter(None, ["" if is_garbled else text, *notes]))
        whole, draw = _CONTROLS.sub("", whole), partial(_draw, page)

        is_drawn = covered > 0 if not letters else covered > _LOGO_SHARE
        is_drawn = is_drawn or _has_a_drawing(page)
        is_bare = letters < (_FOOTER_CHARS if covered > _WHOLE_SHARE else _STAMP_CHARS)
        if is_garbled or (
            is_bare and is_drawn and (covered > _SCAN_SHARE or not letters)
        ):
            return Page(whole, self._scans.add(number, draw), is_scan=True)
        if is_drawn:
            self._gaps[Gap.PICTURES_ON_PAGES].append(number)
        if len(_ARABIC.findall(text)) * 5 > letters:  # PDFium misorders it
            self._gaps[Gap.JUMBLED].append(number)
            if len(self._gaps[Gap.JUMBLED]) <= limits.PICTURES_PER_FILE:
                return Page(whole, draw())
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


def _has_a_drawing(page: pdfium.PdfPage) -> bool:
    """A plan, a chart, or letters saved as outlines. A table does not count."""
    shapes, (width, height) = 0, page.get_size()
    bars: dict[tuple[str, int, int], set[int]] = defaultdict(set)  # by base and breadth
    for path in page.get_objects([raw.FPDF_PAGEOBJ_PATH]):
        left, bottom, right, top = map(round, path.get_bounds())
        wide, high = right - left, top - bottom
        if raw.FPDFPath_CountSegments(path) > _BOX_SEGMENTS:
            shapes += 1
            if wide * high > _LOGO_SHARE * width * height or shapes > _DRAWING_SHAPES:
                return True
        elif min(wide, high) > _RULE_POINTS:
            bars["upright", bottom, wide].add(high)
            bars["flat", left, high].add(wide)
    return any(len(lengths) >= _BARS for lengths in bars.values())


def _draw(page: pdfium.PdfPage) -> bytes:
    scale = (limits.IMAGE_SIDE - 0.01) / max(page.get_size())  # it rounds up
    return as_jpeg(page.render(scale=scale).to_pil().convert("RGB"))

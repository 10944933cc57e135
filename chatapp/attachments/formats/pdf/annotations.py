"""What was filled in or remarked on a page. PDFium keeps it apart from the text."""

import ctypes
from collections.abc import Callable
from functools import partial
from typing import Any

import pypdfium2 as pdfium
import pypdfium2.raw as raw

_BOXES = (raw.FPDF_FORMFIELD_CHECKBOX, raw.FPDF_FORMFIELD_RADIOBUTTON)
_NOT_REMARKS = (raw.FPDF_ANNOT_LINK, raw.FPDF_ANNOT_POPUP)


def annotations_of(page: pdfium.PdfPage, form: Any) -> list[str]:
    lines = []
    for at in range(raw.FPDFPage_GetAnnotCount(page)):
        annotation = raw.FPDFPage_GetAnnot(page, at)
        kind = raw.FPDFAnnot_GetSubtype(annotation)
        if kind == raw.FPDF_ANNOT_WIDGET:
            lines.append(_field(annotation, form) if form else "")
        elif kind not in _NOT_REMARKS:
            lines.append(_comment(annotation))
        raw.FPDFPage_CloseAnnot(annotation)
    return [line for line in lines if line]


def _field(widget: Any, form: Any) -> str:
    def said(getter: Callable[..., int]) -> str:
        return _string(partial(getter, form, widget))

    name = said(raw.FPDFAnnot_GetFormFieldAlternateName)
    name = name or said(raw.FPDFAnnot_GetFormFieldName)
    value = said(raw.FPDFAnnot_GetFormFieldValue)
    if raw.FPDFAnnot_GetFormFieldType(form, widget) in _BOXES:
        is_ticked = raw.FPDFAnnot_IsChecked(form, widget)
        value = f"ticked ({value})" if is_ticked else ""
    chosen = [
        _string(partial(raw.FPDFAnnot_GetOptionLabel, form, widget, at))
        for at in range(raw.FPDFAnnot_GetOptionCount(form, widget))
        if raw.FPDFAnnot_IsOptionSelected(form, widget, at)
    ]
    value = ", ".join(chosen) or value  # which for a list is only a code
    return value and f"Form field {name}: {value}"


def _comment(annotation: Any) -> str:
    author, words = (
        _string(partial(raw.FPDFAnnot_GetStringValue, annotation, key))
        for key in (b"T", b"Contents")
    )
    return words and (
        f"Comment by {author}: {words}" if author else f"Comment: {words}"
    )


def _string(get: Callable[[Any, int], int]) -> str:
    """PDFium is asked twice: for the size, and then for the UTF-16."""
    size = get(None, 0)
    buffer = ctypes.create_string_buffer(size)
    get(ctypes.cast(buffer, ctypes.POINTER(raw.FPDF_WCHAR)), size)
    return buffer.raw[:-2].decode("utf-16-le", "replace").strip()

"""An email gives its headers, its body, and the documents that are attached to it."""

import email
import email.policy
import re
from collections import defaultdict
from collections.abc import Iterator
from email.message import MIMEPart

from chatapp import limits
from chatapp.attachments.formats import File, html, read_as_is, text
from chatapp.attachments.results import (
    Caveat,
    CleanImage,
    Gap,
    Reading,
    UnreadableError,
)
from streaming.documents import page_heading

_HEADERS = ("From", "To", "Cc", "Bcc", "Date", "Subject")
_MIME = re.compile(rb"^MIME-Version: 1", re.MULTILINE | re.IGNORECASE)
_MEANT = {"iso-8859-1": "cp1252", "gb2312": "gb18030"}  # as mail programs read them


def read(file: File) -> Reading | None:
    is_disguised = file.suffix == ".doc" and _MIME.search(
        file.data[:1000]
    )  # a wiki's export
    if file.suffix not in (".eml", ".mht", ".mhtml") and not is_disguised:
        return None
    data = file.data.removeprefix(b"\xef\xbb\xbf").lstrip()
    message = email.message_from_bytes(data, policy=email.policy.default)
    blocks = ["\n".join(_headers(message))]
    caveats: list[Caveat] = []
    lacking: dict[Gap, list[str]] = defaultdict(list)
    for part in _parts(message):
        if part.get_content_maintype() == "text" and not part.get_filename():
            blocks.append(_body(part, file, caveats))
            continue
        enclosed = _as_file(part, file)
        if (reading := _read_enclosed(enclosed)) is None:
            lacking[Gap.ENCLOSURES].append(enclosed.name)
            continue
        blocks += [f"## Attached: {enclosed.name}", *_with_headings(reading)]
        if reading.caveats:
            lacking[Gap.ENCLOSURES_IN_PART].append(enclosed.name)
    caveats += [Caveat(gap, ", ".join(names)) for gap, names in lacking.items()]
    return Reading.of_text("\n\n".join(filter(None, blocks)), caveats)


def _headers(message: MIMEPart) -> Iterator[str]:
    """As plain text, since the parser of addresses fails on some real ones."""
    for name, value in message.raw_items():
        if name.title() in _HEADERS:
            unfolded = value.replace("\r", "").replace("\n", "")
            decoded = email.policy.default.header_fetch_parse("Subject", unfolded)
            yield f"{name.title()}: {decoded}"


def _parts(part: MIMEPart) -> Iterator[MIMEPart]:
    """Of alternatives, only the last that is not empty: it is what a reader sees."""
    inner = (
        list(part.iter_parts()) if part.get_content_maintype() == "multipart" else []
    )
    if not inner:
        yield part
    if part.get_content_subtype() == "alternative":
        shown = [it for it in inner if it.get_body() and str(it.get_payload()).strip()]
        inner = shown[-1:] or inner
    for each in inner:
        yield from _parts(each)


def _body(part: MIMEPart, mail: File, caveats: list[Caveat]) -> str:
    try:
        charset = part.get_content_charset("utf-8")
        body = _bytes_of(part).decode(_MEANT.get(charset, charset))
    except (LookupError, ValueError):  # its sender names no charset, or a wrong one
        body, guess = text.decode(mail._replace(data=_bytes_of(part)))
        caveats += guess
    return html.as_markdown(body) if part.get_content_subtype() == "html" else body


def _as_file(part: MIMEPart, mail: File) -> File:
    name, data = part.get_filename() or part.get_content_type(), _bytes_of(part)
    if part.get_content_type() == "message/rfc822":
        name, data = name.removesuffix(".eml") + ".eml", bytes(part.get_content())
    return File(name, data, mail.language, mail.depth + 1)


def _bytes_of(part: MIMEPart) -> bytes:
    payload = part.get_payload(decode=True)
    return payload if isinstance(payload, bytes) else b""


def _read_enclosed(file: File) -> Reading | None:
    if file.depth > limits.MAIL_DEPTH or not file.data:
        return None
    try:
        result = read_as_is(file)
    except UnreadableError:
        return None
    if isinstance(result, CleanImage) or all(page.is_scan for page in result.pages):
        return None
    return result


def _with_headings(reading: Reading) -> Iterator[str]:
    for number, page in enumerate(reading.pages, 1):
        heading = page_heading(reading.unit, number) if len(reading.pages) > 1 else ""
        yield heading + page.text

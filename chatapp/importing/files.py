"""An export's files, which go the way of any upload."""

import base64
from collections import deque
from contextlib import suppress
from uuid import UUID

from django.core.exceptions import ValidationError
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils.translation import gettext

from chatapp import limits
from chatapp.accounts.models import User
from chatapp.attachments import storing
from chatapp.attachments.models import Attachment
from chatapp.attachments.reading import read_upload
from chatapp.attachments.results import CleanImage, Gap
from chatapp.chat.files import unused
from chatapp.importing.formats import holdfast
from chatapp.importing.reading import Export
from chatapp.importing.records import File
from chatapp.importing.rows import id_for

_UNATTACHED = limits.IMPORTED_PER_WRITE * limits.FILES_PER_MESSAGE  # at one time
_LOST = "(The file “{}” was attached here, but did not come with the imported chat.)"


class Files:
    def __init__(self, owner: User, export: Export) -> None:
        self._owner = owner
        self._export = export
        self._whole: deque[UUID] = deque(maxlen=_UNATTACHED)
        self.lost = 0

    def store(self, file: File) -> Attachment:
        """Its bytes, or else its text, or else a note that keeps its name and place."""
        id_ = id_for(self._owner, file.key)
        stored = Attachment.objects.filter(id=id_).first()
        if stored and (id_ in self._whole or not unused().filter(id=id_).exists()):
            return stored
        storing.discard(unused().filter(id=id_))  # a crash may have left half of it
        name = file.name or self._export.name_of(file.member) or "picture"
        as_text = name if name.endswith(".txt") else f"{name}.txt"
        for its_name, data in (
            (name, self._bytes_of(file)),
            (as_text, file.text.encode()),
        ):
            with suppress(ValidationError):
                if data:
                    return self._keep(id_, its_name, data, file)
        self.lost += 1
        missing = gettext("%s (missing)") % name
        return self._keep(id_, f"{missing}.txt", _LOST.format(name).encode(), file)

    def _bytes_of(self, file: File) -> bytes | None:
        with suppress(ValueError):
            return base64.b64decode(file.base64) or self._export.file(file.member)
        return None

    def _keep(self, id_: UUID, name: str, data: bytes, file: File) -> Attachment:
        upload = SimpleUploadedFile("upload", data)
        content = read_upload(self._owner.id, name, upload)
        is_guessed = any(it.gap is Gap.GUESSED_ENCODING for it in content.caveats)
        if is_guessed and file.text:  # its first reader knew the user's language
            as_read = SimpleUploadedFile("upload", file.text.encode())
            content = read_upload(self._owner.id, "as-read.txt", as_read)
        if isinstance(content, CleanImage) and _is_clean_already(file, data, content):
            content = content._replace(jpeg=data)  # each encoding would blur it more
        row = storing.keep(Attachment(id=id_, owner=self._owner), name, upload, content)
        self._whole.append(id_)
        return row


def _is_clean_already(file: File, data: bytes, cleaned: CleanImage) -> bool:
    """Ours start with the same header, and so have the same tables and no metadata."""
    header = cleaned.jpeg.partition(b"\xff\xc4")[0]
    is_ours = file.key.startswith(holdfast.PREFIX) and data.startswith(header)
    return is_ours and len(data) < 2 * len(cleaned.jpeg)

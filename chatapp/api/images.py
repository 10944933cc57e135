"""Keeping a request's images, by the same path as an upload."""

import base64
from collections.abc import Iterable
from hashlib import sha256
from uuid import UUID

from django.core.exceptions import ValidationError
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import IntegrityError

from chatapp.accounts.models import User
from chatapp.api.asked import Entry, Image
from chatapp.api.errors import ApiError
from chatapp.attachments import storing
from chatapp.attachments.models import Attachment
from chatapp.attachments.reading import read_upload
from chatapp.attachments.results import CleanImage

_NAME = "image.jpg"


class Images:
    """One request's, by their ids."""

    def __init__(self, owner: User) -> None:
        self._owner = owner
        self.files: dict[str, Attachment] = {}

    def recall(self, entries: Iterable[Entry]) -> None:
        ids = {image.source for entry in entries for image in entry.images}
        self.files |= {str(f.id): f for f in self._owner.attachments.filter(id__in=ids)}

    def keep(self, entry: Entry) -> Entry:
        kept = [Image(place, self._keep(url)) for place, url in entry.images]
        return entry._replace(images=kept)

    def _keep(self, url: str) -> str:
        """An agent sends each again with every request, so its id is its digest."""
        id_ = UUID(bytes=sha256(f"{self._owner.id} {url}".encode()).digest()[:16])
        known = self._owner.attachments.filter(id=id_)
        try:
            file = known.first() or self._store(id_, url)
        except IntegrityError:  # another request has just stored it
            file = known.get()
        self.files[str(id_)] = file
        return str(id_)

    def _store(self, id_: UUID, url: str) -> Attachment:
        try:
            upload = SimpleUploadedFile(_NAME, base64.b64decode(url.partition(",")[2]))
            content = read_upload(self._owner.id, _NAME, upload)
        except ValidationError as error:
            raise _unreadable(error.messages[0]) from None
        except ValueError:
            raise _unreadable("It is not in base64.") from None
        if not isinstance(content, CleanImage):
            raise _unreadable("It is not a PNG, JPEG, GIF or WebP file.")
        return storing.keep(Attachment(id=id_, owner=self._owner), _NAME, None, content)


def _unreadable(why: str) -> ApiError:
    return ApiError(400, "invalid_image", f"An image cannot be read. {why}")

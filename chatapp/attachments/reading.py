"""From a user's file to what a model can take, or to a sentence on why it cannot.

A child process does the reading, since a small file can take any time or memory.
"""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from django.core.exceptions import ValidationError
from django.core.files.uploadedfile import TemporaryUploadedFile, UploadedFile

from chatapp.attachments import formats
from chatapp.attachments.results import CleanImage, CutDocument, Refusal
from chatapp.attachments.wording import describe_refusal
from chatapp.connections import release_connection
from streaming.children.child import Bounds
from streaming.children.pool import Pool
from streaming.children.protocol import Cause, ChildError

logger = logging.getLogger(__name__)

BOUNDS = Bounds(
    seconds=60,  # 3,000 pages of PDF take under half of this
    megabytes=1536,  # for the largest WebP; a PNG of as many pixels needs under 450
    niceness=5,  # any nicer, and a busy machine would leave it too little of its time
)

_REFUSALS = {
    Cause.TIME: Refusal.SLOW,
    Cause.MEMORY: Refusal.TOO_MUCH_MEMORY,
    Cause.DEATH: Refusal.CRASHED,
    Cause.QUEUE: Refusal.TOO_MANY_AT_ONCE,
}

_pool = Pool("uploads", BOUNDS)


def read_upload(
    owner_id: int, name: str, upload: "UploadedFile[bytes]", language: str = ""
) -> CleanImage | CutDocument:
    """One user's files are read in turn. A ValidationError says why one is refused."""
    release_connection()
    with _on_disk(upload) as path:
        result = _read_in_child(owner_id, path, name, language)
    if isinstance(result, Refusal):
        raise ValidationError(describe_refusal(result))
    return result


def _read_in_child(
    owner_id: int, path: Path, name: str, language: str
) -> CleanImage | CutDocument | Refusal:
    try:
        return _pool.submit(owner_id, formats.read, path, name, language).result()
    except ChildError as error:
        return _REFUSALS[error.cause]
    except Exception as error:  # its message may quote the file
        frames = getattr(error, "__notes__", [])[-1:]  # the child's
        details = {"error": type(error).__name__, "frames": frames}
        logger.error("a file's reader failed", extra=details)
        return Refusal.CRASHED


@contextmanager
def _on_disk(upload: "UploadedFile[bytes]") -> Iterator[Path]:
    if isinstance(upload, TemporaryUploadedFile):
        yield Path(upload.temporary_file_path())
        return
    with TemporaryDirectory() as folder:  # Django keeps a small upload in memory
        path = Path(folder, "upload")
        with path.open("wb") as file:
            file.writelines(upload.chunks())
        yield path

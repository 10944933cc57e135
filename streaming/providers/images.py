"""A turn's images, as requests carry them."""

from base64 import b64encode
from pathlib import Path

MEDIA_TYPE = "image/jpeg"


def in_base64(image: Path) -> str:
    return b64encode(image.read_bytes()).decode()


def data_url(image: Path) -> str:
    return f"data:{MEDIA_TYPE};base64,{in_base64(image)}"

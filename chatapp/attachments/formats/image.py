"""An image becomes a JPEG: upright, scaled down, on white and with no metadata."""

import io
import math
from pathlib import Path

from PIL import ExifTags, Image, ImageOps

from chatapp import limits
from chatapp.attachments.results import CleanImage, Refusal

_FORMATS = ["JPEG", "PNG", "GIF", "WEBP", "AVIF", "BMP", "TIFF"]
_STRIP_PIXELS = 1_000_000  # converted at once, at 4 bytes each

Image.MAX_IMAGE_PIXELS = None  # `read` checks what will really be decoded


def read(path: Path, name: str) -> CleanImage | Refusal | None:
    try:
        image = Image.open(path, formats=_FORMATS)
    except (OSError, ValueError):
        return None
    with image:
        image.draft(None, (limits.IMAGE_SIDE, limits.IMAGE_SIDE))
        if image.width * image.height > limits.IMAGE_PIXELS:
            return Refusal.TOO_MANY_PIXELS
        try:
            image.load()
            small = _upright(_shrunk(image), image.getexif())
        except (OSError, ValueError, SyntaxError):
            return Refusal.DAMAGED_IMAGE
    # A new image has none of the old one's metadata.
    flat, jpeg = Image.new("RGB", small.size, "white"), io.BytesIO()
    flat.paste(small, mask=small)
    flat.save(jpeg, "JPEG", quality=88, subsampling=0)  # keeps screenshots legible
    return CleanImage(jpeg.getvalue())


def _shrunk(image: Image.Image) -> Image.Image:
    """In RGBA. `thumbnail` would do, but only after two more copies at full size.

    So this takes its steps for one strip at a time: average whole blocks of pixels,
    down to no less than twice the final size, and then resample the width. The
    height comes last, over all the strips, so that they leave no seams.
    """
    scale = limits.IMAGE_SIDE / max(image.size)
    if scale >= 1:
        return _in_rgba(image)
    width, height = (max(1, round(side * scale)) for side in image.size)
    block = max(1, int(1 / scale / 2))
    rows = block * max(1, _STRIP_PIXELS // image.width // block)

    # "RGBa" is weighted by opacity, so that no invisible colour bleeds.
    narrow = Image.new("RGBa", (width, math.ceil(image.height / block)))
    for top in range(0, image.height, rows):
        strip = image.crop((0, top, image.width, min(top + rows, image.height)))
        strip = _in_rgba(strip).convert("RGBa").reduce(block)
        box = (0, 0, image.width / block, strip.height)
        narrow.paste(strip.resize((width, strip.height), box=box), (0, top // block))
    covered = (0, 0, width, image.height / block)
    return narrow.resize((width, height), box=covered).convert("RGBA")


def _in_rgba(image: Image.Image) -> Image.Image:
    if image.mode.startswith("I"):  # 16 bits of grey, which `convert` would clip
        image = image.convert("I").point(lambda level: level / 256)
    return image.convert("RGBA")


def _upright(image: Image.Image, exif: Image.Exif) -> Image.Image:
    image.info.clear()
    image.getexif()[ExifTags.Base.Orientation] = exif.get(ExifTags.Base.Orientation, 1)
    ImageOps.exif_transpose(image, in_place=True)
    return image

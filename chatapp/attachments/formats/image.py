"""An image becomes a JPEG: upright, scaled down, on white and with no metadata."""

import io
import math

from PIL import ExifTags, Image, ImageOps

from chatapp import limits
from chatapp.attachments.formats import File
from chatapp.attachments.formats.scans import Scans
from chatapp.attachments.results import (
    Caveat,
    CleanImage,
    Gap,
    Page,
    Reading,
    Refusal,
    UnreadableError,
)
from streaming.documents import Unit

_FORMATS = ["JPEG", "PNG", "GIF", "WEBP", "AVIF", "BMP", "TIFF"]
_STRIP_PIXELS = 1_000_000  # converted at once, at 4 bytes each
_TILE_STEP = limits.IMAGE_SIDE - limits.TILE_OVERLAP
_LONGEST = limits.PICTURES_PER_FILE * _TILE_STEP + limits.TILE_OVERLAP

Image.MAX_IMAGE_PIXELS = None  # `_flat` checks what will really be decoded


def read(file: File) -> CleanImage | Reading | None:
    try:
        image = Image.open(io.BytesIO(file.data), formats=_FORMATS)
    except (OSError, ValueError):
        return None
    try:
        frames = getattr(image, "n_frames", 1)
        if frames > 1 and image.format == "TIFF":
            return _fax(image, frames)
        image.draft(None, (limits.IMAGE_SIDE, limits.IMAGE_SIDE))
        flat = _flat(image, _scale_for(*sorted(image.size)))
    except (OSError, ValueError, SyntaxError, EOFError, TypeError):
        raise UnreadableError(Refusal.DAMAGED_IMAGE) from None
    is_animated = frames > 1 and image.format != "MPO"  # a phone's photograph
    caveats = [Caveat(Gap.ANIMATION)] if is_animated else []
    return CleanImage(as_jpeg(flat), [*map(as_jpeg, _tiles(flat))], caveats)


def as_jpeg(image: Image.Image) -> bytes:
    jpeg = io.BytesIO()
    image.save(jpeg, "JPEG", quality=88, subsampling=0)  # keeps screenshots legible
    return jpeg.getvalue()


def _fax(image: Image.Image, frames: int) -> Reading:
    def draw() -> bytes:
        return as_jpeg(_flat(image, limits.IMAGE_SIDE / max(image.size)))

    if frames > limits.FILE_PAGES:
        raise UnreadableError(Refusal.TOO_MANY_PAGES)
    scans, pages = Scans(), []
    for at in range(frames):
        image.seek(at)
        pages.append(Page(jpeg=scans.add(at + 1, draw), is_scan=True))
    return Reading(pages, scans.caveats(), Unit.PAGE)


def _scale_for(short: int, long: int) -> float:
    """To one picture if that stays legible, and otherwise to the width of a tile."""
    legible = min(short, limits.LEGIBLE_SIDE)
    if short * limits.IMAGE_SIDE / long >= legible * 0.9:
        return limits.IMAGE_SIDE / long
    if short * _LONGEST / long < legible:
        raise UnreadableError(Refusal.TOO_MANY_TILES)
    return min(limits.IMAGE_SIDE / short, _LONGEST / long)


def _tiles(image: Image.Image) -> list[Image.Image]:
    (width, height), long = image.size, max(image.size)
    if long <= limits.IMAGE_SIDE:
        return []
    starts = range(0, long - limits.TILE_OVERLAP, _TILE_STEP)
    spans = [(start, min(start + limits.IMAGE_SIDE, long)) for start in starts]
    if height > width:
        return [image.crop((0, top, width, bottom)) for top, bottom in spans]
    return [image.crop((left, 0, right, height)) for left, right in spans]


def _flat(image: Image.Image, scale: float) -> Image.Image:
    if image.width * image.height > limits.IMAGE_PIXELS:
        raise UnreadableError(Refusal.TOO_MANY_PIXELS)
    image.load()
    small = _upright(_shrunk(image, scale), image.getexif())
    # A new image has none of the old one's metadata.
    flat = Image.new("RGB", small.size, "white")
    flat.paste(small, mask=small)
    return flat


def _shrunk(image: Image.Image, scale: float) -> Image.Image:
    """In RGBA. `thumbnail` would do, but only after two more copies at full size.

    So this takes its steps for one strip at a time: average whole blocks of pixels,
    down to no less than twice the final size, and then resample the width. The
    height comes last, over all the strips, so that they leave no seams.
    """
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

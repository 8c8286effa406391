"""The `picture` figure, which shows a PNG or JPEG file from the lesson's own folder.

SVG is not accepted, since such a file can refer to files anywhere else.
"""

import io
import warnings
from dataclasses import dataclass
from pathlib import Path

from tdlab.core.errors import InputError
from tdlab.io.disk import read_bytes
from tdlab.teaching.lessons.figures.page_figure import FigureSource

OPTIONS = ("description",)
TAKES_ARGUMENT = True
MAX_BYTES = 20 * 2**20
MAX_PIXELS = 50_000_000


@dataclass(frozen=True)
class PictureOptions:
    """A picture's file, and the words that stand for it in a screen reader."""

    path: Path
    description: str


def read(source: FigureSource) -> PictureOptions:
    name = source.argument.strip().strip('"“”')
    if not name:
        raise InputError("Name the file, as in “figure: picture board.png”.")
    path = source.file(name)
    picture_bytes(path)
    return PictureOptions(path, source.parsed("description", str, name))


def picture_bytes(path: Path) -> bytes:
    """Return the content of a picture file, after checking its format and size."""
    from PIL import Image

    if not path.is_file():
        raise InputError(f"There is no file {path}.")
    content = read_bytes(path, MAX_BYTES)
    try:
        with warnings.catch_warnings(action="ignore"):  # Pillow has a size limit of its own.
            image = Image.open(io.BytesIO(content), formats=("PNG", "JPEG"))
        is_too_large = image.width * image.height > MAX_PIXELS
        image.verify()
    except Image.DecompressionBombError:
        is_too_large = True
    except (OSError, SyntaxError, ValueError):
        raise InputError(
            f"{path.name} is damaged, or is not a PNG or JPEG picture. Save it again as one."
        ) from None
    if is_too_large:
        raise InputError(f"{path.name} has more than {MAX_PIXELS:,} pixels. Scale it down.")
    return content

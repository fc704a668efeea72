"""Read the picture that a design's `image` names.

The file may be a stranger's. What goes into a document is never the file itself: a bitmap is
decoded and encoded again, and a drawing is written again from the parts that only draw.
"""

from __future__ import annotations

import posixpath
import re
import warnings
from base64 import b64decode
from functools import lru_cache
from io import BytesIO
from pathlib import PurePath, PureWindowsPath
from urllib.parse import unquote
from xml.etree import ElementTree
from xml.etree.ElementTree import Element
from zlib import crc32

from vdesign.base import limits
from vdesign.base.diagnostics import DiagnosticError, error_at
from vdesign.base.host import Host
from vdesign.base.names import excerpt
from vdesign.base.source import Span
from vdesign.design.settings import Picture, data_uri

_SUFFIXES = (".png", ".jpg", ".jpeg", ".svg")
_LONGEST_SIDE = 1200  # pixels: 300 to the inch at the largest size printed
_SVG = "http://www.w3.org/2000/svg"
_XLINK = "http://www.w3.org/1999/xlink"
_ACTIVE = ("script", "handler", "listener", "foreignObject", "iframe", "audio", "video")
_NOT_DRAWN = ("metadata", "title", "desc", "set", "animate", "animateMotion", "animateTransform")
# A backslash in CSS can spell any of the others.
_FETCHES = re.compile(r"""@import|\\|(?:url|src|image|image-set)\((?!\s*+["']?#)""", re.IGNORECASE)
_LENGTH = re.compile(r"auto|(?=[\d.]*[1-9])\d{0,6}(?:\.\d+)?(?:px|pt|pc|mm|cm|in|em|ex|%)?")
_BITMAP = re.compile(r"data:image/(?:png|jpe?g);base64,", re.IGNORECASE)


class _Unfit(Exception):
    """A file is not a picture that can be printed. The argument says why."""


def read_picture(host: Host, written: str, span: Span) -> Picture:
    """The picture at a path from the folder of the span's file."""
    relative = written.replace("\\", "/")
    folder = PurePath(host.identity(span.source.path)).parent
    try:
        if posixpath.splitext(relative)[1].lower() not in _SUFFIXES:
            raise _Unfit("its name must end in .png, .jpg, .jpeg or .svg")
        # Merely to resolve a Windows share is to connect to it, so that comes first.
        is_local = not (PureWindowsPath(relative).anchor or ":" in relative)
        if not (
            is_local
            and (real := PurePath(host.identity(str(folder / relative)))).is_relative_to(folder)
        ):
            raise _Unfit("a picture must be in or under the folder of the file that names it")
        data = host.read_bytes(str(real), limits.PICTURE_BYTES)
        return Picture(relative, str(real), *_prepared(data))
    except _Unfit as error:
        code, why = "bad-image", str(error)
    except DiagnosticError as error:
        code, why = error.diagnostics[0].code, error.diagnostics[0].message
    raise error_at(code, f"cannot use the picture {excerpt(written)}: {why}", span)


@lru_cache(maxsize=16)  # An editor builds the same design at every keystroke.
def _prepared(data: bytes) -> tuple[int, str, bytes]:
    """The checksum, media type and content. The bytes decide which it is, as names often lie."""
    if data.startswith((b"\x89PNG", b"\xff\xd8")):
        return crc32(data), *_bitmap(data)
    return crc32(data.replace(b"\r", b"")), *_drawing(data)  # Git on Windows changes line ends.


def _bitmap(data: bytes) -> tuple[str, bytes]:
    """Upright, no larger than print needs, and without metadata such as a camera's position."""
    from PIL import Image, ImageOps

    too_large = f"it has more than {limits.PICTURE_PIXELS:,} pixels"
    try:
        with warnings.catch_warnings(action="ignore"):
            image = Image.open(BytesIO(data), formats=("PNG", "JPEG"))
            if image.width * image.height > limits.PICTURE_PIXELS:
                raise _Unfit(too_large)
            format_ = "PNG" if image.format == "PNG" else "JPEG"
            image.draft(None, (_LONGEST_SIDE, _LONGEST_SIDE))
            upright = ImageOps.exif_transpose(image)
            if upright.mode.startswith("I"):  # Conversion would clip 16 bits of gray, not scale.
                upright = upright.convert("I").point(lambda level: level / 256)
            plain = upright.convert("RGBA" if upright.has_transparency_data else "RGB")
    except Image.DecompressionBombError:
        raise _Unfit(too_large) from None
    except (OSError, SyntaxError, ValueError):
        raise _Unfit("it is damaged") from None
    plain.thumbnail((_LONGEST_SIDE, _LONGEST_SIDE))
    plain.info.clear()
    plain.save(output := BytesIO(), format_, quality=88)
    return f"image/{format_.lower()}", output.getvalue()


def _drawing(data: bytes) -> tuple[str, bytes]:
    try:
        root = ElementTree.fromstring(data)  # It fetches no entity, and bounds their expansion.
    except (ElementTree.ParseError, LookupError, ValueError):
        raise _Unfit("it is not a PNG, JPEG or SVG picture") from None
    if root.tag != f"{{{_SVG}}}svg":
        raise _Unfit(f'an SVG picture starts with <svg xmlns="{_SVG}"')
    if not all(_LENGTH.fullmatch(root.get(side, "1")) for side in ("width", "height")):
        raise _Unfit("its width and height must be lengths above 0")
    drawing = _inert(root, 0)
    by_id = {f"#{each.get('id')}": each for each in drawing.iter() if each.get("id")}
    if _size(drawing, by_id, {}, 0) > limits.PICTURE_SHAPES:
        raise _Unfit(f"it draws more than {limits.PICTURE_SHAPES:,} shapes")
    drawing.set("xmlns", _SVG)
    return "image/svg+xml", ElementTree.tostring(drawing, encoding="utf-8")


def _inert(element: Element, depth: int) -> Element:
    """A copy without editors' own data. What could run or fetch anything is refused."""
    name = element.tag.removeprefix(f"{{{_SVG}}}")
    if depth > limits.NESTING:
        raise _Unfit(f"it nests more than {limits.NESTING} deep")
    if name in _ACTIVE or any(each.lower().startswith("on") for each in element.attrib):
        raise _Unfit("it holds a script, or a page that could run one")
    copy = Element("g" if name == "a" else name)
    for attribute, value in element.attrib.items():
        if attribute in ("href", f"{{{_XLINK}}}href"):
            if name == "a":
                continue
            if not (_BITMAP.match(value) if name == "image" else value.startswith("#")):
                raise _Unfit("it refers to another file")
            copy.set("href", _embedded(value) if name == "image" else value)
        elif not attribute.startswith(("{", "data-", "aria-")):
            copy.set(attribute, value)
    styles = [*copy.attrib.values(), "".join(element.itertext()) if name == "style" else ""]
    if any(map(_FETCHES.search, styles)):
        raise _Unfit("it refers to another file")
    copy.text, copy.tail = styles[-1] or element.text, element.tail
    for child in () if name == "style" else element:
        space, _, inner = child.tag.rpartition("}")
        if space == f"{{{_SVG}" and inner not in _NOT_DRAWN:
            copy.append(_inert(child, depth + 1))
    return copy


def _embedded(uri: str) -> str:
    """A bitmap within a drawing is held to the same rules as one in a file of its own."""
    try:
        media_type, data = _bitmap(b64decode(unquote(uri.partition(",")[2])))
    except ValueError:
        raise _Unfit("it is damaged") from None
    return data_uri(media_type, data)


def _size(
    element: Element, by_id: dict[str, Element], known: dict[Element, int], depth: int
) -> int:
    """How many elements are drawn, since a few that `use` each other can stand for billions."""
    if depth > 2 * limits.NESTING:
        raise _Unfit("it uses itself, or nests too deep")
    if element not in known:
        used = by_id.get(element.get("href", ""))
        parts = [*element] if used is None else [*element, used]
        known[element] = 1 + sum(_size(each, by_id, known, depth + 1) for each in parts)
    return known[element]

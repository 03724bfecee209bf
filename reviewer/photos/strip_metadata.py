"""Removing metadata from a JPEG, PNG or WebP file without decoding it. Only what is needed to draw it is kept."""

import re

_JPEG_MARKER = re.compile(rb"\xff([^\x00\x01\xd0-\xd8\xff])")  # those that have a length, and the end
_JPEG_END = 0xD9
_JPEG_COLOUR_SEGMENTS = (b"JFIF\0", b"ICC_PROFILE\0", b"Adobe")
_PNG_CHUNKS = b"IHDR PLTE IDAT IEND tRNS gAMA cHRM sRGB iCCP cICP sBIT bKGD pHYs acTL fcTL fdAT".split()
_WEBP_CHUNKS = (b"VP8 ", b"VP8L", b"VP8X", b"ALPH", b"ICCP", b"ANIM", b"ANMF")
_WEBP_EXIF_AND_XMP_FLAGS = 0b1100


def stripped(data: bytes, format: str) -> bytes:
    """Return the same compressed pixels and colour profile, and nothing else. `format` is jpeg, png or webp."""
    if format == "jpeg":
        return split_jpeg(data)[0]
    return _stripped_png(data) if format == "png" else _stripped_webp(data)


def split_jpeg(jpeg: bytes) -> tuple[bytes, bytes]:
    """Return the JPEG without metadata, and whatever follows its end: phones append pictures and video."""
    kept, at = [], 0
    while (marker := _JPEG_MARKER.search(jpeg, at)) and marker[1][0] != _JPEG_END:
        end = marker.end() + int.from_bytes(jpeg[marker.end() : marker.end() + 2])
        is_metadata = marker[1][0] >= 0xE0 and not jpeg.startswith(_JPEG_COLOUR_SEGMENTS, marker.end() + 2)
        kept.append(jpeg[at : marker.start() if is_metadata else end])
        at = end
    end = marker.end() if marker else len(jpeg)
    return b"".join((*kept, jpeg[at:end])), jpeg[end:]


def _stripped_png(png: bytes) -> bytes:
    kept, at, kind = [png[:8]], 8, b""
    while at < len(png) and kind != b"IEND":
        kind, end = png[at + 4 : at + 8], at + 12 + int.from_bytes(png[at : at + 4])
        if kind in _PNG_CHUNKS:
            kept.append(png[at:end])
        at = end
    return b"".join(kept)


def _stripped_webp(webp: bytes) -> bytes:
    kept, at = [b"WEBP"], 12
    while at < min(len(webp), 8 + int.from_bytes(webp[4:8], "little")):
        size = int.from_bytes(webp[at + 4 : at + 8], "little")
        chunk = webp[at : at + 8 + size + size % 2]
        if chunk.startswith(b"VP8X") and len(chunk) > 8:
            chunk = chunk[:8] + bytes([chunk[8] & ~_WEBP_EXIF_AND_XMP_FLAGS]) + chunk[9:]
        if chunk.startswith(_WEBP_CHUNKS):
            kept.append(chunk)
        at += len(chunk)
    return b"".join((b"RIFF", sum(map(len, kept)).to_bytes(4, "little"), *kept))

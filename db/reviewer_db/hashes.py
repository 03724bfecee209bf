"""Keys that are made from content. They are stored, so these functions must never change."""

import hashlib
import json
import zlib


def hash_id(value: object) -> int:
    """Return the hash of a value's JSON, in which a named tuple is a list of all its fields."""
    return hash_text(json.dumps(value, sort_keys=True))


def hash_text(text: str) -> int:
    """Return 63 bits that are the same on every machine."""
    return int.from_bytes(hashlib.blake2b(text.encode(), digest_size=8).digest()) >> 1


def caption_digest(text: str | None) -> int:
    """Return a checksum that tells one photo's captions apart, or 0 for no caption."""
    return zlib.crc32(text.encode(errors="surrogatepass")) | 1 if text else 0

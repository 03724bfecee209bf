"""Passwords, kept as Argon2id hashes."""

import secrets
import threading
import unicodedata
from functools import cache

from argon2 import PasswordHasher
from argon2.exceptions import VerifyMismatchError

from reviewer.errors import ReviewerError

SHORTEST, LONGEST = 10, 200
_LETTERS = "abcdefghjkmnpqrstuvwxyz23456789"  # none that is taken for another
_hasher = PasswordHasher()
_one_at_a_time = threading.Lock()  # each takes 64 MB


def invent() -> str:
    return "-".join("".join(secrets.choice(_LETTERS) for _ in range(4)) for _ in range(4))


def hashed(password: str) -> str:
    if not SHORTEST <= len(password.strip()) <= LONGEST:
        raise ReviewerError(f"A password has {SHORTEST} to {LONGEST} characters. Try a few unrelated words.")
    with _one_at_a_time:
        return _hasher.hash(_as_typed_anywhere(password))


def matches(stored: str | None, password: str) -> bool:
    """It takes as long where there is no account, so that the time does not tell who has one."""
    stored = stored or _nobodys()
    try:
        with _one_at_a_time:
            return _hasher.verify(stored, _as_typed_anywhere(password))
    except VerifyMismatchError:
        return False


@cache
def _nobodys() -> str:
    return hashed(invent())


def _as_typed_anywhere(password: str) -> bytes:
    """Or as pasted from a message, with a space at either end."""
    return unicodedata.normalize("NFKC", password).strip().encode(errors="surrogatepass")

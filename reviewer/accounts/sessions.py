"""Signing in and out. All of it is in the database, so that it holds for every process of the app."""

import hashlib
import math
import secrets
import time

from reviewer.accounts import passwords
from reviewer.errors import ReviewerError
from reviewer.plurals import counted
from reviewer.storage.store import Store
from reviewer_db import Connection
from reviewer_db.queries import users
from reviewer_db.records import User

LASTS_S = 30 * 24 * 3600
_FREE_TRIES, _LONGEST_WAIT_S, _REMEMBERED_S = 3, 60, 24 * 3600


class WaitError(ReviewerError):
    """The password was not looked at."""


class WrongError(ReviewerError):
    """It does not say which of the two was wrong."""


def sign_in(store: Store, name: str, password: str) -> str:
    """A token for the browser to keep."""
    name, token = " ".join(name.split()), secrets.token_urlsafe(32)
    with store.write(durable=False) as conn:
        _count_as_failed(conn, name)
        found = users.find(conn, name)
    if passwords.matches(found[1] if found else None, password) and found and not found[0].disabled:
        with store.write() as conn:
            if users.find(conn, name) == found:  # and was not changed meanwhile
                forgive(conn, name)
                users.sign_in(conn, name, _digest(token), time.time(), time.time() + LASTS_S)
                return token
    raise WrongError("That name and password do not match an active account. A lead can give you a new password.")


def user_of(conn: Connection, token: str) -> User | None:
    return users.signed_in(conn, _digest(token), time.time())


def sign_out(store: Store, token: str) -> None:
    with store.write() as conn:
        users.sign_out(conn, _digest(token))


def sign_out_everywhere(conn: Connection, name: str, besides: str = "") -> None:
    users.sign_out_everywhere(conn, name, _digest(besides))


def forgive(conn: Connection, name: str) -> None:
    users.forget_failures(conn, _digest(name.casefold()))


def _count_as_failed(conn: Connection, name: str) -> None:
    """Before the password is looked at, so that tries which are sent together are slowed too."""
    key, now = _digest(name.casefold()), time.time()
    tries, until = users.failures(conn, key)
    if now < until:
        raise WaitError(f"Too many wrong passwords. Try again in {counted(math.ceil(until - now), 'second')}.")
    wait = 0 if tries < _FREE_TRIES else min(_LONGEST_WAIT_S, 5 << min(tries - _FREE_TRIES, 8))
    users.forget_failures(conn, key, now - _REMEMBERED_S)
    users.add_failures(conn, key, tries + 1, now + wait)


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()

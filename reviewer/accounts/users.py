"""Making and changing accounts. None is ever removed, since its work stays."""

from typing import get_args

from reviewer.accounts import passwords, sessions
from reviewer.errors import ReviewerError
from reviewer.storage.store import Store
from reviewer_db import Connection
from reviewer_db.queries import leases, users
from reviewer_db.records import AccountRole

ROLES: tuple[AccountRole, ...] = get_args(AccountRole)
LONGEST_NAME = 100


def add(store: Store, name: str, role: str | None, password: str | None) -> str:
    """Make an account and return its password. Unless `role` is given, only the first account is a lead's."""
    name = " ".join(name.split())
    password = passwords.generate() if password is None else password
    if not 0 < len(name) <= LONGEST_NAME:
        raise ReviewerError("accounts.name_length", longest=LONGEST_NAME)
    hashed = passwords.hashed(password)
    with store.write() as conn:
        if users.find(conn, name):
            raise ReviewerError("accounts.name_taken", name=name)
        users.add(conn, name, _checked_role(role or ("reviewer" if users.exist(conn) else "lead")), hashed)
        leases.release_locked_out(conn)
        _require_lead(conn)
    return password


def change(store: Store, name: str, role: str | None, disabled: bool | None) -> None:
    with store.write() as conn:
        name = _stored_name(conn, name)
        if role is not None:
            users.change(conn, name, role=_checked_role(role))
        if disabled is not None:
            users.change(conn, name, disabled=disabled)
        if disabled:
            sessions.sign_out_everywhere(conn, name)
            leases.release_locked_out(conn)
        _require_lead(conn)


def set_password(store: Store, name: str, password: str | None, token: str = "") -> str:
    """Set and return a password, and sign the account out everywhere but in the browser that holds `token`."""
    password = passwords.generate() if password is None else password
    hashed = passwords.hashed(password)
    with store.write() as conn:
        name = _stored_name(conn, name)
        users.change(conn, name, password=hashed)
        sessions.sign_out_everywhere(conn, name, token)
        sessions.forget_failures(conn, name)
    return password


def _stored_name(conn: Connection, name: str) -> str:
    if account := users.find(conn, " ".join(name.split())):
        return account.user.name
    raise ReviewerError("accounts.not_found", name=name)


def _checked_role(role: str) -> AccountRole:
    for known in ROLES:
        if known == role:
            return known
    raise ReviewerError("accounts.unknown_role", role=role, roles=ROLES)


def _require_lead(conn: Connection) -> None:
    if not any(user.role == "lead" and not user.disabled for user in users.list_all(conn)):
        raise ReviewerError("accounts.last_lead")

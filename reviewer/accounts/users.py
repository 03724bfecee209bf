"""Making and changing accounts. None is ever removed, since its work stays."""

from typing import get_args

from reviewer.accounts import passwords, sessions
from reviewer.errors import ReviewerError
from reviewer.storage.store import Store
from reviewer_db import Connection
from reviewer_db.queries import leases, users
from reviewer_db.records import Access

ROLES: tuple[Access, ...] = get_args(Access)
LONGEST_NAME = 100


def add(store: Store, name: str, role: str | None, password: str | None) -> str:
    """Its password. The first account is a lead's, and the others reviewers', unless `role` says otherwise."""
    name = " ".join(name.split())
    password = passwords.invent() if password is None else password
    if not 0 < len(name) <= LONGEST_NAME:
        raise ReviewerError(f"Give the account a name of at most {LONGEST_NAME} characters.")
    hashed = passwords.hashed(password)
    with store.write() as conn:
        if users.find(conn, name):
            raise ReviewerError(f"{name} has an account already. Choose another name, or give it a new password.")
        users.add(conn, name, _role(role or ("reviewer" if users.exist(conn) else "lead")), hashed)
        leases.release_locked_out(conn)
        _require_lead(conn)
    return password


def change(store: Store, name: str, role: str | None, disabled: bool | None) -> None:
    with store.write() as conn:
        name = _known(conn, name)
        if role is not None:
            users.change(conn, name, role=_role(role))
        if disabled is not None:
            users.change(conn, name, disabled=disabled)
        if disabled:
            sessions.sign_out_everywhere(conn, name)
            leases.release_locked_out(conn)
        _require_lead(conn)


def set_password(store: Store, name: str, password: str | None, token: str = "") -> str:
    """It signs them out everywhere but in the browser that holds `token`."""
    password = passwords.invent() if password is None else password
    hashed = passwords.hashed(password)
    with store.write() as conn:
        name = _known(conn, name)
        users.change(conn, name, password=hashed)
        sessions.sign_out_everywhere(conn, name, token)
        sessions.forgive(conn, name)
    return password


def _known(conn: Connection, name: str) -> str:
    if found := users.find(conn, " ".join(name.split())):
        return found[0].name
    raise ReviewerError(f"There is no account called {name!r}. `reviewer users` lists them.")


def _role(role: str) -> Access:
    for known in ROLES:
        if known == role:
            return known
    raise ReviewerError(f"There is no role called {role!r}. Choose {' or '.join(ROLES)}.")


def _require_lead(conn: Connection) -> None:
    if not any(its.role == "lead" and not its.disabled for its in users.list_all(conn)):
        raise ReviewerError("That would leave the project with no lead. Make another account a lead's first.")

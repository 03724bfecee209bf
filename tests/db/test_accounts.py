import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from reviewer import ReviewerError
from reviewer.accounts import sessions
from reviewer.services import accounts
from tests.support import COMMAND, PASSWORD, run


@pytest.fixture
def clock(monkeypatch):
    now = [time.time()]
    monkeypatch.setattr(sessions, "time", type("Clock", (), {"time": lambda: now[0]}))
    return now


def signed_in(job, token):
    with job.store.read() as conn:
        return (user := sessions.user_of(conn, token)) and user.name


def outcome(job, name, password):
    try:
        return signed_in(job, sessions.sign_in(job.store, name, password))
    except ReviewerError as error:
        return type(error)


@pytest.mark.slow
def test_accounts_from_the_command_line(job):
    folder = job.project.folder
    invented = run(folder, "users", "add", "Lead").stdout.strip()
    typed = [*COMMAND, "-p", folder, "users", "add", "expert", "--password-stdin"]
    assert subprocess.run(typed, input=f"{PASSWORD}\r\n".encode(), capture_output=True).stdout == b""
    assert [outcome(job, " lead ", invented), outcome(job, "expert", PASSWORD)] == ["Lead", "expert"]
    assert run(folder, "users", "disable", "expert").returncode == 0
    assert run(folder, "users").stdout.split() == ["name,role,disabled", "expert,reviewer,True", "Lead,lead,False"]


def test_no_password_or_token_is_stored(job):
    job.project.add_user("lead", password=PASSWORD)
    token = sessions.sign_in(job.store, "lead", PASSWORD)
    assert outcome(job, PASSWORD, "typed in the wrong box") is sessions.WrongPasswordError
    stored = str(job.dump())
    assert ("$argon2id$" in stored, PASSWORD in stored, token in stored) == (True, False, False)


@pytest.mark.parametrize("name", ["lead", "nobody"])
@pytest.mark.slow
def test_wrong_passwords_are_slowed_whether_or_not_there_is_such_an_account(job, clock, name):
    job.project.add_user("lead", password=PASSWORD)
    with ThreadPoolExecutor(10) as pool:
        together = list(pool.map(lambda _: outcome(job, name, "wrong"), range(10)))
    assert (together.count(sessions.WrongPasswordError), together.count(sessions.TooManyTriesError)) == (4, 6)
    for wait in (5, 10, 20, 40, 60, 60):
        with pytest.raises(sessions.TooManyTriesError, match=f"in {wait} seconds"):
            sessions.sign_in(job.store, name.upper(), PASSWORD)
        clock[0] += wait
        assert outcome(job, name, "wrong") is sessions.WrongPasswordError
    clock[0] += 60
    assert outcome(job, "lead", PASSWORD) == "lead"


def test_what_ends_a_sign_in(job, clock):
    job.project.add_user("lead")
    job.project.add_user("expert", password=PASSWORD)

    def disable_for_a_moment():
        for disabled in (True, False):
            job.project.change_user("expert", disabled=disabled)

    def wait():
        clock[0] += sessions.SESSION_S

    for ending in (disable_for_a_moment, lambda: job.project.set_password("expert", PASSWORD), wait):
        token = sessions.sign_in(job.store, "expert", PASSWORD)
        assert signed_in(job, token) == "expert"
        ending()
        assert signed_in(job, token) is None


def test_what_is_refused_changes_nothing(job):
    project = job.project
    with pytest.raises(ReviewerError, match="no lead"):
        project.add_user("expert", role="reviewer")
    project.add_user("lead")
    before = job.dump()
    for attempt, message in [
        (lambda: project.add_user("LEAD"), "has an account already"),
        (lambda: project.add_user(" "), "Give the account a name"),
        (lambda: project.add_user("expert", password="short"), "10 to 200 characters"),
        (lambda: project.add_user("expert", role="admin"), "Choose reviewer or lead"),
        (lambda: project.change_user("lead", disabled=True), "no lead"),
        (lambda: project.change_user("lead", role="reviewer"), "no lead"),
        (lambda: project.set_password("nobody"), "no account called"),
    ]:
        with pytest.raises(ReviewerError, match=message):
            attempt()
    assert job.dump() == before


def test_changing_a_password_keeps_one_session_and_limits_wrong_tries(job, clock):
    handle, new = job.project._handle, "another long password"
    job.project.add_user("lead", password=PASSWORD)
    here, elsewhere = (accounts.sign_in(handle, "lead", PASSWORD) for _ in range(2))
    for _ in range(4):
        with pytest.raises(ReviewerError, match="not your current password"):
            accounts.change_own_password(handle, "lead", "wrong", new, here)
    with pytest.raises(accounts.TooManyTriesError):
        accounts.change_own_password(handle, "lead", PASSWORD, new, here)
    clock[0] += 5
    accounts.change_own_password(handle, "lead", PASSWORD, new, here)
    visitors = [accounts.identify(handle, {accounts.cookie_name(handle): token}) for token in (here, elsewhere)]
    assert visitors == [(True, ("lead", "lead", False)), (True, None)]
    assert outcome(job, "lead", new) == "lead"

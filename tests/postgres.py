"""A PostgreSQL server of the tests' own, on loopback."""

import os
import shutil
import subprocess
import tempfile
import uuid
from contextlib import contextmanager
from pathlib import Path

import psycopg

from tests.support import free_port, unavailable


class Postgres:
    def __init__(self, port):
        self.port = port

    def url(self, database):
        return f"postgresql://tester@127.0.0.1:{self.port}/{database}"

    def new(self, options=""):
        """Return the URL of a new, empty database."""
        name = f"test_{uuid.uuid4().hex}"
        with psycopg.connect(self.url("postgres"), autocommit=True) as conn:
            conn.execute(f"CREATE DATABASE {name} {options}")
        return self.url(name)

    def name_in(self, folder):
        """Have the project that is yet to be made in `folder` use an empty database."""
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "reviewer.toml").write_text(f'database = "{self.new()}"\n')


@contextmanager
def running(*, durable=False):
    pg_ctl = shutil.which("pg_ctl") or max(Path("/usr/lib/postgresql").glob("*/bin/pg_ctl"), default=None)
    if not pg_ctl:
        unavailable("PostgreSQL is not installed")
    user, port = "postgres" if os.geteuid() == 0 else None, free_port()  # it refuses to run as root
    with tempfile.TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, user)

        def control(*arguments):
            subprocess.run([pg_ctl, "-s", "-D", f"{folder}/data", *arguments], user=user, cwd=folder, check=True)

        control("init", "-o", "-U tester -A trust -E UTF8 --no-locale --no-sync")
        options = f"-h 127.0.0.1 -p {port} -k {folder} -c fsync={'on' if durable else 'off'}"
        control("start", "-l", f"{folder}/log", "-o", options)
        try:
            yield Postgres(port)
        finally:
            control("stop", "-m", "immediate")

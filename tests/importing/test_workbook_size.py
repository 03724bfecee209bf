import subprocess
import sys

import pytest

from reviewer import ReviewerError
from tests.importing.workbooks import ods, ods_cell, ods_row, xls, xlsx, xlsx_sheet
from tests.support import REPOSITORY

FAR = '<row r="60000"><c r="ALL60000"><v>1</v></c></row>'  # column 1,000
HALF = FAR.replace("60000", "30000")
TOO_LARGE = {
    "far.xlsx": lambda file: xlsx(file, xlsx_sheet(FAR)),
    "far.xlsm": lambda file: xlsx(file, xlsx_sheet(FAR.replace('"', "'"))),
    "unnumbered.xlsx": lambda file: xlsx(
        file, xlsx_sheet(f"{'<row/>' * 60000}<row>{'<c/>' * 999}<c><v>1</v></c></row>")
    ),
    "two sheets.xlsx": lambda file: xlsx(file, xlsx_sheet(HALF), xlsx_sheet(HALF)),
    "far.ods": lambda file: ods(file, ods_row(ods_cell(), 60000) + ods_row(ods_cell(None, 999) + ods_cell("x"))),
    "repeated.ods": lambda file: ods(file, ods_row(ods_cell("x", 1000), 60000)),
    "far.xls": lambda file: xls(file, [(60000, 999)]),
}
SMALL = {
    "claims.xlsx": lambda file: xlsx(file, xlsx_sheet(claims="A1:XFD1048576")),
    "styled.xlsx": lambda file: xlsx(file, xlsx_sheet('<row r="60000"><c r="ALL60000" s="0"/></row>')),
    "padded.ods": lambda file: ods(file, ods_row(ods_cell(None, 16384), 1048574)),
    "claims.xls": lambda file: xls(file, claims=(60000, 60000)),
}
IN_LITTLE_MEMORY = """
import resource, sys
from pathlib import Path
import psutil, python_calamine
from reviewer import ReviewerError
from reviewer.importing.readers import registry

resource.setrlimit(resource.RLIMIT_AS, (psutil.Process().memory_info().vms + 100 * 2**20,) * 2)
for file in sys.argv[1:]:
    try:
        list(registry.read_user_table(Path(file)))
    except ReviewerError as error:
        print(error)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces a limit on a process's memory")
def test_a_small_file_with_too_many_cells_is_refused_within_100_mb(tmp_path):
    files = [write(tmp_path / name) for name, write in TOO_LARGE.items()]
    command = [sys.executable, "-c", IN_LITTLE_MEMORY, *files]
    done = subprocess.run(command, cwd=REPOSITORY, capture_output=True, text=True, timeout=60)
    refusals = [line.partition(": a sheet")[0] for line in done.stdout.splitlines()]
    assert refusals == [f"{file} has over 50 million cells" for file in files], done.stderr
    assert "reaches row 60,000 and column 1,000" in done.stdout


@pytest.mark.parametrize("name", SMALL)
def test_empty_cells_and_a_claimed_size_do_not_count(job, name):
    job.photo("a.jpg")
    job.project.import_labels(SMALL[name](job.folder / name), source="book")
    assert job.project.labels("book")["disease"].tolist() == ["rust"]


def test_a_sheet_that_is_not_asked_for_does_not_count(job):
    job.photo("a.jpg")
    file = xlsx(job.folder / "book.xlsx", xlsx_sheet(), xlsx_sheet(FAR))
    job.project.import_labels(file, sheet="sheet")
    assert job.project.labels("book")["disease"].tolist() == ["rust"]


@pytest.mark.parametrize("write", [xls, ods])
@pytest.mark.parametrize("length", [0, 20, 600])
def test_a_workbook_that_was_cut_short_is_explained(job, write, length):
    file = write(job.folder / f"book.{write.__name__}")
    file.write_bytes(file.read_bytes()[:length])
    with pytest.raises(ReviewerError, match="cannot be read as a workbook"):
        job.project.import_labels(file)

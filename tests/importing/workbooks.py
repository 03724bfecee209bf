"""Workbooks written byte by byte, so that a test chooses where their cells are and what size they claim."""

import struct
import zipfile

import openpyxl

HEADINGS = {(0, 0): "image", (0, 1): "disease", (1, 0): "a.jpg", (1, 1): "rust"}


def xlsx(file, *sheets):
    """Each sheet is the XML inside its `worksheet` element. They are called Sheet, Sheet1 and so on."""
    book = openpyxl.Workbook()
    for _ in sheets[1:]:
        book.create_sheet()
    book.save(file)
    with zipfile.ZipFile(file) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    for number, sheet in enumerate(sheets, 1):
        members[f"xl/worksheets/sheet{number}.xml"] = (
            f'<worksheet xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main">{sheet}</worksheet>'
        )
    return _zip(file, members)


def xlsx_sheet(more_rows="", claims="A1:B2"):
    cells = [f'<c t="inlineStr"><is><t>{text}</t></is></c>' for text in HEADINGS.values()]
    rows = f"<row>{cells[0]}{cells[1]}</row><row>{cells[2]}{cells[3]}</row>"
    return f'<dimension ref="{claims}"/><sheetData>{rows}{more_rows}</sheetData>'


def ods(file, more_rows=""):
    cells = [ods_cell(text) for text in HEADINGS.values()]
    rows = ods_row(cells[0] + cells[1]) + ods_row(cells[2] + cells[3]) + more_rows
    prefixes = ("office", "table", "text", "manifest")
    spaces = " ".join(f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"' for name in prefixes)
    body = f'<office:spreadsheet><table:table table:name="Sheet">{rows}</table:table></office:spreadsheet>'
    members = {
        "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
        "META-INF/manifest.xml": f"<manifest:manifest {spaces}></manifest:manifest>",
        "content.xml": f"<office:document-content {spaces}><office:body>{body}</office:body></office:document-content>",
    }
    return _zip(file, members)


def ods_row(cells, times=1):
    return f'<table:table-row table:number-rows-repeated="{times}">{cells}</table:table-row>'


def ods_cell(text=None, times=1):
    start = f'<table:table-cell table:number-columns-repeated="{times}"'
    return f'{start} office:value-type="string"><text:p>{text}</text:p></table:table-cell>' if text else f"{start}/>"


def xls(file, more_cells=(), claims=(2, 2)):
    """BIFF8, in a compound file whose sectors are its allocation table, its directory and the workbook."""

    def record(kind, data=b""):
        return struct.pack("<HH", kind, len(data)) + data

    def start(kind):
        return record(0x809, struct.pack("<HH12x", 0x600, kind))

    def book(sheet_at):
        return start(5) + record(0x85, struct.pack("<IHBB", sheet_at, 0, 5, 0) + b"Sheet") + record(0xA)

    def entry(name, kind, child, first, size):
        return struct.pack(
            "<64sHBBiii36xiQ", name.encode("utf-16-le"), 2 * len(name) + 2, kind, 1, -1, -1, child, first, size
        )

    sheet = start(0x10) + record(0x200, struct.pack("<IIHHH", 0, claims[0], 0, claims[1], 0))
    for place, text in (HEADINGS | dict.fromkeys(more_cells, "x")).items():
        sheet += record(0x204, struct.pack("<HHHHB", *place, 0, len(text), 0) + text.encode())
    stream = (book(len(book(0))) + sheet + record(0xA)).ljust(4096, b"\0")
    head = struct.pack(
        "<8s16x5H10x8i", bytes.fromhex("d0cf11e0a1b11ae1"), 0x3E, 3, 0xFFFE, 9, 6, 1, 1, 0, 4096, -2, 0, -2, 0
    )
    table = struct.pack("<10i", -3, -2, *range(3, 10), -2).ljust(512, b"\xff")
    directory = (entry("Root Entry", 5, 1, -2, 0) + entry("Workbook", 2, -1, 2, 4096)).ljust(512, b"\0")
    file.write_bytes((head + bytes(4)).ljust(512, b"\xff") + table + directory + stream)
    return file


def _zip(file, members):
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return file

"""Write the binary fixtures with other libraries than those that read them.

Run in this folder, with pyarrow and openpyxl installed.
"""

from datetime import date, datetime
from decimal import Decimal

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq

MORNING = datetime.fromisoformat("2024-01-31T10:30")
ID = 1234567890123456789

table = pa.table(
    {
        "id": [ID, -5, None],
        "unsigned": pa.array([2**64 - 1, 1, None], pa.uint64()),
        "text": ["kya haal, bhai", "तुम पागल हो", None],
        "context": [["old", "new"], ["only"], None],
        "share": pa.array([0.1, 1, float("nan")], pa.float32()),
        "ok": [True, False, None],
        "at": [MORNING, MORNING, None],
        "day": [date(1969, 12, 31), date(1969, 12, 31), None],
        "price": [Decimal("-1.50"), Decimal("12.25"), None],
        "user": [{"name": "asha"}, None, None],
        "spans": [[1, 2], [3], None],
    }
)
small = {"store_schema": False, "write_statistics": False}
pq.write_table(table, "arrow.parquet", row_group_size=2, **small)
pq.write_table(table.select(["text"]).slice(0, 0), "empty.parquet", **small)
pq.write_table(
    table,
    "int96.parquet",
    compression="zstd",
    data_page_version="2.0",
    store_decimal_as_integer=True,
    use_deprecated_int96_timestamps=True,
    **small,
)

book = openpyxl.Workbook()
book.active.title = "About"
book.active.append(["About this export"])
sheet = book.create_sheet("Data")
for row in [
    ["Comments"],
    [],
    ["id", "Text", "label", "at", "ok", "share"],
    [str(ID), "kya haal, bhai", "clean", MORNING, True, 0.125],
    [str(ID), "1e5", "abusive", date(2024, 2, 1), False, 1234.5],
    [],
    [1e18, None, "clean"],
]:
    sheet.append(row)
sheet["A4"].data_type = "n"  # a number with all its digits, which openpyxl would round
sheet["F4"].number_format = "0%"
sheet["F5"].number_format = "#,##0.00"
book.save("comments.xlsx")

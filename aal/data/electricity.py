"""Half-hourly prices on the New South Wales electricity market: a stream that drifts."""

from __future__ import annotations

import zipfile
import zlib
from dataclasses import dataclass

from aal.data.download import locate
from aal.data.uci import labelled_table
from aal.errors import AalError
from aal.records import Dataset

URL = "https://maxhalford.github.io/files/datasets/electricity.zip"
SHA256 = "67f1717e40fca99f4dea6aa88c3de6ce47256c352635c66e3fe111da065407e9"
COLUMNS = ("date", "day", "period", "nswprice", "nswdemand", "vicprice", "vicdemand", "transfer")


@dataclass
class Electricity:
    """Prices on an electricity market, in time order.

    Args:
        path: electricity.zip, its folder, or the CSV file from it. With None, it is looked for in AAL_DATA and else
            downloaded.
    """

    path: str | None = None

    def load(self) -> Dataset:
        file = locate("electricity.zip", URL, SHA256, self.path)
        try:
            source = file if file.suffix.lower() == ".csv" else zipfile.Path(file, "electricity.csv")
            lines = source.read_text(encoding="utf-8-sig").splitlines()
        except (OSError, ValueError, zipfile.BadZipFile, zlib.error) as error:
            raise AalError(f"Cannot read electricity.csv from {file} ({error}). Replace it with {URL}.") from error
        if len(lines) < 2 or lines[0].split(",") != [*COLUMNS, "class"]:
            raise AalError(f"{file} does not hold the Electricity table. Replace it with {URL}, or use dataset=file.")
        numbered = enumerate(lines[1:], start=2)
        return labelled_table(
            [(f"Line {number} of {file}", line.split(",")) for number, line in numbered if line.strip()],
            COLUMNS,
            "Electricity prices in New South Wales, in time order (M. Harries 1999)",
        )

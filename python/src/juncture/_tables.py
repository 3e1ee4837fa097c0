"""Tables on their way to the engine and back. pandas is imported only when a frame is met or made."""

import functools
import json
import os
import struct
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from ._child import Buffer, to_json
from ._values import text

if TYPE_CHECKING:
    import pandas as pd

Table: TypeAlias = "pd.DataFrame | str | os.PathLike[str]"
"""A frame, or the path of a CSV, TSV, JSON lines, Parquet or xlsx file."""


def is_path(table: Table) -> bool:
    return isinstance(table, str | os.PathLike)


def column_names(frame: "pd.DataFrame") -> list[str]:
    import pandas as pd

    if not isinstance(frame, pd.DataFrame):
        raise TypeError(f"a table is a pandas DataFrame or a path, not a {type(frame).__name__}")
    return [text(name) for name in frame.columns]


def encode(table: Table, wanted: Sequence[bool] | None = None) -> tuple[dict[str, Any], list[Buffer]]:
    """Return a table's fields in a request, and its file. Of a column that is not wanted, only the name is sent.

    A frame goes in the format that dataset.Buffers describes.
    """
    if isinstance(table, str | os.PathLike):
        return {"file": os.fspath(table)}, [Path(table).read_bytes()]
    columns: list[dict[str, Any]] = []
    buffers: list[Buffer] = []
    for c, (name, (_, series)) in enumerate(zip(column_names(table), table.items(), strict=True)):
        if wanted is None or wanted[c]:
            cells, values = _cells(series)
            columns.append({"name": name, "storage": cells.dtype.name, "values": values})
            buffers.append(memoryview(cells.view("u1")))
        else:
            columns.append({"name": name, "storage": "none"})
    header = to_json({"rows": len(table), "columns": columns}).encode()
    return {"file": "frame", "data_format": "buffers"}, [b"JCOL" + struct.pack("<I", len(header)) + header, *buffers]


def _cells(series: "pd.Series") -> tuple[Any, list[str]]:
    """Return a column as numbers, or as indices into a list of texts. Most need no copy."""
    import numpy as np
    import pandas as pd

    if series.dtype == "float64":
        return np.ascontiguousarray(series, "<f8"), []
    if isinstance(series.dtype, pd.CategoricalDtype):
        codes, values = series.array.codes, series.array.categories
    else:
        codes, values = pd.factorize(series)
    # As an array, a float32 keeps the digits that were typed.
    texts = [text(value) for value in (values.to_numpy() if values.dtype.kind == "f" else values.tolist())]
    return np.ascontiguousarray(codes, _code_type(texts)), texts


def _code_type(values: list[str]) -> str:
    return "i1" if len(values) < 128 else "<i4"


def decode(result: dict[str, Any], data: Buffer, skip: int = 0) -> "pd.DataFrame":
    """Return the frame that the engine sent as records (see internal/pipe), without some first columns."""
    import numpy as np
    import pandas as pd

    (size,) = struct.unpack("<Q", data[-8:])
    trailer = json.loads(bytes(data[-8 - size : -8]))
    count = sum(column["values"] is None for column in trailer["columns"])
    texts = len(trailer["columns"]) - count
    layout = np.dtype([("numbers", "<f8", (count,)), ("codes", "<i4", (texts + texts % 2,))])
    records = np.require(np.frombuffer(data, layout, trailer["rows"]), requirements="W")
    numbers, codes = iter(records["numbers"].T), iter(records["codes"].T)
    columns = {}
    category = functools.cache(pd.CategoricalDtype)  # making one takes longer than thousands of rows do
    for c, column in enumerate(trailer["columns"]):
        name, values = column["name"], column["values"]
        cells = next(numbers if values is None else codes)
        if c >= skip and values is None:
            columns[name] = cells  # a view, as the columns of any matrix are
        elif c >= skip:
            columns[name] = pd.Categorical.from_codes(
                cells.astype(_code_type(values)), dtype=category(tuple(values)), validate=False
            )
    frame = pd.DataFrame(columns, copy=False)
    frame.attrs["notes"] = result["notes"]
    return frame


def put_back(filled: "pd.DataFrame", cases: "pd.DataFrame", sent: Sequence[bool]) -> "pd.DataFrame":
    """Give imputed cases their index, and the columns that were not sent. Each other has its probability beside it."""
    filled.index, at = cases.index, 0
    for c, was_sent in enumerate(sent):
        if not was_sent:
            filled.isetitem(at, cases.iloc[:, c].array)
        at += 1 + was_sent
    return filled

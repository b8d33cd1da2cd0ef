"""Data frames and arrays, handed over column by column.

numpy is imported where it is used, so that the `gltm` program starts without it.
"""

from collections.abc import Mapping
from typing import Any

from ._native import GltmError, Table

_NAN = float("nan")


def hand_over(keyword: str, data: Any) -> Table:
    """The native form of a data frame, an array, or a mapping of names to columns."""
    table = Table()
    libraries = {kind.__module__.partition(".")[0] for kind in type(data).__mro__}
    if "polars" in libraries and hasattr(data, "get_columns"):
        for column in data.get_columns():
            _add_polars(table, column)
    elif "pandas" in libraries and data.ndim == 2:
        _add_frame(table, data)
    elif isinstance(data, Mapping):
        import pandas

        _add_frame(table, pandas.DataFrame(data))
    else:
        _add_array(table, keyword, data)
    return table


def _bytes(values: Any) -> bytes:
    raw: bytes = values.astype(float, copy=False).tobytes()
    return raw


def _add_frame(table: Table, frame: Any) -> None:
    import pandas

    index = frame.index
    if index.name is not None or not isinstance(index, pandas.RangeIndex) or index.start or index.step != 1:
        # A first column without a name is known to name the rows, even if it holds numbers.
        is_text = index.dtype.kind not in "iuf" and index.name is not None
        names = index.to_flat_index().to_series()
        _add_pandas(table, str(index.name) if is_text else "", names)
    for name, column in frame.items():
        _add_pandas(table, str(name), column)


def _add_pandas(table: Table, name: str, column: Any) -> None:
    kind = column.dtype
    if kind.kind in "biuf":
        is_plain = type(kind).__module__.startswith("numpy")
        table.add_numbers(name, _bytes(column.values if is_plain else column.to_numpy(float, na_value=_NAN)))
    elif kind.name == "category":
        levels = [str(level) for level in kind.categories]
        table.add_categories(name, _bytes(column.cat.codes.to_numpy(float) + 1), levels, bool(kind.ordered))
    else:
        cells = zip(column.tolist(), column.isna().tolist(), strict=True)
        table.add_text(name, ["" if is_gap else str(cell) for cell, is_gap in cells])


def _add_polars(table: Table, column: Any) -> None:
    import polars

    kind = column.dtype
    if kind.is_numeric() or kind == polars.Boolean:
        table.add_numbers(column.name, _bytes(column.cast(polars.Float64).to_numpy()))
    elif kind == polars.Enum:
        places = column.to_physical().cast(polars.Float64).to_numpy() + 1
        table.add_categories(column.name, _bytes(places), kind.categories.to_list(), True)
    else:
        table.add_text(column.name, ["" if cell is None else str(cell) for cell in column.to_list()])


def _add_array(table: Table, keyword: str, data: Any) -> None:
    import numpy

    if getattr(getattr(data, "dtype", None), "names", None) and data.ndim == 1:
        import pandas

        return _add_frame(table, pandas.DataFrame(data))
    try:
        array: Any = numpy.ma.asarray(data, dtype=float).filled(_NAN)
    except (TypeError, ValueError) as fault:
        raise GltmError(f"`{keyword}` must be a data frame, an array of numbers or a path") from fault
    if array.ndim == 3:
        table.set_array(array.shape, _bytes(array))
    elif array.ndim == 2:
        for column in numpy.asarray(array).T:
            table.add_numbers("", _bytes(column))
    else:
        raise GltmError(f"`{keyword}` must have rows and columns, but its shape is {array.shape}")

"""Data frames and arrays, handed over column by column.

numpy is imported where it is used, so that the `gltm` program starts without it.
"""

import contextlib
from collections.abc import Mapping
from typing import Any

from ._native import GltmError, Table

_NAN = float("nan")
# Past this, neighbouring whole numbers are one float.
_EXACT = 2**53
_NAMING_COLUMNS = ("cluster", "covariates", "group", "unit")


def libraries(data: Any) -> set[str]:
    """The packages that its class comes from."""
    return {kind.__module__.partition(".")[0] for kind in type(data).__mro__}


class Handover:
    """The native form of a data frame, an array, or a mapping of names to columns."""

    def __init__(self, keyword: str, data: Any, others: dict[str, list[str]]) -> None:
        """`others` has the call's keywords as text, as far as they bear on this table."""
        self.table = Table()
        self._keywords = others
        self._gaps = others.get("na", [])
        if "polars" in libraries(data) and hasattr(data, "get_columns"):
            for column in data.get_columns():
                self._add_polars(column)
        elif "pandas" in libraries(data) and data.ndim == 2:
            self._add_frame(data)
        elif isinstance(data, Mapping) or getattr(getattr(data, "dtype", None), "names", None):
            import pandas

            self._add_frame(pandas.DataFrame(data))
        else:
            self._add_array(keyword, data)

    def _add_frame(self, frame: Any) -> None:
        if self._keywords.get("transpose") == ["True"]:
            self.table.add_text("", [str(name) for name in frame.index])
        for name, column in frame.items():
            self._add_pandas(str(name), column)
        # The index is no variable, and takes no place among the columns unless a keyword asks for it.
        wanted = [name for keyword in _NAMING_COLUMNS for name in self._keywords.get(keyword, [])]
        for name in frame.index.names:
            if name in wanted and name not in frame:
                self._add_pandas(name, frame.index.get_level_values(name).to_series())

    def _add_pandas(self, name: str, column: Any) -> None:
        kind = column.dtype
        if kind.kind in "biuf" and type(kind).__module__.startswith("numpy"):
            values = column.values
        elif kind.kind in "biuf":
            values = column.to_numpy("float32" if kind.name == "Float32" else float, na_value=_NAN)
        elif kind.name == "category":
            return self._add_categories(name, column.cat.codes.to_numpy(), kind.categories, kind.ordered)
        else:
            values = None
        if values is None or not self._add_numbers(name, values, kind.kind in "iu"):
            cells = zip(column.tolist(), column.isna().tolist(), strict=True)
            self.table.add_text(name, ["" if is_gap else str(cell) for cell, is_gap in cells])

    def _add_polars(self, column: Any) -> None:
        import polars

        name, kind = column.name, column.dtype
        if kind == polars.Enum:
            places = column.to_physical().cast(polars.Int64).fill_null(-1).to_numpy()
            return self._add_categories(name, places, kind.categories, True)
        if kind.is_numeric() or kind == polars.Boolean:
            values = (column if kind.is_float() else column.cast(polars.Float64)).to_numpy()
            if self._add_numbers(name, values, kind.is_integer()):
                return
        self.table.add_text(name, ["" if cell is None else str(cell) for cell in column.to_list()])

    def _add_array(self, keyword: str, data: Any) -> None:
        import numpy

        precision = "float32" if getattr(data, "dtype", None) == "float32" else float
        try:
            array: Any = numpy.asarray(numpy.ma.asarray(data, dtype=precision).filled(_NAN))
        except (TypeError, ValueError) as fault:
            raise GltmError(f"`{keyword}` must be a data frame, an array of numbers or a path") from fault
        if array.ndim == 3:
            self.table.set_array(array.shape, array.astype(float, copy=False).tobytes())
        elif array.ndim == 2:
            for column in array.T:
                self._add_numbers("", column, False)
        else:
            raise GltmError(f"`{keyword}` must have rows and columns, but its shape is {array.shape}")

    def _add_numbers(self, name: str, values: Any, are_whole: bool) -> bool:
        """Add them, unless they are identifiers too long for a float."""
        import numpy

        numbers = values.astype(float, copy=False)
        if are_whole and (abs(numbers) >= _EXACT).any():
            return False
        if values.dtype == numpy.float32:
            # A code such as -99.9 is another number once it is widened.
            for code in self._gaps:
                with contextlib.suppress(ValueError):
                    numbers[values == numpy.float32(code)] = _NAN
        self.table.add_numbers(name, numbers.tobytes())
        return True

    def _add_categories(self, name: str, places: Any, categories: Any, are_ordered: bool) -> None:
        """`places` count from zero, with -1 for a gap."""
        import numpy

        levels = [as_text(level) for level in categories]
        is_kept = numpy.array([level not in self._gaps for level in levels] + [False])
        places = numpy.where(is_kept, is_kept.cumsum(), _NAN)[places]
        kept = [level for level in levels if level not in self._gaps]
        self.table.add_categories(name, places.tobytes(), kept, bool(are_ordered))


def as_text(value: Any) -> str:
    """A whole number has no decimal point, whatever its type."""
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)

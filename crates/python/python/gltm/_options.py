"""The types of the keywords that commands share."""

from collections.abc import Mapping, Sequence
from os import PathLike
from typing import Any, Literal, TypeAlias, TypedDict

from ._answer import Answer

File: TypeAlias = str | PathLike[str]
Data: TypeAlias = Any
"""A pandas or polars frame, a numpy array, a mapping of names to columns, or a path."""
Tree: TypeAlias = File | Answer
"""Newick or lavaan text, the word "star", a path, or an answer that has a model."""


class General(TypedDict, total=False):
    """For every command."""

    seed: int
    """The seed of everything random; 2016 by default."""
    threads: int
    """Threads to use; results do not depend on it."""


class Reading(General, total=False):
    """How the data are read."""

    columns: str | Sequence[str | int]
    """The columns to use: names, positions from 1, or ranges such as "x1:x9"."""
    transpose: bool
    """The variables are in rows."""
    na: str | float | Sequence[str | float]
    """Further codes for a missing value."""
    levels: str | Sequence[str] | Sequence[Sequence[str]]
    """Worded answers from low to high, or several such scales."""
    as_is: bool
    """Take as data what looks like a row of totals or a code for a gap."""
    prune: bool
    """Drop the tree's leaves that the data lack."""
    counts: bool
    """The cells of a file are pairs of allele counts."""
    separator: str
    """The character between a file's cells."""
    encoding: str
    """The encoding of a file."""
    table: int
    """Which of a file's tables, from 1."""
    decimal: Literal["point", "comma"]
    """A file's decimal mark."""
    header: bool
    """A file's first row names the columns, even if it is numbers."""
    sheet: str
    """The sheet of a workbook."""


class Sample(Reading, total=False):
    """What the data are."""

    n: int
    """The data are a covariance or correlation matrix of this many rows."""
    samples: Mapping[str, str] | Data
    """Each column's leaf, where a leaf has several."""
    missing: Literal["listwise"]
    """Drop the rows that have a gap."""
    zero_mean: bool
    """The means are known to be zero."""
    transform: Literal["log", "log1p", "ranks", "returns"]
    """Transform the columns first."""
    continuous: bool
    """Take the columns as numbers, even if they have few levels."""
    ordinal: bool
    """Take the columns as items, even with more than eleven levels."""


class Rows(Sample, total=False):
    """Covariates and dependent rows."""

    covariates: str | Sequence[str]
    """Columns to allow for. Text, categories and "factor(name)" are categorical."""
    cluster: str
    """Rows with the same value in this column may depend on each other."""
    block: int
    """Rows closer than this may depend on each other; 1 declares them independent."""


class Files(TypedDict, total=False):
    """Files to write beside the answer."""

    report: File
    """The report, as one page."""
    export: File
    """A folder for each figure as SVG and each table as CSV."""


class Saving(General, total=False):
    """Saving the model."""

    save: File
    """A file for the model, as Newick or in lavaan's syntax."""
    newick: File
    """Another name for `save`."""
    plain_names: bool
    """Save it without the names of groups, and with no name that needs quotes."""


class Tested(Rows, Files, total=False):
    """For `test`."""


class Fitted(Tested, Saving, total=False):
    """For the commands that can save a model."""


class Curves(Reading, Files, total=False):
    """For `cva`."""

"""Median seconds of pandas and numpy on two jobs; start-up is left out.

usage: arrays.py covariance DATA.csv     read a table and form its covariance matrix
       arrays.py cva N F T               the within-group scatter of both directions
"""

import statistics
import sys
import timeit
from collections.abc import Callable

import numpy as np
import pandas as pd


def covariance(path: str) -> Callable[[], object]:
    return lambda: pd.read_csv(path).cov()


def cva(n: int, f: int, t: int) -> Callable[[], object]:
    x = np.random.default_rng(1).standard_normal((n, f, t))
    groups = np.arange(n) % 5
    means = np.stack([x[groups == g].mean(axis=0) for g in range(5)])

    def products() -> object:
        residuals = x - means[groups]
        rows = residuals.reshape(n * f, t)
        columns = residuals.transpose(0, 2, 1).reshape(n * t, f)
        return rows.T @ rows, columns.T @ columns

    return products


if sys.argv[1] == "cva":
    job, repeats = cva(*map(int, sys.argv[2:])), 31
else:
    job, repeats = covariance(sys.argv[2]), 3
print(statistics.median(timeit.repeat(job, number=1, repeat=repeats)), "s")

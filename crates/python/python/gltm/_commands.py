"""One function for each command. The keywords that they share are described in `_options`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Literal

from ._answer import Answer
from ._call import call
from ._options import Curves, Data, Fitted, Reading, Rows, Sample, Saving, Tested, Tree

if TYPE_CHECKING:
    from typing_extensions import Unpack


def test(
    data: Data,
    tree: Tree | Sequence[Tree] | None = None,
    *,
    alpha: float | None = None,
    top: int | None = None,
    **options: Unpack[Tested],
) -> Answer:
    """Does this tree, or any tree, fit, and where does it fail?

    data: a pandas or polars frame, a numpy array or a path; with `n`, a covariance or correlation matrix.
    tree: Newick or lavaan text, "star", a path, or an earlier answer.
        Several are compared, and with none all trees are judged.
    alpha: the level of tests, 0.05 by default.
    top: how many of each list to keep.

    Further keywords include `columns`, `na`, `levels`, `transform`, `covariates`, `cluster` and `seed`.
    """
    return call("test", data=data, tree=tree, alpha=alpha, top=top, **options)


def fit(
    data: Data,
    tree: Tree,
    **options: Unpack[Fitted],
) -> Answer:
    """The loadings, links and reliabilities of a model, with their intervals.

    data: a pandas or polars frame, a numpy array or a path; with `n`, a covariance or correlation matrix.
    tree: Newick or lavaan text, "star", a path, or an earlier answer.

    Further keywords include `columns`, `na`, `levels`, `transform`, `covariates`, `cluster` and `seed`.
    """
    return call("fit", data=data, tree=tree, **options)


def scores(
    data: Data,
    tree: Tree,
    **options: Unpack[Rows],
) -> Answer:
    """Each row's estimate of each hidden node, in `answer.tables.scores`.

    data: a pandas or polars frame, a numpy array or a path.
    tree: Newick or lavaan text, "star", a path, or an earlier answer.

    Further keywords include `columns`, `na`, `levels`, `transform`, `covariates`, `cluster` and `seed`.
    """
    return call("scores", data=data, tree=tree, **options)


def search(
    data: Data,
    tree: Tree | None = None,
    *,
    factors: int | Literal["auto"] | None = None,
    bootstrap: int | None = None,
    collapse: float | None = None,
    alpha: float | None = None,
    top: int | None = None,
    **options: Unpack[Fitted],
) -> Answer:
    """The best trees, with support for each edge; or the factors of a questionnaire.

    data: a pandas or polars frame, a numpy array or a path; with `n`, a covariance or correlation matrix.
    tree: one to compare the best one with.
    factors: look for this many groups under freely correlated factors, instead of a tree.
    bootstrap: resamples for the edges' support.
    collapse: contract the edges with less support than this.
    alpha: the level of tests, 0.05 by default.
    top: how many of each list to keep.

    Further keywords include `columns`, `na`, `levels`, `transform`, `covariates`, `cluster` and `seed`.
    """
    return call(
        "search",
        data=data,
        tree=tree,
        factors=factors,
        bootstrap=bootstrap,
        collapse=collapse,
        alpha=alpha,
        top=top,
        **options,
    )


def mend(
    data: Data,
    tree: Tree | None = None,
    *,
    most: int | None = None,
    outgroup: str | None = None,
    alpha: float | None = None,
    top: int | None = None,
    **options: Unpack[Fitted],
) -> Answer:
    """The fewest changes after which a model passes.

    data: a pandas or polars frame, a numpy array or a path; with `n`, a covariance or correlation matrix.
    tree: Newick or lavaan text, "star", a path, or an earlier answer.
        With none, the best tree is mended.
    most: the most changes, 10 by default.
    outgroup: root the tree at this leaf, and change it by admixtures and moved branches.
    alpha: the level of tests, 0.05 by default.
    top: how many of each list to keep.

    Further keywords include `columns`, `na`, `levels`, `transform`, `covariates`, `cluster` and `seed`.
    """
    return call("mend", data=data, tree=tree, most=most, outgroup=outgroup, alpha=alpha, top=top, **options)


def posterior(
    data: Data,
    tree: Tree | None = None,
    *,
    draws: int | None = None,
    positive: bool = False,
    prior_df: float | None = None,
    prior_scale: float | None = None,
    top: int | None = None,
    **options: Unpack[Sample],
) -> Answer:
    """The posterior probability of a tree's inequalities, or of those that all trees share.

    data: a pandas or polars frame, a numpy array or a path; with `n`, a covariance or correlation matrix.
    tree: Newick or lavaan text, "star", a path, or an earlier answer.
    draws: how many matrices to draw.
    positive: require every correlation to be positive too.
    prior_df, prior_scale: the inverse Wishart prior's degrees of freedom and scale.
    top: how many of each list to keep.

    Further keywords include `columns`, `na`, `n`, `transform` and `seed`.
    """
    return call(
        "posterior",
        data=data,
        tree=tree,
        draws=draws,
        positive=positive,
        prior_df=prior_df,
        prior_scale=prior_scale,
        top=top,
        **options,
    )


def tetrads(
    data: Data,
    tree: Tree | None = None,
    *,
    set: Literal["defining", "complete"] | None = None,
    quartet: Sequence[str] | Sequence[Sequence[str]] | None = None,
    split: Sequence[str] | None = None,
    classical: bool = False,
    bootstrap: int | None = None,
    alpha: float | None = None,
    top: int | None = None,
    **options: Unpack[Sample],
) -> Answer:
    """Tetrad estimates and their joint test; without a tree, all tetrads.

    data: a pandas or polars frame, a numpy array or a path; with `n`, a covariance or correlation matrix.
    tree: Newick or lavaan text, "star", a path, or an earlier answer.
    set: which of the tree's tetrads to test.
    quartet: four names for the split AB|CD, or several such lists.
    split: test all tetrads between these variables and the rest at once.
    classical: use Bollen and Ting's form.
    bootstrap: give the statistic a p-value from this many samples of the fitted tree.
    alpha: the level of tests, 0.05 by default.
    top: how many of each list to keep.

    Further keywords include `columns`, `na`, `n`, `transform` and `seed`.
    """
    return call(
        "tetrads",
        data=data,
        tree=tree,
        set=set,
        quartet=quartet,
        split=split,
        classical=classical,
        bootstrap=bootstrap,
        alpha=alpha,
        top=top,
        **options,
    )


def constraints(
    data: Data = None,
    *,
    tree: Tree,
    positive: bool = False,
    tolerance: float | None = None,
    top: int | None = None,
    **options: Unpack[Reading],
) -> Answer:
    """A tree's constraints, and how a known matrix stands to them.

    data: a correlation or covariance matrix that is known exactly, or None for the list alone.
    tree: Newick or lavaan text, "star", a path, or an earlier answer.
    positive: require every correlation to be positive too.
    tolerance: how far each correlation may be off.
    top: how many of each list to keep.

    Further keywords include `columns` and `prune`.
    """
    return call(
        "constraints", data=data, tree=tree, positive=positive, tolerance=tolerance, top=top, **options
    )


def cva(
    data: Data,
    *,
    group: str,
    unit: str | None = None,
    shape: tuple[int, int] | str | None = None,
    labels: Data = None,
    tree: Tree | None = None,
    components: int | None = None,
    permutations: int | None = None,
    alpha: float | None = None,
    top: int | None = None,
    **options: Unpack[Curves],
) -> Answer:
    """Separable canonical variates of curves or spectrograms, and a tree test of each.

    data: a table with one observation a row, or an array of shape (n, F, T).
    group: the column of groups.
    unit: the column of units; each component is then tested for a tree.
    shape: the last F × T numeric columns are a matrix, row after row.
    labels: for an array, a table with one row for each observation.
    tree: one of the groups to test, instead of all trees.
    components: how many to keep.
    permutations: how many for Box's M; 0 skips it.
    alpha: the level of tests, 0.05 by default.
    top: how many of each list to keep.

    Further keywords include `columns`, `report` and `seed`.
    """
    return call(
        "cva",
        data=data,
        group=group,
        unit=unit,
        shape=shape,
        labels=labels,
        tree=tree,
        components=components,
        permutations=permutations,
        alpha=alpha,
        top=top,
        **options,
    )


def simulate(
    tree: Tree | None = None,
    *,
    n: int,
    leaves: int | None = None,
    edges: tuple[float, float] | None = None,
    **options: Unpack[Saving],
) -> Answer:
    """Gaussian rows from a given or random tree, in `answer.tables.rows`.

    tree: Newick or lavaan text, "star", a path, or an earlier answer.
    n: the number of rows.
    leaves: draw a random binary tree with this many leaves instead.
    edges: draw the edges uniformly from this range.

    Further keywords include `seed` and `save`.
    """
    return call("simulate", tree=tree, n=n, leaves=leaves, edges=edges, **options)

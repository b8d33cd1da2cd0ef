\name{gltm_test}
\alias{gltm}
\alias{gltm_test}
\alias{gltm_fit}
\alias{gltm_scores}
\alias{gltm_search}
\alias{gltm_mend}
\alias{gltm_posterior}
\alias{gltm_tetrads}
\alias{gltm_constraints}
\alias{gltm_cva}
\alias{gltm_simulate}
\title{Test, fit and mend latent tree models}
\description{
  There is one function for each command of the \command{gltm} program.
  \describe{
    \item{\code{gltm_test}}{Does this tree, or any tree, fit, and where does it fail?}
    \item{\code{gltm_fit}}{The loadings, links and reliabilities of a model.}
    \item{\code{gltm_scores}}{Each row's estimate of each hidden node.}
    \item{\code{gltm_search}}{The best trees, or the factors of a questionnaire.}
    \item{\code{gltm_mend}}{The fewest changes after which a model passes.}
    \item{\code{gltm_posterior}}{The posterior probability of a tree's inequalities.}
    \item{\code{gltm_tetrads}}{Tetrad estimates and their joint test.}
    \item{\code{gltm_constraints}}{A tree's constraints, and how a known matrix stands to them.}
    \item{\code{gltm_cva}}{Separable canonical variates of curves or spectrograms.}
    \item{\code{gltm_simulate}}{Gaussian rows from a given or random tree.}
  }
}
\usage{
gltm_test(data, tree = NULL, ...)
gltm_fit(data, tree, ...)
gltm_scores(data, tree, ...)
gltm_search(data, tree = NULL, ..., factors = NULL)
gltm_mend(data, tree = NULL, ..., most = NULL, outgroup = NULL)
gltm_posterior(data, tree = NULL, ...)
gltm_tetrads(data, tree = NULL, ...)
gltm_constraints(data = NULL, tree, ...)
gltm_cva(data, ..., group, unit = NULL, tree = NULL)
gltm_simulate(tree = NULL, ..., n, leaves = NULL)
}
\arguments{
  \item{data}{A data frame, a matrix or a path; with \code{n}, a covariance or correlation matrix. \code{NA} is a
    gap, an ordered factor is an item, and haven's labels and declared missing values are used. \code{gltm_cva}
    also takes an array with one observation along its first axis, with a table of \code{labels}.}
  \item{tree}{Newick or lavaan text, \code{"star"}, a path, a \code{phylo}, or an earlier answer. \code{gltm_test}
    compares a list of several.}
  \item{...}{Any flag of the command, with \code{_} for \code{-}, \code{TRUE} for a switch and a vector for a list.
    The usual ones are \code{columns}, \code{na} (further codes for a gap), \code{levels} (worded answers from low
    to high), \code{transform}, \code{covariates}, \code{cluster}, \code{samples}, \code{alpha} and \code{seed}.}
  \item{factors}{Look for this many groups under freely correlated factors, or \code{"auto"}.}
  \item{most}{The most changes to make.}
  \item{outgroup}{Root the tree at this leaf, and change it by admixtures and moved branches.}
  \item{group, unit}{The columns of the groups and of the units.}
  \item{n}{The number of rows.}
  \item{leaves}{Draw a random tree with this many leaves.}
}
\value{
  A list of class \code{gltm} with the keys of the program's JSON, such as \code{verdict}, \code{p_value} and
  \code{fit}. Bad input is an error of class \code{gltm_error}. Random results follow \code{seed}, and not
  \code{set.seed}.
}
\seealso{\code{\link{gltm_tables}} for what can be done with an answer.}
\examples{
truth <- "f =~ a + b + c + d; g =~ e + h + i + j"
rows <- as.data.frame(gltm_simulate(truth, n = 400))
gltm_test(rows, truth)$verdict
gltm_mend(rows, "f =~ a + b + c; g =~ d + e + h + i + j")
gltm_search(rows, factors = "auto")$factors$groups
gltm_fit(cor(rows), truth, n = 400)$fit$chi_square
}

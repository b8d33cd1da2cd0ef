\name{gltm_tables}
\alias{gltm_tables}
\alias{gltm_save_report}
\alias{tidy}
\alias{glance}
\alias{print.gltm_summary}
\alias{print.gltm}
\alias{summary.gltm}
\alias{as.data.frame.gltm}
\alias{coef.gltm}
\alias{predict.gltm}
\alias{plot.gltm}
\alias{tidy.gltm}
\alias{glance.gltm}
\alias{as.phylo.gltm}
\title{Use an answer of gltm}
\description{The tables, report, estimates, scores and figure of an answer.}
\usage{
gltm_tables(answer)
gltm_save_report(answer, path)
\method{print}{gltm}(x, ...)
\method{summary}{gltm}(object, ...)
\method{as.data.frame}{gltm}(x, ...)
\method{coef}{gltm}(object, ...)
\method{predict}{gltm}(object, ...)
\method{plot}{gltm}(x, ...)
\method{tidy}{gltm}(x, ...)
\method{glance}{gltm}(x, ...)
\method{as.phylo}{gltm}(x, ...)
}
\arguments{
  \item{answer, x, object}{An answer of \code{\link{gltm_test}} or its like.}
  \item{path}{A file whose name ends in \file{.html}.}
  \item{...}{Graphical parameters for \code{plot}. \code{predict} takes none.}
}
\value{
  \code{gltm_tables} gives the report's tables as a list of data frames, and \code{summary} shows the main ones
  below the text. \code{tidy} has a row for each standardised estimate with its 95\% interval, \code{coef} the
  estimates alone, and \code{glance} one row with the verdict and the indices of fit. \code{predict} gives the
  scores of the rows that were fitted. \code{as.data.frame} gives the rows of \code{gltm_scores} or
  \code{gltm_simulate}, and otherwise what \code{tidy} does. \code{as.phylo} needs the package ape and a model
  without links; its lengths are \eqn{-\log|\rho|}{-log|rho|}.
}
\examples{
model <- "f =~ a + b + c; g =~ d + e + h; k =~ i + j + l"
answer <- gltm_test(as.data.frame(gltm_simulate(model, n = 300)), model)
gltm_tables(answer)$reliability
tidy(answer)
glance(answer)
head(predict(answer))
plot(answer)
gltm_save_report(answer, tempfile(fileext = ".html"))
}

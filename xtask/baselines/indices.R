# Frees lavaan's largest modification index while it is above 10.83, and prints what was freed.
# usage: Rscript indices.R JOBS.json, a list of {model, names, r, n}
jobs <- jsonlite::fromJSON(commandArgs(TRUE)[1], simplifyDataFrame = FALSE)

freed <- function(job) {
  r <- job$r
  dimnames(r) <- list(job$names, job$names)
  terms <- character()
  while (length(terms) < 10) {
    fit <- lavaan::cfa(c(job$model, terms), sample.cov = r, sample.nobs = job$n, baseline = FALSE)
    best <- lavaan::modindices(fit, sort. = TRUE, standardized = FALSE)[1, ]
    if (best$mi <= 10.83) break
    terms <- c(terms, paste(best$lhs, best$op, best$rhs))
  }
  terms
}

attempt <- function(job) tryCatch(suppressWarnings(freed(job)), error = function(fault) "failed")
cat(jsonlite::toJSON(lapply(jobs, attempt)))

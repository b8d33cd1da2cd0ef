# lavaan's fit of each model to its correlation matrix, as JSON; null where it is not admissible.
# usage: Rscript estimates.R JOBS.json
estimates <- function(job) {
  names <- unlist(job$names)
  r <- matrix(unlist(job$r), length(names), dimnames = list(names, names))
  fit <- lavaan::cfa(job$model, sample.cov = r, sample.nobs = job$n, std.lv = TRUE)
  if (!lavaan::lavInspect(fit, "converged") || !lavaan::lavInspect(fit, "post.check")) {
    return(NULL)
  }
  solution <- lavaan::standardizedSolution(fit)
  own <- solution$est.std[solution$op == "~~" & solution$lhs == solution$rhs]
  # With std.lv a factor's own variance cannot reach zero, so its paths run off to infinity instead.
  if (anyNA(solution$se) || min(own) < 1e-3) {
    return(NULL)
  }
  terms <- Map(c, solution$est.std, solution$se)
  names(terms) <- paste(solution$lhs, solution$op, solution$rhs)
  measures <- lavaan::fitMeasures(fit, c("chisq", "df", "srmr"))
  list(chi_square = measures[[1]], df = measures[[2]], srmr = measures[[3]], terms = terms)
}

jobs <- jsonlite::read_json(commandArgs(TRUE)[1])
found <- lapply(jobs, function(job) suppressWarnings(estimates(job)))
cat(jsonlite::toJSON(found, auto_unbox = TRUE, digits = NA, null = "null"))

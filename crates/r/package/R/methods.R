# What can be done with an answer.

form <- function(answer, name) {
  if (!inherits(answer, "gltm")) refuse("this is no answer of gltm")
  attr(answer, "forms")[[name]]
}

fitted_model <- function(answer) {
  if (is.null(answer[["fit"]])) refuse("this answer has no fitted model")
  answer[["fit"]]
}

or_na <- function(value, missing = NA_real_) {
  if (is.null(value)) missing else value
}

gltm_tables <- function(answer) {
  lapply(form(answer, "tables"), function(columns) {
    table <- list2DF(columns)
    # A matrix names its rows in a column without a name.
    if (names(columns)[1] != "" || !is.character(columns[[1]])) return(table)
    structure(table[-1], row.names = make.unique(columns[[1]]))
  })
}

gltm_save_report <- function(answer, path) {
  checked(.Call(native_save_report, form(answer, "html"), as_text(path, "report"), form(answer, "inputs")))
  invisible(path)
}

print.gltm <- function(x, ...) {
  cat(form(x, "text"))
  invisible(x)
}

summary.gltm <- function(object, ...) {
  tables <- gltm_tables(object)
  shown <- intersect(c("loadings", "correlations", "links", "reliability"), names(tables))
  if (!"loadings" %in% shown) shown <- c(intersect("edges", names(tables)), shown)
  # These two commands print their tables themselves.
  if (object$command %in% c("fit", "scores")) shown <- character()
  structure(list(text = form(object, "text"), tables = tables[shown]), class = "gltm_summary")
}

print.gltm_summary <- function(x, digits = 3, ...) {
  cat(x$text)
  for (name in names(x$tables)) {
    cat("\nTable of ", name, "\n", sep = "")
    print(x$tables[[name]], digits = digits, ...)
  }
  invisible(x)
}

as.data.frame.gltm <- function(x, ...) {
  if (!x$command %in% c("scores", "simulate")) return(tidy(x))
  table <- gltm_tables(x)[[1]]
  data <- form(x, "keywords")[["data"]]
  if (NROW(data) == nrow(table) && has_row_names(data)) rownames(table) <- make.unique(rownames(data))
  table
}

tidy.gltm <- function(x, ...) {
  fit <- fitted_model(x)
  as_link <- function(edge) {
    c(list(kind = "edge", from_node = edge$parent, to_node = edge$node, estimate = edge$correlation), edge)
  }
  terms <- c(lapply(fit$edges, as_link), fit$links)
  text <- function(key) vapply(terms, function(term) term[[key]], "")
  number <- function(key, at = 1) vapply(terms, function(term) or_na(term[[key]][at]), 0)
  operator <- ifelse(text("kind") %in% c("residual", "correlation"), "~~", "=~")
  data.frame(
    term = paste(text("from_node"), operator, text("to_node")),
    kind = text("kind"),
    from = text("from_node"),
    to = text("to_node"),
    estimate = number("estimate"),
    std.error = number("standard_error"),
    conf.low = number("interval", 1),
    conf.high = number("interval", 2)
  )
}

glance.gltm <- function(x, ...) {
  fit <- fitted_model(x)
  keys <- c(
    chisq = "chi_square", df = "df", rmsea = "rmsea", cfi = "cfi", tli = "tli", srmr = "srmr",
    logLik = "log_likelihood", AIC = "aic", BIC = "bic", nobs = "n"
  )
  scaled <- stats::setNames(keys[c(1, 3:5)], paste0(names(keys)[c(1, 3:5)], ".scaled"))
  data.frame(
    verdict = or_na(x[["verdict"]], NA_character_),
    p.value = or_na(x[["p_value"]]),
    lapply(keys, function(key) or_na(fit[[key]])),
    lapply(scaled, function(key) or_na(fit$scaled[[key]]))
  )
}

coef.gltm <- function(object, ...) {
  terms <- tidy(object)
  stats::setNames(terms$estimate, terms$term)
}

predict.gltm <- function(object, ...) {
  if (...length() > 0) {
    refuse("predict() scores the rows that were fitted; gltm_scores() fits the model to other rows")
  }
  if (object$command == "scores") return(as.data.frame(object))
  fitted_model(object)
  keywords <- form(object, "keywords")
  of_answer <- c(
    "tree", "samples", "prune", "alpha", "top", "report", "export", "save", "newick", "plain_names",
    "factors", "bootstrap", "collapse", "most", "outgroup"
  )
  as.data.frame(run("scores", c(keywords[setdiff(names(keywords), of_answer)], list(tree = object))))
}

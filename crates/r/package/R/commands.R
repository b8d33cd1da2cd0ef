# One function for each command. Arguments after the dots match only by their whole names.

gltm_test <- function(data, tree = NULL, ...) {
  run("test", list(data = data, tree = tree, ...))
}

gltm_fit <- function(data, tree, ...) {
  run("fit", list(data = data, tree = tree, ...))
}

gltm_scores <- function(data, tree, ...) {
  run("scores", list(data = data, tree = tree, ...))
}

gltm_search <- function(data, tree = NULL, ..., factors = NULL) {
  run("search", list(data = data, tree = tree, factors = factors, ...))
}

gltm_mend <- function(data, tree = NULL, ..., most = NULL, outgroup = NULL) {
  run("mend", list(data = data, tree = tree, most = most, outgroup = outgroup, ...))
}

gltm_posterior <- function(data, tree = NULL, ...) {
  run("posterior", list(data = data, tree = tree, ...))
}

gltm_tetrads <- function(data, tree = NULL, ...) {
  run("tetrads", list(data = data, tree = tree, ...))
}

gltm_constraints <- function(data = NULL, tree, ...) {
  run("constraints", list(data = data, tree = tree, ...))
}

gltm_cva <- function(data, ..., group, unit = NULL, tree = NULL) {
  run("cva", list(data = data, group = group, unit = unit, tree = tree, ...))
}

gltm_simulate <- function(tree = NULL, ..., n, leaves = NULL) {
  run("simulate", list(tree = tree, n = n, leaves = leaves, ...))
}

# To and from ape's trees. ape changes or loses labels with brackets, colons or quotes, so it is given
# stand-ins.

phylo_text <- function(tree) {
  labels <- enc2utf8(c(tree$tip.label, as.character(tree$node.label)))
  stand_ins <- ifelse(is.na(labels) | labels == "", "", paste0("L", seq_along(labels)))
  tips <- seq_along(tree$tip.label)
  tree$tip.label <- stand_ins[tips]
  if (!is.null(tree$node.label)) tree$node.label <- stand_ins[-tips]
  text <- ape::write.tree(tree)
  found <- gregexpr("L[0-9]+", text)
  labels <- labels[match(regmatches(text, found)[[1]], stand_ins)]
  # Support values must stay bare to be known as such.
  is_plain <- grepl("^[[:alnum:]_./-]+$", labels)
  regmatches(text, found) <- list(ifelse(is_plain, labels, paste0("'", gsub("'", "''", labels), "'")))
  text
}

as.phylo.gltm <- function(x, ...) { # nolint: object_name_linter.
  text <- model_text(x)
  if (!startsWith(text, "(") || length(x[["fit"]]$links) > 0) {
    refuse("this model has links, which a `phylo` cannot hold")
  }
  found <- gregexpr("'([^']|'')*'", text)
  quoted <- regmatches(text, found)[[1]]
  stand_ins <- sprintf("gltm.quoted.%d", seq_along(quoted))
  regmatches(text, found) <- list(stand_ins)
  tree <- ape::read.tree(text = text)
  restored <- function(labels) {
    at <- match(labels, stand_ins)
    ifelse(is.na(at), labels, gsub("''", "'", substr(quoted, 2, nchar(quoted) - 1))[at])
  }
  tree$tip.label <- restored(tree$tip.label)
  if (!is.null(tree$node.label)) tree$node.label <- restored(tree$node.label)
  tree
}

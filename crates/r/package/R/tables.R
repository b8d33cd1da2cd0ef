# Data frames, matrices and arrays, in the form that the native library takes.

# `keywords` are those of the call.
hand_over <- function(data, keyword, keywords) {
  if (length(dim(data)) == 3 && is.numeric(data)) {
    storage.mode(data) <- "double"
    return(aperm(unclass(data)))
  }
  if (is.matrix(data)) {
    columns <- lapply(seq_len(ncol(data)), function(k) unclass(data)[, k])
    names(columns) <- if (is.null(colnames(data))) character(ncol(data)) else colnames(data)
  } else if (is.data.frame(data)) {
    columns <- as.list(data)
  } else {
    refuse("`", keyword, "` must be a data frame, a matrix or a path")
  }
  # Row names are no variable. They only name those that are in rows.
  if (isTRUE(keywords[["transpose"]]) && keyword == "data" && has_row_names(data)) {
    columns <- c(list(rownames(data)), columns)
  }
  parts <- Map(column_parts, columns, names(columns), list(as.character(keywords[["na"]])))
  stats::setNames(parts, enc2utf8(names(columns)))
}

has_row_names <- function(data) {
  if (is.data.frame(data)) .row_names_info(data) > 0 else !is.null(rownames(data))
}

column_parts <- function(values, name, gaps) {
  if (NCOL(values) > 1) refuse("the column `", name, "` holds several; give each a column of its own")
  parts <- if (is.factor(values)) {
    factor_parts(values, gaps)
  } else if (inherits(values, "haven_labelled") && !is.character(values)) {
    labelled_parts(values)
  } else if ((is.numeric(values) || is.logical(values)) && !inherits(values, "integer64")) {
    list(numbers = as.double(values))
  } else {
    list(text = replace(enc2utf8(as.character(values)), is.na(values), ""))
  }
  label <- attr(values, "label", exact = TRUE)
  if (is.character(label)) parts$label <- enc2utf8(label)
  parts
}

# NA is a gap even where it has been made a level.
factor_parts <- function(values, gaps) {
  known <- setdiff(levels(values), c(NA, gaps))
  parts <- list(numbers = as.double(match(levels(values), known)[values]), levels = enc2utf8(known))
  if (is.ordered(values)) parts$ordered <- TRUE
  parts
}

# The codes that SPSS declares missing are gaps.
labelled_parts <- function(values) {
  numbers <- as.double(unclass(values))
  range <- attr(values, "na_range")
  is_gap <- numbers %in% attr(values, "na_values")
  if (!is.null(range)) is_gap <- is_gap | (numbers >= range[1] & numbers <= range[2])
  codes <- attr(values, "labels", exact = TRUE)
  list(
    numbers = replace(numbers, which(is_gap), NA),
    codes = as.double(codes),
    meanings = enc2utf8(as.character(names(codes)))
  )
}

# Data frames, matrices and arrays, in the form that the native library takes.

hand_over <- function(data, keyword) {
  if (length(dim(data)) == 3 && is.numeric(data)) {
    storage.mode(data) <- "double"
    return(aperm(unclass(data)))
  }
  if (is.matrix(data)) {
    columns <- lapply(seq_len(ncol(data)), function(k) unclass(data)[, k])
    names(columns) <- if (is.null(colnames(data))) character(ncol(data)) else colnames(data)
    row_names <- rownames(data)
  } else if (is.data.frame(data)) {
    columns <- as.list(data)
    row_names <- if (.row_names_info(data) > 0) rownames(data)
  } else {
    refuse("`", keyword, "` must be a data frame, a matrix or a path")
  }
  # A first column without a name names the rows.
  if (!is.null(row_names) && keyword == "data") columns <- c(list(row_names), columns)
  parts <- Map(column_parts, columns, names(columns))
  stats::setNames(parts, enc2utf8(names(columns)))
}

column_parts <- function(values, name) {
  if (NCOL(values) > 1) refuse("the column `", name, "` holds several; give each a column of its own")
  parts <- if (is.factor(values)) {
    factor_parts(values)
  } else if (inherits(values, "haven_labelled") && !is.character(values)) {
    labelled_parts(values)
  } else if (is.numeric(values) || is.logical(values)) {
    list(numbers = as.double(values))
  } else {
    list(text = replace(enc2utf8(as.character(values)), is.na(values), ""))
  }
  label <- attr(values, "label", exact = TRUE)
  if (is.character(label)) parts$label <- enc2utf8(label)
  parts
}

# NA is a gap even where it has been made a level.
factor_parts <- function(values) {
  known <- levels(values)[!is.na(levels(values))]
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

# The fitted model in base graphics.

# The variables stand in a column, and each hidden node one step to the left of its children.
places <- function(terms, variables) {
  paths <- terms[!terms$kind %in% c("residual", "correlation"), ]
  x <- stats::setNames(numeric(length(variables)), variables)
  y <- stats::setNames(rev(seq_along(variables)), variables)
  while (length(waiting <- setdiff(paths$from, names(x))) > 0) {
    is_ready <- vapply(waiting, function(node) all(paths$to[paths$from == node] %in% names(x)), NA)
    if (!any(is_ready)) refuse("two hidden nodes have one name, so the model cannot be drawn")
    for (node in waiting[is_ready]) {
      own <- paths[paths$from == node, ]
      has_edges <- any(own$kind == "edge")
      x[node] <- min(x[own$to]) - if (has_edges) 1 else 2
      y[node] <- mean(range(y[own$to[own$kind == "edge" | !has_edges]]))
    }
  }
  list(x = x, y = y)
}

plot.gltm <- function(x, ...) {
  terms <- tidy(x)
  variables <- fitted_model(x)$variables
  at <- places(terms, variables)
  size <- min(1, 25 / length(variables))
  names_width <- max(graphics::strwidth(variables, "inches", size))
  old <- graphics::par(mai = c(0.2, 0.2, 0.5, names_width + 0.2), xpd = NA)
  on.exit(graphics::par(old))
  graphics::plot(c(min(at$x) - 0.6, 0), range(at$y), type = "n", axes = FALSE, xlab = "", ylab = "", ...)
  colours <- c(edge = "grey35", loading = "purple", admixture = "purple")
  for (k in seq_len(nrow(terms))) {
    ends <- c(terms$from[k], terms$to[k])
    is_arc <- !terms$kind[k] %in% names(colours)
    colour <- if (is_arc) "darkgreen" else colours[[terms$kind[k]]]
    draw_term(at$x[ends], at$y[ends], terms$estimate[k], is_arc, colour, size)
  }
  hidden <- setdiff(names(at$x), variables)
  graphics::points(at$x[hidden], at$y[hidden], pch = 21, bg = "white", cex = 1.5 * size)
  graphics::text(0, at$y[variables], variables, pos = 4, cex = size)
  for (node in hidden[!startsWith(hidden, "{") & hidden != "(centre)"]) {
    graphics::text(at$x[node], at$y[node], node, pos = 3, cex = size, font = 2)
  }
  invisible(x)
}

draw_term <- function(x, y, estimate, is_arc, colour, size) {
  along <- seq(0, 1, length.out = 21)
  bend <- if (is_arc) 0.6 * sqrt(abs(diff(y)) / graphics::par("usr")[4]) else 0
  x <- x[1] + along * diff(x) - bend * sin(pi * along)
  y <- y[1] + along * diff(y)
  graphics::lines(x, y, col = colour, lwd = 0.5 + 2 * abs(estimate), lty = if (estimate < 0) 2 else 1)
  middle <- if (is_arc) 11 else 15
  label <- sprintf("%.2f", estimate)
  side <- if (is_arc) 2 else 3
  graphics::text(x[middle], y[middle], label, pos = side, offset = 0.2, col = colour, cex = 0.75 * size)
}

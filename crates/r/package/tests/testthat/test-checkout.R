# These need the `gltm` program on the path, and a checkout in GLTM_CHECKOUT.

enter_examples <- function(test = parent.frame()) {
  skip_if(Sys.getenv("GLTM_CHECKOUT") == "", "no checkout")
  withr::local_dir(file.path(Sys.getenv("GLTM_CHECKOUT"), "docs", "examples"), .local_envir = test)
}

as_flags <- function(keywords) {
  flag <- function(name, value) {
    name <- paste0("--", gsub("_", "-", name))
    if (isTRUE(value)) name else paste0(name, "=", value)
  }
  unlist(Map(flag, names(keywords), keywords), use.names = FALSE)
}

# Messages name flags or keywords, and arrays of a single kind may be vectors or lists.
comparable <- function(value) {
  if (is.matrix(value)) value <- lapply(seq_len(nrow(value)), function(row) value[row, ])
  if (!is.null(names(value))) return(lapply(value[sort(setdiff(names(value), "message"))], comparable))
  if (length(value) == 1 && !is.list(value)) return(if (is.na(value)) NULL else value)
  if (length(value) == 1) return(comparable(value[[1]]))
  if (length(value) > 1) lapply(value, comparable)
}

test_that("every command gives the program's JSON, from a path and from a data frame", {
  enter_examples()
  calls <- jsonlite::fromJSON("../../tests/hosts/calls.json", simplifyDataFrame = FALSE)
  for (call in calls) {
    printed <- system2("gltm", c(call$command, call$data, as_flags(call$keywords), "--json"), stdout = TRUE)
    expected <- comparable(jsonlite::parse_json(paste(printed, collapse = "\n")))
    inputs <- list(list())
    if (!is.null(call$data)) inputs <- list(list(call$data), list(read.csv(call$data, check.names = FALSE)))
    for (data in inputs) {
      answer <- do.call(paste0("gltm_", call$command), c(data, call$keywords))
      expect_equal(comparable(unclass(answer)), expected, tolerance = 1e-6, info = call$command)
      expect_output(print(summary(answer)))
    }
  }
})

test_that("the tutorial runs", {
  enter_examples()
  lines <- readLines("../r.md", encoding = "UTF-8")
  fences <- matrix(grep("^```", lines), nrow = 2)
  code <- unlist(apply(fences[, lines[fences[1, ]] == "```r"], 2, function(at) {
    lines[(at[1] + 1):(at[2] - 1)]
  }))
  folder <- tempfile()
  dir.create(file.path(folder, "docs"), recursive = TRUE)
  file.copy(getwd(), file.path(folder, "docs"), recursive = TRUE)
  setwd(folder)
  expect_output(source(exprs = parse(text = code), local = new.env(), print.eval = TRUE), "REJECTED")
  expect_true(file.exists("report.html"))
})

# Turns a call into a command, and brings back what that wrote.

evaluate <- function(data = NULL, ..., report = TRUE, details = FALSE) {
  written <- run_command("evaluate", data, list(...), report, details)
  warned(evaluation_of(written$raw, written$report, written$details))
}

improve <- function(data = NULL, ..., report = TRUE) {
  written <- run_command("improve", data, list(...), report, FALSE)
  improvement <- improvement_of(written$raw, written$report)
  warned(improvement$evaluation)
  improvement
}

warned <- function(evaluation) {
  for (text in evaluation$warnings) warning(warningCondition(text, class = "policy_bounds_warning"))
  evaluation
}

run_command <- function(command, data, options, report, details) {
  program <- Sys.which(Sys.getenv("POLICY_BOUNDS", "policy-bounds"))
  if (program == "") {
    stop("The policy-bounds command was not found. Put it on the PATH, or its path in POLICY_BOUNDS.", call. = FALSE)
  }
  if (sum(nzchar(names(options))) < length(options)) stop("Every option needs a name.", call. = FALSE)
  folder <- tempfile()
  dir.create(folder, mode = "0700")
  on.exit(unlink(folder, recursive = TRUE))
  path <- function(name) file.path(folder, name)

  is_path <- is.character(data) && length(data) == 1
  frame <- if (!is.null(data) && !is_path) as.data.frame(data)
  # Row names are usually row numbers, which "*" should not adjust for, so they go only if asked for.
  wants_names <- any(vapply(options, identical, NA, "row.names"))
  starts <- if (!is.null(frame)) write_frame(if (wants_names) cbind(frame, list(row.names = rownames(frame))) else frame, path("data"))
  page <- if (is.character(report)) path.expand(report) else if (isTRUE(report)) path("report.html")
  options <- c(options, list(report = page, details = if (isTRUE(details)) path("details.csv")))
  log <- if (!is.null(data)) c("--", if (is_path) path.expand(data) else "-")

  words <- c(command, "--json", unlist(Map(flags_of, names(options), options, folder)), log)
  status <- system2(program, shQuote(words), stdout = path("out"), stderr = path("err"), stdin = if (is.null(frame)) "" else path("data"))
  if (status != 0) stop(error_of(status, read_text(path("err")), rownames(frame), starts))
  list(
    raw = read_json(read_text(path("out"))),
    report = if (!is.null(page)) read_text(page),
    details = if (isTRUE(details)) read_details(path("details.csv"), rownames(frame), starts)
  )
}

flags_of <- function(name, values, folder) {
  flag <- paste0("--", gsub("[_.]", "-", name))
  if (is.data.frame(values)) {
    file <- file.path(tempfile(tmpdir = folder), paste0(name, ".csv"))
    dir.create(dirname(file))
    write_frame(values, file)
    return(paste0(flag, "=", file))
  }
  if (is.list(values)) return(unlist(lapply(values, flags_of, name = name, folder = folder)))
  if (anyNA(values)) stop(name, " is NA. Give NULL to leave an option out.", call. = FALSE)
  if (is.logical(values) || length(values) == 0) flag[any(as.logical(values))] else paste0(flag, "=", values)
}

# Writes UTF-8 in any locale, which write.csv does not. Returns the line on which each row starts.
write_frame <- function(frame, file) {
  quoted <- function(text) paste0('"', gsub('"', '""', enc2utf8(text), fixed = TRUE), '"')
  cells <- function(column) {
    text <- if (is.list(column)) {
      quoted(paste0("[", vapply(column, paste, "", collapse = ", "), "]"))
    } else if (inherits(column, "POSIXt")) {
      format(column, "%Y-%m-%d %H:%M:%OS6%z")
    } else if (is.numeric(column) && !is.object(column)) {
      # Fifteen digits would merge long ids.
      sprintf(ifelse(!is.na(column) & column == round(column), "%.17g", "%.15g"), as.double(column))
    } else {
      quoted(as.character(column))
    }
    replace(text, is.na(column), "")
  }
  # A matrix, as scale() leaves, or a nested frame becomes its columns.
  columns <- do.call(c, lapply(seq_along(frame), function(at) {
    if (length(dim(frame[[at]])) == 2) as.list(do.call(data.frame, c(frame[at], check.names = FALSE))) else as.list(frame[at])
  }))
  lines <- c(paste(quoted(names(columns)), collapse = ","), do.call(paste, c(unname(lapply(columns, cells)), sep = ",")))
  writeLines(lines, file, useBytes = TRUE)
  breaks <- nchar(lines, "bytes") - nchar(gsub("\n", "", lines, fixed = TRUE), "bytes")
  utils::head(cumsum(breaks + 1) + 1, -1)
}

read_text <- function(file) paste(readLines(file, encoding = "UTF-8", warn = FALSE), collapse = "\n")

error_of <- function(status, printed, rows, starts) {
  message <- sub("(?ms).*?^error: ", "", printed, perl = TRUE)
  if (startsWith(message, "standard input")) {
    lines <- gregexpr("\\bline \\d+", message, perl = TRUE)
    regmatches(message, lines) <- lapply(regmatches(message, lines), function(line) sprintf("row %s", row_at(line, rows, starts)))
    message <- sub("standard input", "the data frame", message)
  }
  errorCondition(message, class = if (status == 2) "policy_bounds_input_error")
}

row_at <- function(line, rows, starts) rows[match(as.numeric(sub("line ", "", line)), starts)]

read_details <- function(file, rows, starts) {
  table <- read_labels(read_text(file))
  labels <- names(table) %in% c("policy", "episode", "state")
  table[labels] <- lapply(table[labels], sub, pattern = "^'(?='*[=+@\t\r-])", replacement = "", perl = TRUE)
  table[!labels] <- lapply(table[!labels], as.numeric)
  if (!is.null(rows) && "episode" %in% names(table) && all(grepl("^line [0-9]+$", table$episode))) {
    table$episode <- row_at(table$episode, rows, starts)
    names(table)[names(table) == "episode"] <- "row"
  }
  names(table) <- snake(names(table))
  table
}

read_labels <- function(text) {
  utils::read.csv(text = text, colClasses = "character", na.strings = character(), check.names = FALSE, encoding = "UTF-8")
}

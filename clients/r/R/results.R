# The command's JSON as tidy tables.

snake <- function(names) tolower(gsub("([A-Z])", "_\\1", names))

# list(gain = list(ciLower = 1)) as list(gain_ci_lower = 1). Arrays have no place in a row.
flat <- function(record, prefix = "") {
  do.call(c, unname(Map(function(name, value) {
    if (!is.list(value)) structure(list(value), names = name) else if (!is.null(names(value))) flat(value, paste0(name, "_"))
  }, paste0(prefix, snake(names(record))), record)))
}

table_of <- function(records) {
  rows <- lapply(records, flat)
  column <- function(name) unlist(lapply(rows, function(row) if (name %in% names(row)) row[[name]] else NA))
  as.data.frame(sapply(unique(unlist(lapply(rows, names))), column, simplify = FALSE))
}

only <- function(record, keys) record[intersect(keys, names(record))]

# Each row of bounds, with current practice's value and its policy's verdict.
bounds_of <- function(part, labels = NULL) {
  lapply(part$bounds, function(row) {
    verdict <- Find(function(own) own$policy == row$policy, part$verdicts)
    c(only(part, labels), row, part["logged"], only(verdict, c("verdict", "tippingGamma", "tippingGammaCi")))
  })
}

parts_of <- function(parts) table_of(do.call(c, lapply(as.list(parts), bounds_of, c("by", "level", "episodes", "horizon"))))

evaluation_of <- function(raw, report, details = NULL) {
  findings <- raw$diagnostics$findings
  worded <- function(own) sub(" None needed.$", "", paste(own$text, own$remedy))
  yardsticks <- function(own) lapply(own$atYardstick, function(row) c(own, row))
  structure(
    list(
      verdict = raw$verdicts[[1]]$verdict,
      verdicts = table_of(lapply(raw$verdicts, function(own) own[!names(own) %in% c("surface", "overHorizon")])),
      bounds = table_of(bounds_of(raw)),
      groups = parts_of(raw[["groups"]]),
      curve = parts_of(raw[["curve"]]),
      benchmarks = table_of(do.call(c, lapply(raw$benchmarks, yardsticks))),
      findings = table_of(findings),
      details = details,
      warnings = vapply(Filter(function(own) own$warning, findings), worded, ""),
      description = raw$data$description,
      report = report,
      raw = raw
    ),
    class = c("policy_evaluation", "policy_result")
  )
}

improvement_of <- function(raw, report) {
  text <- trimws(raw$policy)
  structure(
    list(
      policy = if (grepl("\n", text, fixed = TRUE)) read_labels(text) else text,
      certified = raw$certified,
      evaluation = evaluation_of(raw, report),
      raw = raw
    ),
    class = c("policy_improvement", "policy_result")
  )
}

print.policy_evaluation <- function(x, ...) {
  for (text in c(x$description, x$verdicts$sentence, sprintf("Warning: %s", x$warnings))) writeLines(c(strwrap(text), ""))
  invisible(x)
}

print.policy_improvement <- function(x, ...) {
  writeLines(if (x$certified) "Certified:" else "No gain is certified:")
  print(x$policy)
  print(x$evaluation)
  invisible(x)
}

# For Jupyter. A frame keeps the report's styles and the notebook's apart.
repr_html.policy_result <- function(obj, ...) {
  page <- (if (inherits(obj, "policy_improvement")) obj$evaluation else obj)$report
  if (is.null(page)) return(NULL)
  # Markdown would end the tag at a blank line.
  for (special in c("&", '"', "<", "\n")) page <- gsub(special, sprintf("&#%d;", utf8ToInt(special)), page, fixed = TRUE)
  paste0('<iframe title="Report" sandbox style="width: 100%; height: 48em; border: 0; background: white" srcdoc="', page, '"></iframe>')
}

# For R Markdown and Quarto.
knit_print.policy_result <- function(x, ...) {
  page <- repr_html.policy_result(x)
  if (is.null(page) || !knitr::is_html_output()) print(x) else knitr::asis_output(paste0("\n```{=html}\n", page, "\n```\n"))
}

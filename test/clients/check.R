library(policybounds)

patients <- read.csv("patients.csv", encoding = "UTF-8")
rownames(patients) <- paste0("p", 0:1999)
asked <- function(frame, ..., gamma = 1, report = FALSE) {
  evaluate(frame, action = "treated", reward = "died", minimise = TRUE, policy = "all: always 1",
           baseline = "none: always 0", gamma = gamma, report = report, ...)
}
near <- function(a, b, by = 1e-9) length(a) == length(b) && all(abs(a - b) < by)

# Vectors, NULL, factors, groups and the report.
halves <- c("inf", "S\u00fcd \"b\"\nc\\")
frame <- transform(patients, half = factor(rep(halves, each = 1000)), treated = treated == 1)
result <- asked(frame, state = list("ward"), gamma = c(1, 2), weight = NULL, lag = character(), by = "half", report = TRUE)
stopifnot(
  identical(result$verdict, "better"),
  near(unlist(result$bounds[1, c("gamma", "gain_lower", "ratio_lower")]), c(1, -0.2, 1 / 3)),
  identical(result$bounds$delta, c(Inf, Inf)),
  setequal(result$groups$level, halves),
  identical(unique(result$groups$episodes), 1000),
  grepl("Read 2,000 rows", capture.output(result)[1]),
  grepl('^<iframe [^<]* srcdoc="&#60;!doctype[^"<]*"></iframe>$', repr::repr_html(result), ignore.case = TRUE),
  grepl("<iframe", {
    knitr::opts_knit$set(rmarkdown.pandoc.to = "html")
    knitr::knit(text = "```{r}\nresult\n```", quiet = TRUE)
  })
)

# Details keep the row names, beside a matrix column and cells with line breaks.
frame <- transform(patients, note = "two\nlines")
frame$x <- scale(0:1999 %% 3)
result <- asked(frame, covariates = "x", where = "x >= 0", details = TRUE)
stopifnot(identical(result$details$row, rownames(frame)[frame$x >= 0]))

# Long ids stay apart, and dates order an episode.
set.seed(1)
frame <- transform(patients[sample(2000), ], id = 1e15 + rep(1:500, each = 4), day = as.POSIXct("2024-03-01") + 86400 * 1:4)
result <- asked(frame, state = "ward", episode = "id", step = "day", episode_end = "terminal", horizon = c(2, 4))
stopifnot(grepl("in 500 episodes", result$description), identical(result$curve$horizon, c(2, 4)))

# Warnings are raised.
raised <- character()
result <- withCallingHandlers(
  asked(transform(patients, ward = ifelse(treated | 1:2000 <= 1000, "a", "b")), state = "ward"),
  policy_bounds_warning = function(warning) {
    raised <<- c(raised, conditionMessage(warning))
    invokeRestart("muffleWarning")
  }
)
stopifnot(length(raised) > 0, identical(raised, result$warnings))

# An error names the row.
frame <- patients
frame["p7", "treated"] <- NA
stopifnot(grepl('^the data frame, row p7: .*"treated"', tryCatch(asked(frame, state = "ward"), policy_bounds_input_error = conditionMessage)))

# A learned policy can be evaluated.
for (known in list(list(state = "ward"), list(covariates = "x"))) {
  options <- c(list(transform(patients, x = 0:1999 %% 3), action = "treated", reward = "died", minimise = TRUE, gamma = 1.1, report = FALSE), known)
  learned <- do.call(improve, options)
  stopifnot(learned$certified, near(do.call(evaluate, c(options, learned["policy"]))$verdicts$nominal_lower, 0.1, 0.005))
}

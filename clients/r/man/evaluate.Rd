\name{evaluate}
\alias{evaluate}
\alias{improve}
\title{Bound a New Policy's Value, or Learn a Safer One}
\description{
  Runs the \command{policy-bounds} command, which must be on the \env{PATH} or named by \env{POLICY_BOUNDS}.
  Its warnings are raised with the class \code{policy_bounds_warning}, and a fault in the data or options is an error
  of class \code{policy_bounds_input_error}.
}
\usage{
evaluate(data = NULL, ..., report = TRUE, details = FALSE)
improve(data = NULL, ..., report = TRUE)
}
\arguments{
  \item{data}{A data frame, or the path of a file.}
  \item{...}{The command's options, with \code{_} for \code{-}. \code{NULL} leaves one out, and a vector or list repeats it.}
  \item{report}{Whether to make the report, or a path at which to save it too.}
  \item{details}{Whether to return each episode's or state's bounds.}
}
\value{
  \code{evaluate} returns a list with the first policy's \code{verdict}; the data frames \code{verdicts},
  \code{bounds}, \code{groups}, \code{curve}, \code{benchmarks}, \code{findings} and \code{details}; \code{warnings};
  the \code{description} of how the data were read; the \code{report} as HTML; and the whole result as \code{raw}.

  \code{improve} returns a list with a \code{policy} that \code{evaluate} takes, whether a gain is \code{certified},
  the candidate's \code{evaluation}, and \code{raw}.

  Jupyter, R Markdown and Quarto show either as the report.
}
\examples{
\dontrun{
evaluate(patients, action = "treated", reward = "died", minimise = TRUE,
         covariates = c("age", "ward"), policy = "always 1", baseline = "always 0")$bounds
}
}

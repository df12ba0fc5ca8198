# Base R reads no JSON, and the package must install with no other. This reads only what the command writes.

# JSON spells infinity "inf", which a label may be too.
LABELS <- c("policy", "baseline", "by", "level", "column", "name", "state", "action", "reward")

read_json <- function(text) {
  tokens <- regmatches(text, gregexpr('"(?:[^"\\\\]++|\\\\.)*+"|[][{}]|[^][{}\\s,:"]+', text, perl = TRUE, useBytes = TRUE))[[1]]
  Encoding(tokens) <- "UTF-8"
  at <- 0
  value <- function(key = "") {
    token <- tokens[at <<- at + 1]
    if (token == '"inf"' && !key %in% LABELS) return(Inf)
    if (startsWith(token, '"')) return(unescaped(substr(token, 2, nchar(token) - 1)))
    if (!token %in% c("{", "[")) return(switch(token, true = TRUE, false = FALSE, null = NA, as.numeric(token)))
    items <- list()
    while (!tokens[at + 1] %in% c("}", "]")) {
      if (token == "{") key <- value("name")
      items[[if (token == "{") key else length(items) + 1]] <- value(key)
    }
    at <<- at + 1
    items
  }
  value()
}

unescaped <- function(text) {
  if (!grepl("\\", text, fixed = TRUE)) return(text)
  escapes <- gregexpr("\\\\(u....|.)", text)
  regmatches(text, escapes) <- list(vapply(substring(regmatches(text, escapes)[[1]], 2), function(code) {
    if (nchar(code) > 1) intToUtf8(strtoi(substring(code, 2), 16)) else chartr("bfnrt", "\b\f\n\r\t", code)
  }, ""))
  text
}

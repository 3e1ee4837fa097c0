# Rscript read_csv.R DATA.csv
# Prints the least milliseconds that reading the file into factors takes.

path <- commandArgs(trailingOnly = TRUE)[1]
once <- function() {
  start <- Sys.time()
  read.csv(path, colClasses = "factor", na.strings = c("?", ""), check.names = FALSE)
  1000 * as.numeric(Sys.time() - start, units = "secs")
}
cat(sprintf("%.3f\n", min(replicate(7, once()))))

# Runs bnlearn's tabu search for peers.py, as peer.py runs the others. Arguments: table, result.
suppressMessages(library(bnlearn))
arguments <- commandArgs(trailingOnly = TRUE)
frame <- read.csv(arguments[1], colClasses = "factor", check.names = FALSE)
cat("ready\n")
flush(stdout())
seconds <- system.time(network <- tabu(frame, score = "bic"))[["elapsed"]]
peak <- grep("VmHWM", readLines("/proc/self/status"), value = TRUE)
megabytes <- as.numeric(gsub("[^0-9]", "", peak)) * 1024 / 1e6
pairs <- paste(sprintf('["%s", "%s"]', arcs(network)[, 1], arcs(network)[, 2]), collapse = ", ")
writeLines(sprintf('{"arcs": [%s], "seconds": %f, "megabytes": %f}', pairs, seconds, megabytes), arguments[2])

# Runs bnlearn's tabu search for mixed.py. Prints its seconds, then an arc a line.
suppressMessages(library(bnlearn))
frame <- read.csv(commandArgs(trailingOnly = TRUE)[1], stringsAsFactors = TRUE)
seconds <- system.time(network <- tabu(frame, score = "bic-cg"))[["user.self"]]
writeLines(c(format(seconds), paste(arcs(network)[, 1], arcs(network)[, 2])))

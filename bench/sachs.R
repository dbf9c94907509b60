# Runs bnlearn's averaged mbde search for sachs.py: three states by Hartemink's method, then tabu
# searches from random graphs, whose arcs are counted. Arguments: table, folder for the results.
suppressMessages(library(bnlearn))
arguments <- commandArgs(trailingOnly = TRUE)
frame <- read.csv(arguments[1])
proteins <- setdiff(names(frame), "intervened")
experiments <- split(seq_len(nrow(frame)), factor(frame$intervened, exclude = ""))

set.seed(0)
states <- discretize(frame[proteins], method = "hartemink", breaks = 3, ibreaks = 60, idisc = "quantile")
starts <- random.graph(proteins, num = 500, method = "melancon", burn.in = 1e5, every = 100)
seconds <- system.time(networks <- lapply(starts, function(start) {
  tabu(states, score = "mbde", exp = experiments, iss = 1, start = start, tabu = 50)
}))[["elapsed"]]
strengths <- custom.strength(networks, proteins, cpdag = FALSE)

save <- function(table, name) write.csv(table, file.path(arguments[2], name), row.names = FALSE)
save(cbind(sapply(states, as.integer), frame["intervened"]), "states.csv")
save(arcs(averaged.network(strengths)), "estimated.csv")
save(arcs(averaged.network(strengths, threshold = 0.85)), "0.85.csv")
cat(seconds)

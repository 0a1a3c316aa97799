# Times glmnet's cross-validation for benchmarks/regression.py, which passes a folder of inputs
# and TRUE or FALSE for standardising. Prints the CPU seconds of a plain loop, then of cv.glmnet.
suppressMessages(library(glmnet))
arguments <- commandArgs(trailingOnly = TRUE)
read <- function(name) as.matrix(read.table(file.path(arguments[1], name)))
x <- read("x")
y <- drop(read("y"))
fold <- drop(read("fold"))
lambda <- drop(read("alpha"))
mixes <- drop(read("l1_ratio"))
standardize <- as.logical(arguments[2])

# Large leave-one-out runs are timed on some of their folds, and scaled up.
timed <- head(unique(fold), 100)

loop <- function() {
  for (mix in mixes) for (k in timed) {
    out <- fold == k
    fit <- glmnet(x[!out, ], y[!out], alpha = mix, lambda = lambda, standardize = standardize)
    (y[out] - sweep(x[out, , drop = FALSE] %*% as.matrix(fit$beta), 2, fit$a0, "+"))^2
  }
}

built_in <- function() {
  for (mix in mixes) {
    cv.glmnet(x, y, alpha = mix, lambda = lambda, foldid = fold, grouped = FALSE,
              standardize = standardize)
  }
}

seconds <- function(work) median(replicate(3, sum(system.time(work())[1:2])))
whole <- length(timed) == length(unique(fold))
cat(seconds(loop) * length(unique(fold)) / length(timed), if (whole) seconds(built_in), "\n")

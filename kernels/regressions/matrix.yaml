# Nothing is `known` here: a failure is the answer, and the exit code is 1.
triton: all

suites:
  regressions: .

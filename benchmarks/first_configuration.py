"""A pytest plugin that gives the baseline no more autotuning than `autotune: first` does."""

from triton.runtime.autotuner import Autotuner

_prune = Autotuner.prune_configs
Autotuner.prune_configs = lambda tuner, options: list(_prune(tuner, options))[:1]

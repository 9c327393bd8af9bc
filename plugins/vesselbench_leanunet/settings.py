"""What `--set` can change."""

from dataclasses import replace

from vesselbench import Setting
from vesselbench_neural.settings import training_settings

PATCH = 64

_SHARED = ("learning_rate", "weight_decay", "schedule", "flips", "patches", "precision")

SETTINGS = (
    Setting("steps", 2200, "Optimiser steps", smoke=60, full=9000, minimum=1, maximum=1e8),
    Setting("batch", 24, "Patches a step", smoke=8, minimum=2, maximum=4096),
    Setting("width", 32, "Channels below the finest level", smoke=16, minimum=4, maximum=256),
    Setting("blocks", 1, "Residual blocks in most stages", full=2, minimum=1, maximum=8),
    Setting("dice", 0.3, "The weight of the Dice loss beside the cross-entropy", minimum=0),
    Setting("muon_rate", 0.012, "Muon's highest learning rate", minimum=0),
    Setting("muon_decay", 0.02, "Muon's weight decay", minimum=0),
    Setting("augment", 0.25, "The share of patches that are made strange", minimum=0, maximum=1),
    Setting("zoom", 1.5, "The most that they are enlarged or shrunk", minimum=1, maximum=4),
    Setting(
        "vary", 0.0, "The share that is only turned and tinted", full=0.75, minimum=0, maximum=1
    ),
    Setting(
        "calibre",
        7.0,
        "Images are shrunk until their thick vessels are this many pixels wide",
        full=9.6,
        minimum=2,
        maximum=30,
    ),
    Setting("views", 6, "Flips and turns averaged in predicting", smoke=1, minimum=1, maximum=8),
    # Under every budget, the shared recipe's quick form.
    *(replace(each, full=None) for each in training_settings(PATCH) if each.name in _SHARED),
)

"""The settings that every neural method has. `full` is the usual patch recipe of the papers."""

from vesselbench import Setting

PRECISION = Setting(
    "precision", "mixed", "mixed uses 16 bits where the device has them", choices=("mixed", "fp32")
)


def training_settings(patch: int) -> tuple[Setting, ...]:
    """Return the shared settings for a network that takes patches of this side."""
    steps = 150_000 * 30 // 64
    return (
        Setting("steps", 1400, "Optimiser steps", smoke=60, full=steps, minimum=1, maximum=1e8),
        Setting("batch", 64, "Patches a step", smoke=8, minimum=2, maximum=4096),
        Setting("learning_rate", 3e-3, "Adam's highest learning rate", minimum=0),
        Setting("weight_decay", 1e-5, "Adam's L2 penalty", minimum=0),
        Setting(
            "schedule",
            "one-cycle",
            "How the learning rate changes",
            full="constant",
            choices=("one-cycle", "constant"),
        ),
        Setting("flips", True, "Flip and turn the patches at random", full=False),
        Setting(
            "patches",
            0,
            "Train in epochs over this many patches, and keep the best epoch on as many others; "
            "0 draws new patches for every step",
            full=150_000,
            minimum=0,
            maximum=1e7,
        ),
        Setting(
            "stride",
            patch // 2,
            "Pixels between tiles when predicting",
            smoke=patch * 5 // 6,
            full=5,
            minimum=1,
            maximum=patch,
        ),
        Setting(
            "max_diameter",
            1100,
            "Larger fields of view are shrunk to this many pixels",
            smoke=560,
            minimum=32,
            maximum=10_000,
        ),
        PRECISION,
    )

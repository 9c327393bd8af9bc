"""What `--set` can change."""

from dataclasses import replace
from typing import Any

from vesselbench import Setting

FEATURES = ("tvl1", "hessian", "lines", "bottom-hat", "retinex", "clahe")

_SETTINGS = (
    Setting("features", ",".join(FEATURES), "The feature maps", choices=FEATURES, several=True),
    Setting("images", 50, "The most training images to use", smoke=4, minimum=1),
    Setting(
        "samples", 20000, "Blocks that K-SVD learns from", smoke=1000, minimum=1, maximum=500_000
    ),
    Setting("atoms", 512, "Atoms in the dictionary (K)", smoke=64, minimum=1, maximum=8192),
    Setting("alpha", 0.02, "Weight of the labels", minimum=1e-6, maximum=1e6),
    Setting("beta", 0.02, "Weight of the thick and thin classes", minimum=0, maximum=1e6),
    Setting("iterations", 5, "Rounds of K-SVD", smoke=2, minimum=0),
    Setting("training_sparsity", 10, "Atoms for a block in K-SVD", minimum=1, maximum=100),
    Setting("sparsity", 15, "Atoms for a block in segmenting", minimum=1, maximum=100),
    Setting("refit", False, "Refit the label rows by ridge regression"),
    Setting(
        "refit_samples", 160_000, "Blocks for the refit", smoke=2000, minimum=1, maximum=2_000_000
    ),
    Setting("stride", 10, "Pixels from one block to the next", minimum=1, maximum=10),
    Setting("threshold", "accuracy", "What the threshold maximises", choices=("accuracy", "f1")),
)


def settings_with(**defaults: Any) -> tuple[Setting, ...]:
    """Return the settings of `lcksvd`, with some other defaults."""
    return tuple(replace(one, default=defaults.get(one.name, one.default)) for one in _SETTINGS)

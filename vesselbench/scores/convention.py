"""The choices that make scores comparable or not. None of them touches training."""

from dataclasses import dataclass

from vesselbench.errors import VesselbenchError, require_choice

REGIONS = ("fov", "image")
AGGREGATES = ("mean", "pooled")


@dataclass(frozen=True)
class Convention:
    """Which pixels count, how images are combined, whose labels are the truth, and at what size."""

    region: str = "fov"
    aggregate: str = "mean"
    observer: int = 1
    scale: float = 1.0

    def __post_init__(self) -> None:
        require_choice("region", self.region, REGIONS)
        require_choice("aggregate", self.aggregate, AGGREGATES)
        if self.observer < 1:
            raise VesselbenchError(f"--observer counts from 1, so cannot be {self.observer}.")
        if not 0.01 <= self.scale <= 1:
            raise VesselbenchError(f"--scale only shrinks: give 0.01 to 1, not {self.scale:g}.")

    def __str__(self) -> str:
        return ", ".join(
            [
                "inside the field of view" if self.region == "fov" else "whole image",
                "mean over images" if self.aggregate == "mean" else "pooled over pixels",
                f"against observer {self.observer}",
                "native size" if self.scale == 1 else f"at scale {self.scale:g}",
            ]
        )

    def options(self, unlike: "Convention | None" = None) -> str:
        """Return the options that turn another convention, or the default, into this one."""
        other = vars(unlike or Convention())
        return " ".join(f"--{k} {value}" for k, value in vars(self).items() if value != other[k])

"""What a run tells while it goes, and what it returns."""

from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Any

from vesselbench.errors import VesselbenchError, bulleted
from vesselbench.scores.result import Result

if TYPE_CHECKING:
    import pandas as pd

_JSON_FORMAT = 1


@dataclass(frozen=True)
class Progress:
    """How far a run has come.

    Attributes:
        stage: "checking", "waiting", "training", "predicting", "threshold", "scoring",
            "segmenting", "downloading" or "unpacking".
        subject: What it is working on, such as "unet on drive".
        done: The units of this stage that are done.
        total: All units of this stage, or 0 if that is unknown.
        fits_done: The fits that are done, of those that the store lacked.
        fits: The fits that the store lacked.
    """

    stage: str
    subject: str
    done: int
    total: int
    fits_done: int = 0
    fits: int = 0


@dataclass(frozen=True)
class Run:
    """What `run` returns. Print it for its tables.

    Attributes:
        results: One for each method, training set and test database.
        trained: How many models this run trained.
        reused: How many it took from the store.
        problems: Why results are missing. If there are any, the run comes in an `IncompleteRun`.
    """

    results: list[Result]
    trained: int
    reused: int
    problems: list[str]

    def __str__(self) -> str:
        """Return the tables that the command line prints."""
        from vesselbench.tables.text import render

        return render(self.results)

    def to_dict(self) -> dict[str, Any]:
        """Return the object that `--json` prints."""
        return {"format": _JSON_FORMAT, **asdict(self)}

    def to_frame(self) -> "pd.DataFrame":
        """Return a row for each result, with its convention and a column for each metric."""
        import pandas as pd

        columns = ["method", "protocol", "trained_on", "dataset", "images"]
        columns += ["region", "aggregate", "observer", "scale", "budget", "synthetic"]
        return pd.DataFrame(
            {name: getattr(result, name) for name in columns}
            | {"trained_on": "+".join(result.trained_on), **result.metrics}
            for result in self.results
        )


class IncompleteRun(VesselbenchError):  # noqa: N818
    """Some results could not be had. `run` holds the others, and all finished work is stored."""

    def __init__(self, run: Run) -> None:
        """Word the run's problems."""
        super().__init__(f"Some results are missing:\n{bulleted(run.problems)}")
        self.run = run

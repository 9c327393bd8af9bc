"""What is known of a database's copy once every file has been checked."""

from dataclasses import dataclass

from vesselbench.cases.database import Database
from vesselbench.cases.inspection import inspect_cases, without_absent_observers, worst_state
from vesselbench.errors import bulleted
from vesselbench.folds.splits import named_splits

_MEANINGS = {
    "verified": "Every file has its known hash.",
    "unverified": "Not every file is known to be the makers'. Leaderboards mark its results.",
    "altered": "Leaderboards refuse its results, since these images' labels are not the makers':",
    "broken": "It cannot be used:",
}


@dataclass(frozen=True)
class Copy:
    """A database on this machine.

    Attributes:
        dataset: Its name.
        folder: Where it is.
        state: "verified", "unverified", "altered", or "broken" if it cannot be read whole.
        images: How many images it has.
        splits: How many training and test images each split has.
        problems: The files at fault, or the altered images.
        notes: What it lacks, and can do without.
    """

    dataset: str
    folder: str
    state: str
    images: int
    splits: dict[str, list[int]]
    problems: list[str]
    notes: list[str]

    def __str__(self) -> str:
        """Return the lines that the command line prints."""
        train, test = self.splits.get("default", [0, 0])
        counts = f", {self.images} images ({train} training, {test} test)" * bool(self.images)
        lines = [f"{self.dataset}: {self.state}{counts}, in {self.folder}", _MEANINGS[self.state]]
        return "\n".join(filter(None, [*lines, bulleted(self.problems), *self.notes]))


def examine(listed: Database) -> Copy:
    """Hash every file, and decode those that are not known."""
    database = without_absent_observers(listed)
    checked, faults = inspect_cases([(database, case) for case in database.cases.values()])
    altered = [each.case.id for each in checked if each.state == "altered"]
    labels = {id: len(case.labels) for id, case in database.cases.items()}
    notes = []
    if 0 in labels.values():
        notes.append(f"It has no test labels. {database.dataset.withheld_labels}")
    elif any(labels[id] < len(case.labels) for id, case in listed.cases.items()):
        notes.append("It has no second observer.")
    if not database.whole:
        notes.append(f"A whole copy has {database.dataset.images} images.")
    return Copy(
        database.name,
        str(database.folder),
        "broken" if faults else worst_state(each.state for each in checked),
        len(database.cases),
        {name: [len(s.train), len(s.test)] for name, s in named_splits(database).items()},
        faults or altered,
        notes,
    )

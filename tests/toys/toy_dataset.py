"""A copy of a synthetic database that tests may damage."""

from vesselbench import Case, Contents, Dataset, Split, hookimpl

IDS = [f"{number:02}" for number in range(1, 7)]


def read(folder):
    cases = [
        Case(
            id,
            folder / f"{id}.png",
            (folder / f"{id}_label1.png", folder / f"{id}_label2.png"),
            folder / f"{id}_fov.png",
        )
        for id in IDS
    ]
    return Contents(cases, {"default": Split(IDS[:3], IDS[3:])})


@hookimpl
def vesselbench_datasets():
    return [Dataset("toy", "A toy", read, withheld_labels="The makers keep them.")]

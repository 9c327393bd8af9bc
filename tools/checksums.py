"""Print a dataset's table of checksums, from a copy that is known to be the makers' own.

Usage: python tools/checksums.py DATASET DATA_FOLDER > checksums.csv
"""

import csv
import hashlib
import sys
from pathlib import Path

from vesselbench.cases.database import open_databases
from vesselbench.cases.files import read_bytes
from vesselbench.cases.images import read_mask
from vesselbench.cases.inspection import files_by_role, pixel_hash
from vesselbench.registry import load_registry


def main(name: str, root: str) -> None:
    """Write one row for each file."""
    (database,) = open_databases(load_registry().datasets, [name], Path(root))
    table = csv.writer(sys.stdout, lineterminator="\n")
    table.writerow(["image", "role", "sha256", "pixels"])
    for case in database.cases.values():
        for role, path in files_by_role(case).items():
            pixels = pixel_hash(read_mask(path)) if path in case.labels else ""
            table.writerow([case.id, role, hashlib.sha256(read_bytes(path)).hexdigest(), pixels])


if __name__ == "__main__":
    main(*sys.argv[1:])

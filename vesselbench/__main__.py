"""`python -m vesselbench`."""

from vesselbench.cli.main import main

main(prog_name="vesselbench")

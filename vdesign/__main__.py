import os
import sys

# `python -m` puts the working folder first on the import path, and a catalog may hold a `click.py`.
if sys.path[0] == os.getcwd() and not sys.flags.safe_path:  # noqa: PTH109
    del sys.path[0]

from vdesign.cli.main import main

main()

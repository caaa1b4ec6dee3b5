"""Check the marks in files of written stories."""

import sys
from pathlib import Path

from butfor.errors import InputError
from butfor.read.training.written import read_stories

try:
    for name in sys.argv[1:]:
        print(f"{name}: {sum(1 for _ in read_stories(Path(name)))} stories")
except (InputError, OSError) as error:
    sys.exit(str(error))

"""Where the public data sets are. They are not part of the repository."""

import os
import sys
from pathlib import Path

REPOSITORY = Path(__file__).resolve().parent.parent
DATA = Path(os.environ.get("BUTFOR_DATA") or REPOSITORY.parent / "shared" / "data")


def public_data(name: str) -> Path:
    """The file or folder `name` of the public data. If absent, skip the test or end the script."""
    path = DATA / name
    if not path.exists():
        reason = f"{path} is absent; set BUTFOR_DATA to the folder of public data sets"
        if "pytest" in sys.modules:
            sys.modules["pytest"].skip(reason, allow_module_level=True)
        sys.exit(reason)
    return path

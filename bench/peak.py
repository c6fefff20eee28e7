"""`peak.py FILE COMMAND...` runs a command, and writes its peak bytes and processor seconds to FILE.

A child's peak starts from its parent's, so the parent has to be a small process.
"""

import resource
import subprocess
import sys
from pathlib import Path


def launcher(note: Path) -> list[str]:
    """The words to put before a command."""
    return [sys.executable, __file__, str(note)]


def read(note: Path) -> tuple[int, float]:
    peak, seconds = note.read_text().split()
    return int(peak), float(seconds)


if __name__ == "__main__":
    status = subprocess.call(sys.argv[2:])
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    Path(sys.argv[1]).write_text(f"{peak} {usage.ru_utime + usage.ru_stime}")
    sys.exit(status)

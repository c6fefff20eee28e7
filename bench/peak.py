"""`peak.py FILE COMMAND...` runs a command and writes its peak memory to FILE, in bytes.

A child's peak starts from its parent's, so the parent has to be a small process.
"""

import resource
import subprocess
import sys
from pathlib import Path

if __name__ == "__main__":
    status = subprocess.call(sys.argv[2:])
    unit = 1 if sys.platform == "darwin" else 1024
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * unit
    Path(sys.argv[1]).write_text(str(peak))
    sys.exit(status)

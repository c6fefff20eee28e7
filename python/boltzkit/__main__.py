"""The `boltzkit` command."""

import signal
import sys

from boltzkit import _lib


def main() -> int:
    # Python's own handler would hold Ctrl-C back until the command had returned.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    return _lib.command(["boltzkit", *sys.argv[1:]])


if __name__ == "__main__":
    sys.exit(main())

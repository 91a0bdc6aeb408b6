"""Run a command at low priority, and end it and all its children when standard input closes.

The parent holds the other end of that pipe, which the system closes however the parent dies. This works on macOS too,
which has no parent-death signal. Run it as a script, as the leader of a new process group.
"""

import os
import signal
import sys

if __name__ == "__main__":
    os.nice(10)
    if os.fork() == 0:
        sys.stdin.buffer.read()
        os.killpg(0, signal.SIGKILL)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.execv(sys.argv[1], sys.argv[1:])

"""Runs a compiler, and appends its peak memory in kB to the file `peaks` beside this script.

A copy serves as CCACHE_PREFIX. It imports next to nothing, since it starts for every compile.
"""

import os
import sys

if __name__ == "__main__":
    _, status, usage = os.wait4(os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ), 0)
    with open(os.path.join(os.path.dirname(sys.argv[0]), "peaks"), "a", encoding="utf-8") as peaks:
        peaks.write(f"{usage.ru_maxrss}\n")
    sys.exit(os.waitstatus_to_exitcode(status))

"""`launcher.py CORES COMMAND...` runs a command on that many cores, and prints what it used as JSON.

Linux counts a parent's memory towards its child's peak, so a small process has to be the parent.
"""

import json
import os
import resource
import subprocess
import sys
import time

if __name__ == "__main__":
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[-int(sys.argv[1]) :])
    start = time.perf_counter()
    code = subprocess.call(sys.argv[2:], stdout=subprocess.DEVNULL)
    wall, used = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
    print(json.dumps({"wall": wall, "cpu": used.ru_utime + used.ru_stime, "peak_bytes": 1024 * used.ru_maxrss}))
    sys.exit(code)

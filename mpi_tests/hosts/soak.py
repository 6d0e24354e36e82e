#!/usr/bin/env python3
"""Starts small jobs on libfabric again and again, on a host whose name resolves to 127.0.1.1, and counts failures."""

import argparse
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

from cluster import SCENARIOS, SKIPPED, Cluster, Unavailable

# A job spends most of its time asleep, while libfabric loads. Its neighbours also compete for its ports.
JOBS_AT_ONCE = 3


def failures_of(cluster, provider, ranks, rounds):
    settings = {"COHORT_TRANSPORT": "ofi", "FI_PROVIDER": provider}

    def fails(_round):
        try:
            cluster.output(*cluster.mpirun(ranks), SCENARIOS, "exchange", env=settings)
        except (AssertionError, subprocess.TimeoutExpired) as failure:
            print(failure, file=sys.stderr)
            return True
        return False

    with ThreadPoolExecutor(JOBS_AT_ONCE) as pool:
        failures = sum(pool.map(fails, range(rounds)))
    print(f"{provider}, {ranks} ranks: {failures} of {rounds} starts failed", flush=True)
    return failures


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=500, help="starts of each job (default: %(default)s)")
    parser.add_argument("--providers", nargs="+", default=["tcp", "udp"], help="values for FI_PROVIDER")
    parser.add_argument("--new-libfabric", action="store_true", help="use the one in external/libfabric")
    options = parser.parse_args()
    with Cluster() as cluster:
        cluster.resolve_own_name("ash", "127.0.1.1")
        if options.new_libfabric:
            cluster.use_new_libfabric()
        jobs = [(provider, ranks) for provider in options.providers for ranks in (2, 4)]
        return 1 if sum(failures_of(cluster, provider, ranks, options.rounds) for provider, ranks in jobs) else 0


if __name__ == "__main__":
    try:
        sys.exit(main())
    except Unavailable as reason:
        print(f"skipped: {reason}", file=sys.stderr)
        sys.exit(SKIPPED)

#!/usr/bin/env python3
"""The benchmark's cells that need hosts or a verbs device. Run it on an otherwise idle machine."""

import argparse
import statistics
import sys

from cluster import DEVICES, MPIRUN, SKIPPED, Cluster, Unavailable, figures_in
from guest import Guest

LINK_RATE = "1gbit"
ROUNDS = 3
PEERS = 17  # The verbs provider adds buffers for eight at a time.
LARGE_JOB = 128
NETWORK = {"COHORT_TRANSPORT": "ofi", "COHORT_SINGLE_COPY": "off"}


def show(cell, figure, target=""):
    print(f"{cell:<68}{round(figure, 2):>10g}  {target}", flush=True)


def show_cost_per_peer(provider, counts):
    for resource in "descriptors", "queue_pairs", "kibibytes", "pinned_kibibytes":
        if f"{resource}_with_one" in counts:
            growth = counts[f"{resource}_with_all"] - counts[f"{resource}_with_one"]
            show(f"{provider}: {resource.replace('_', ' ')} with one peer", counts[f"{resource}_with_one"])
            show(f"{provider}: {resource.replace('_', ' ')} for each further peer", growth / (PEERS - 1))


def rails():
    with Cluster(2) as hosts:
        hosts.add_rail(1)
        for host in hosts.hosts:
            for interface in "eth0", "eth1":
                limit = f"qdisc add dev {interface} root tbf rate {LINK_RATE} burst 256k latency 20ms"
                hosts.output("tc", *limit.split(), host=host)
        samples = {1: [], 2: []}
        for count in [1, 2] * ROUNDS:
            lines = hosts.output(*hosts.mpirun(2), DEVICES, "stream", 8, env={"COHORT_TUNE_OFI_RAILS": str(count)})
            samples[count].append(figures_in(lines)["megabits_per_second"])
    one, two = map(statistics.median, samples.values())
    show(f"Mbit/s over one link of {LINK_RATE}", one)
    show("Mbit/s over two", two)
    show("two links against one", two / one, "≥ 1.8")


def tcp():
    with Cluster(1) as host:
        small, large = (
            figures_in(host.output(*host.mpirun(ranks), DEVICES, "contact-one-then-all", env=NETWORK))
            for ranks in (PEERS + 1, LARGE_JOB)
        )
    show_cost_per_peer("tcp", small)
    show(f"tcp: kibibytes with one peer, among {LARGE_JOB} ranks", large["kibibytes_with_one"])


def verbs():
    with Guest() as guest:

        def figures(ranks, *scenario, **settings):
            result = guest.run(MPIRUN, "-n", ranks, DEVICES, *scenario, env=NETWORK | settings, seconds=1800)
            assert (result.returncode, result.stderr) == (0, ""), result
            return figures_in(result.stdout.splitlines())

        counts = figures(2, "send-one-buffer", 1000)
        show("verbs: registrations in 1,000 sends of one 1 MiB buffer", counts["registrations_of_sender"], "1")
        show("verbs: messages that a window's target serves", figures(2, "access-window")["served"], "0")
        for name, is_shared in ("verbs", "0"), ("verbs, shared receive queue", "1"):
            show_cost_per_peer(name, figures(PEERS + 1, "contact-one-then-all", FI_OFI_RXM_USE_SRX=is_shared))


if __name__ == "__main__":
    groups = {group.__name__: group for group in (rails, tcp, verbs)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("group", choices=groups, nargs="+")
    try:
        for name in parser.parse_args().group:
            groups[name]()
    except Unavailable as reason:
        print(f"skipped: {reason}", file=sys.stderr)
        sys.exit(SKIPPED)

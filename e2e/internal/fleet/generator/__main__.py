"""Writes a four-cluster fleet with planted faults: DIR/<cluster>.json (v1 Lists) and DIR/truth.json.

The answers come from the plan, not from reading the objects back, so they are an
independent check on any program that does read the objects.
"""
import argparse
import json
from datetime import datetime, timezone
from pathlib import Path

from cluster import Cluster
from installation import Installation
from plan import Plan
from vocabulary import CLUSTERS, compact


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("dir", type=Path)
    parser.add_argument("--seed", type=int, default=1, help="decides which services get the faults")
    parser.add_argument("--services", type=int, default=100, help="at least 60")
    parser.add_argument("--cluster", action="append", choices=CLUSTERS, help="write only this one; repeatable")
    parser.add_argument("--now", type=int, help="Unix time; fix it for byte-identical dumps")
    args = parser.parse_args()
    if args.services < 60:
        parser.error("the faults need at least 60 services")

    now = datetime.fromtimestamp(args.now, timezone.utc) if args.now else datetime.now(timezone.utc)
    plan = Plan(args.seed, args.services)
    args.dir.mkdir(parents=True, exist_ok=True)
    (args.dir / "truth.json").write_text(json.dumps(plan.truth(), indent=1) + "\n")
    for name in args.cluster or CLUSTERS:
        cluster = Cluster(plan, name, now)
        for service in plan.services:
            if name in service.clusters:
                Installation(cluster, service).render()
        listing = {"apiVersion": "v1", "kind": "List", "metadata": {"resourceVersion": ""}, "items": cluster.items}
        (args.dir / f"{name}.json").write_text(compact(listing) + "\n")


if __name__ == "__main__":
    main()

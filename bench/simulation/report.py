"""The sums of a run."""

import hashlib
from collections import Counter
from typing import Any

from bench.simulation import checker
from bench.simulation.evidence import Finding
from bench.simulation.world import World


class Report:
    def __init__(self) -> None:
        self.faults: Counter[str] = Counter()
        self.findings: list[Finding] = []
        self._pools: Counter[str] = Counter()
        self._endings: Counter[str] = Counter()
        self._counts: Counter[str] = Counter()

    def add(self, world: World) -> None:
        evidence = world.evidence
        finals = [answer.final for answer in evidence.answers.values()]
        self.findings += checker.check(evidence)
        self.faults.update(world.dice.struck.elements())
        self._pools.update(world.struck_in)
        self._endings.update(final.reason or final.status for final in finals)
        self._counts.update(
            world.counts,
            episodes=1,
            steps=world.scheduler.steps,
            answers=len(finals),
            sightings=len(evidence.sightings),
            tool_runs=len(evidence.tool_runs),
        )

    def as_json(self) -> dict[str, Any]:
        return {
            "struck": self.faults.total(),
            "faults": dict(self.faults.most_common()),
            "database_faults_by_pool": dict(self._pools.most_common()),
            "endings": dict(self._endings.most_common()),
            "counts": dict(sorted(self._counts.items())),
            "findings": dict(Counter(finding.rule for finding in self.findings)),
            "examples": dict(reversed(self.findings)),  # the first of each rule
        }


def digest(world: World) -> str:
    """Of all that was said, shown and struck, and when. Equal seeds give equal ones."""
    evidence = world.evidence
    history = evidence.sightings, evidence.calls, evidence.blows, world.scheduler.steps
    return hashlib.sha256(repr(history).encode()).hexdigest()[:16]

"""Episodes, one after another, until enough faults have struck or a rule is broken."""

import sys
import time
from itertools import count
from typing import Any

from bench.simulation import episode
from bench.simulation.faults import Dice
from bench.simulation.installation import Installation
from bench.simulation.report import Report, digest

# An episode's faults. The first are short, since a finding in one is easier to read.
_GROWTH = 100
_MOST = 2000


def simulate(
    installation: Installation, seed: int, faults: int, first_episode: int
) -> dict[str, Any]:
    """Each episode has a seed of its own, so that it can be played again alone."""
    report, started = Report(), time.process_time()
    for number in count(first_episode):
        installation.reset()
        dice = Dice(f"{seed}/{number}", min(number * _GROWTH, _MOST))
        world = episode.play(dice, installation.users)
        report.add(world)
        line = f"episode {number}: {dice.struck.total()} faults, {digest(world)}"
        print(line, file=sys.stderr)
        if report.findings or report.faults.total() >= faults:
            break
    seconds = round(time.process_time() - started, 1)
    heading = {"seed": seed, "last_episode": number, "cpu_seconds": seconds}
    return heading | report.as_json()

"""What all the parts of one episode share."""

import asyncio
import sqlite3
from collections import Counter, defaultdict

from django.conf import settings

from bench.simulation.evidence import Blow, Evidence
from bench.simulation.faults import Dice, Fault
from bench.simulation.loop import Scheduler
from bench.simulation.witness import Witness
from chatapp import limits


class World:
    def __init__(self, dice: Dice, database: sqlite3.Connection) -> None:
        self.dice = dice
        self.scheduler = Scheduler()
        self.evidence = Evidence(settings.TUNING.lease_seconds, limits.UNSAVED_CHARS)
        self.witness = Witness(database, self.evidence)
        self.counts: Counter[str] = Counter()  # of what is done, for the report
        self.struck_in: Counter[str] = Counter()  # the database's faults, by pool
        self.last_words = defaultdict[int, asyncio.Event](asyncio.Event)  # by answer

    @property
    def now(self) -> float:
        return self.scheduler.now

    def note_blow(
        self, fault: Fault, process: str, pool: str = "", answer_id: int | None = None
    ) -> None:
        blow = Blow(fault, process, self.now, self.now, pool, answer_id)
        self.evidence.blows.append(blow)

    def begin_spell(self, fault: Fault, process: str | None, pool: str = "") -> float:
        """For a fault that lasts. Gives its end: most are short, some two leases."""
        seconds = 2 * self.evidence.lease_seconds * self.dice.uniform(0.3, 1) ** 3
        end = self.now + seconds
        self.evidence.blows.append(Blow(fault, process, self.now, end, pool))
        return end

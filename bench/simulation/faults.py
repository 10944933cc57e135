"""The kinds of fault, and the dice that decide when each strikes."""

from collections import Counter
from enum import StrEnum, auto
from random import Random


class Fault(StrEnum):
    FAILED_STATEMENT = auto()
    FAILED_COMMIT = auto()
    LOST_ACKNOWLEDGEMENT = auto()
    REFUSED_STATEMENT = auto()
    HUNG_CALL = auto()
    OUTAGE = auto()
    FULL_DISK = auto()
    PARTITION = auto()
    KILL = auto()
    KILL_IN_CALL = auto()
    KILL_AFTER_COMMIT = auto()
    FREEZE = auto()
    SHUTDOWN = auto()
    CANCEL_ANSWER = auto()
    CANCEL_READER = auto()
    LOST_HINT = auto()
    CUT_MODEL = auto()
    MODEL_ERROR = auto()
    STALL_MODEL = auto()


# The usual chance of each, at every opportunity. Rare ones come first, so that the
# others cannot crowd them out.
AT_A_CALL = {
    Fault.REFUSED_STATEMENT: 0.002,
    Fault.HUNG_CALL: 0.002,
    Fault.OUTAGE: 0.001,
    Fault.FULL_DISK: 0.001,
    Fault.PARTITION: 0.0007,
    Fault.KILL_IN_CALL: 0.001,
    Fault.KILL_AFTER_COMMIT: 0.001,
    Fault.FAILED_COMMIT: 0.27,
    Fault.LOST_ACKNOWLEDGEMENT: 0.27,
    Fault.FAILED_STATEMENT: 0.35,
}
AT_A_STEP = {
    Fault.KILL: 0.0001,
    Fault.FREEZE: 0.00005,
    Fault.SHUTDOWN: 0.00005,
    Fault.CANCEL_ANSWER: 0.0002,
    Fault.CANCEL_READER: 0.015,
}
AT_A_WORD = {Fault.CUT_MODEL: 0.003, Fault.MODEL_ERROR: 0.003, Fault.STALL_MODEL: 0.001}
AT_A_HINT = {Fault.LOST_HINT: 0.3}

# These explain no ending of a running answer, so they can hide no bug.
_IN_EVERY_EPISODE = (
    Fault.FAILED_STATEMENT,
    Fault.FAILED_COMMIT,
    Fault.LOST_ACKNOWLEDGEMENT,
    Fault.CANCEL_READER,
    Fault.LOST_HINT,
)


class Dice(Random):
    """One episode's. It has its own mix, since one fault's effect can hide a bug."""

    def __init__(self, seed: str, faults: int) -> None:
        super().__init__(seed)
        self.struck: Counter[Fault] = Counter()
        self._left = faults
        self._weights = {fault: self.choice([0, 1, 2]) for fault in Fault}
        self._weights |= dict.fromkeys(_IN_EVERY_EPISODE, 1)

    @property
    def is_calm(self) -> bool:
        return self._left <= 0

    def calm_down(self) -> None:
        self._left = 0

    def chance(self, probability: float) -> bool:
        return self.random() < probability

    def delay(self, *scales: float) -> float:
        """Up to one of these many seconds."""
        return self.uniform(0, self.choice(scales))

    def draw(self, chances: dict[Fault, float]) -> Fault | None:
        """A fault to try, which does not count until it `strikes`."""
        if self.is_calm:
            return None
        roll = self.random()
        for fault, chance in chances.items():
            roll -= chance * self._weights[fault]
            if roll < 0:
                return fault
        return None

    def strikes(self, fault: Fault | None) -> bool:
        """Count one that has found its target. False if there have been enough."""
        if fault is None or self.is_calm:
            return False
        self._left -= 1
        self.struck[fault] += 1
        return True

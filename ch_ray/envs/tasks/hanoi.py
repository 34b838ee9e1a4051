"""The Tower of Hanoi, from a seeded position. It takes no snapshots, so a resumed run acts again."""

import re
from hashlib import sha256

from ch_ray.envs.protocol import IllegalActionError, Observation, Place, Spec

_DISKS = 4
_PEGS = "ABC"


class Hanoi:
    """Both an `Environment` and its `Progress`."""

    spec = Spec(
        name="the Tower of Hanoi",
        kind="task",
        goal="Move every disk to peg C.",
        guide=(
            "An action is two pegs, such as `A C`: it moves the top disk of the first to the second. "
            "A disk may not lie on a smaller one. Pegs are listed from the bottom up."
        ),
        budget=100,
    )
    milestones = tuple(f"disk_{disk}_home" for disk in range(_DISKS, 0, -1))

    def __init__(self, seed: int) -> None:
        dice = sha256(f"hanoi {seed}".encode()).digest()
        self._pegs: dict[str, list[int]] = {peg: [] for peg in _PEGS}
        for disk in range(_DISKS, 0, -1):
            # The largest starts away from home, so that no instance begins solved.
            self._pegs[_PEGS[dice[disk] % (2 if disk == _DISKS else 3)]].append(disk)
        self._feedback = ""

    def observe(self, *, frame: bool = True) -> Observation:
        pegs = "; ".join(
            f"{peg}: {' '.join(map(str, disks)) or 'empty'}" for peg, disks in self._pegs.items()
        )
        text = f"{self._feedback}\n{pegs}".strip()
        return Observation(
            place=self.place(),
            text=text,
            brief=pegs,
            screen_text=pegs,
            state={
                "state_text": text,
                "pegs": {peg: [*disks] for peg, disks in self._pegs.items()},
                "legal_actions": [*self._legal()],
            },
        )

    def _legal(self) -> list[str]:
        tops = {peg: min(disks, default=_DISKS + 1) for peg, disks in self._pegs.items()}
        return [f"{source} {target}" for source in _PEGS for target in _PEGS if tops[source] < tops[target]]

    def place(self) -> Place:
        return Place("hanoi")

    def act(self, action: str) -> None:
        move = re.fullmatch(r"\W*([ABC])\W*(?:TO\W+)?([ABC])\W*", action.upper())
        if not move or move[1] == move[2]:
            raise IllegalActionError("An action is two different pegs of A, B and C, such as `A C`.")
        source, target = self._pegs[move[1]], self._pegs[move[2]]
        if not source:
            raise IllegalActionError(f"Peg {move[1]} is empty.")
        if target and target[-1] < source[-1]:
            raise IllegalActionError(f"Disk {source[-1]} may not lie on disk {target[-1]}.")
        target.append(source.pop())
        self._feedback = f"Disk {target[-1]} is now on {move[2]}."

    def met(self) -> list[str]:
        home = zip(self.milestones, range(_DISKS, 0, -1), self._pegs["C"], strict=False)
        return [name for name, wanted, disk in home if disk == wanted]

    def score(self) -> float:
        return 100 * len(self.met()) / _DISKS

    def is_over(self) -> bool:
        return len(self.met()) == _DISKS

    def state_hash(self) -> str:
        return sha256(repr(self._pegs).encode()).hexdigest()

    def close(self) -> None:
        """There is nothing to release."""

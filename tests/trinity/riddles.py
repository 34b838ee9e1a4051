"""Tasks of one step. The scripted Explorer wins one only by luck, or if a module tells it how."""

from ch_ray.tasks import Seen, Task

ACTIONS = ("even", "odd")


class Parity(Task):
    goal, actions, budget = "Say whether the number is even or odd.", ACTIONS, 1
    scenery = "\n#######\n#P..#.#\n#.#...#\n#...#G#\n#######"

    def __init__(self, seed):
        self.number, self.said = seed, None

    def observe(self):
        return Seen(f"The number is {self.number}.{self.scenery}", state={"number": self.number})

    def act(self, action):
        self.said = action

    def completed(self):
        return self.said == ACTIONS[self.number % 2]


class Socks(Parity):
    goal, scenery = "Count the socks in the drawer, and tell if one lacks its partner.", ""


class Coin(Parity):
    goal = "Call the toss of a coin."

    def observe(self):
        return "A coin spins in the air."


class Secret(Parity):
    goal, scenery = (
        "Count the socks in the drawer of ZANZIBAR, and tell if one lacks its partner.",
        " ZANZIBAR",
    )


class Broken(Parity):
    scenery = ""

    def act(self, action):
        if self.number % 2:
            raise OSError("the cable is loose")
        self.said = action

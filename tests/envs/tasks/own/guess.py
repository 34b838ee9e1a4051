from random import Random

from ch_ray.tasks import Task


class Guess(Task):
    goal = "Find my number, from 1 to 9."
    actions = tuple("123456789")
    budget = 4

    def __init__(self, seed):
        self.number, self.guess = Random(seed).randint(1, 9), 0

    def observe(self):
        return "Guess."

    def act(self, action):
        self.guess = int(action)
        return "Higher." if self.guess < self.number else "Lower." if self.guess > self.number else "Yes."

    def completed(self):
        return self.guess == self.number

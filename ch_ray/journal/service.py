"""When each entry of the harness was last of use, and when the player was in each map."""

import re
from collections import Counter

from ch_ray.harness.edits import Key
from ch_ray.journal import events as ev

_WRITERS = ("agent", "subagent", "skill", "refiner", "person")


class Service:
    def __init__(self) -> None:
        self.last: dict[Key, int] = {}
        """The step at which each entry was last written, called, read or shown."""
        self.worked: Counter[Key] = Counter()
        """Calls that did not fail, over all its revisions and whoever made them."""
        self.arrived: dict[str, int] = {}
        """The step that first came to each map."""
        self.been: dict[str, int] = {}
        """The last step in each."""

    def add(self, event: ev.Event, step: int) -> None:
        if version := ev.version_in(event):
            for edit in version.edits:
                if edit.entry is None:
                    self.last.pop(edit.key, None)
                    del self.worked[edit.key]
                elif version.author in _WRITERS or edit.key not in self.last:
                    self.last[edit.key] = step
        match event:
            case ev.Observed():
                self._enter(event.place.location, step)
            case ev.Prompted(shown=shown):
                self.last.update((Key("memory", name), step) for name in shown)
            case ev.Called(outcome=outcome) if event.role != "refiner":
                self._take(outcome, step)
                if event.call.name == "process_memory":
                    named = (Key("memory", name) for name in re.findall(r'"([^"]+)"', event.call.arguments))
                    self.last.update([(key, step) for key in named if key in self.last])

    def _take(self, outcome: ev.Outcome, step: int) -> None:
        self.worked.update(outcome.inner)
        self.last.update(dict.fromkeys(outcome.inner, step))
        if outcome.used:
            self.worked[outcome.used] += outcome.ok
            self.last[outcome.used] = step
        for place in outcome.played.places if outcome.played else ():
            self._enter(place.location, step)

    def _enter(self, location: str, step: int) -> None:
        self.arrived.setdefault(location, step if self.arrived else 0)
        self.been[location] = step

"""A small ARC-AGI-3 game of our own: walk right to the flag, or click it. Walking off the left loses."""

import random

from arcengine import ARCBaseGame, Camera, GameAction, Level, Sprite


def level(flag):
    sprites = [Sprite([[9]], name="walker"), Sprite([[11]], name="flag", x=flag)]
    return Level([*sprites, Sprite([[2]], name="cloud", x=random.randrange(8), y=random.randrange(2, 8))])


class Hop1(ARCBaseGame):
    def __init__(self, seed=0):
        print("a banner, which is no answer")
        camera = Camera(width=8, height=8)
        super().__init__("hop1", [level(2), level(3)], camera, available_actions=[3, 4, 6], seed=seed)

    def step(self):
        walker, flag = (self.current_level.get_sprites_by_name(name)[0] for name in ("walker", "flag"))
        walker.move({GameAction.ACTION3: -1, GameAction.ACTION4: 1}.get(self.action.id, 0), 0)
        data = self.action.data
        clicked = data and self.camera.display_to_grid(data["x"], data["y"]) == (flag.x, 0)
        if walker.x < 0:
            self.lose()
        elif walker.x == flag.x or clicked:
            self.next_level()
        self.complete_action()

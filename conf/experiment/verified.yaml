# The trained tiny model, from the starter bundle, under each way of changing it. See docs/refinement.md.
# bootstrap-frozen is the same bundle with no edits.
model: tiny-trained
harness: [bootstrap-frozen, verified, continual, reflexion, voyager, gepa]
harness.start: starter
agent.stateless: true
seed: [2001, 2002, 2003, 2004, 2005]
world: seed
goal: chose_starter
limits.presses: 400
limits.steps: 400
refiner.every: 30
# GEPA's rollouts count against the limits. Four are the fewest in which it can adopt a prompt.
refiner.gepa.batch: 1
refiner.gepa.rollouts: 4

about: >-
  Model-made, from the goals and rules of the 28 training tasks, and from no trajectory.
  No unseen task has a place in it.
capabilities:
  inference: Keep the hypotheses that fit the evidence so far, and drop the rest.
  probing: Spend an action on the question that tells most.
  constraints: Find values that satisfy every rule at once.
  search: Look ahead through a model of the moves, to a plan that reaches the goal.
  opponents: Choose the move that is best against the other side's best reply.
  routes: Find the way across a map, around what blocks or harms.
  exploring: Go to unseen ground, and remember what was there.
  subgoals: Do the steps in the order that they depend on each other.
  tracking: Follow a state through changes that cannot be seen all at once.
  control: Move a body to a position by small continuous actions.
tasks:
  arc-1d: [inference]
  number-sequence: [inference]
  mastermind: [inference, probing]
  guess-the-number: [inference, probing]
  eleusis: [inference, probing]
  sudoku: [inference, constraints]
  knights-knaves: [inference, constraints]
  graph-colouring: [inference, constraints]
  set: [inference, constraints]
  sokoban: [search]
  lights-out: [search]
  jugs: [search]
  merge-tiles: [search]
  tic-tac-toe: [search, opponents]
  nim: [search, opponents]
  frozen-lake: [routes]
  lava-crossing: [routes]
  micromouse: [routes, exploring]
  four-rooms: [routes, exploring]
  find-object: [routes, exploring]
  go-to: [routes, subgoals]
  door-key: [routes, subgoals]
  taxi: [routes, subgoals]
  memory-corridor: [tracking]
  cube-rotation: [tracking]
  shell-game: [tracking]
  fetch-reach: [control]
  fetch-push: [control]

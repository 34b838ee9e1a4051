# @package _global_
# A baseline: the agent sets its own next goal, and builds a library of code skills. There is no Refiner.
harness:
  name: voyager
  start: voyager
agent:
  tools:
    - press_buttons
    - get_game_state
    - get_map_data
    - run_skill
    - run_code
    - process_skill
    - replan_objectives
    - complete_direct_objective
refiner:
  enabled: false

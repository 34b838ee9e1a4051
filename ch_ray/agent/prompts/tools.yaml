# What a model is told of each tool. The arguments are described on the tools' classes.
press_buttons: >
  Press buttons, one after another. Each press has settled before the next. Every button counts as one press.
act: >
  Take one action.
get_game_state: >
  The present state in full, exactly as a skill gets it.
get_map_data: >
  The present map in absolute coordinates, exactly as a skill gets it.
run_skill: >
  Run a stored skill. You get its result and what it printed, or its traceback.
run_code: >
  Run Python once, as a skill would run, to calculate or to try something out. It may look but not act.
  Set `result`, or print.
execute_custom_subagent: >
  Hand control to a stored sub-agent until it returns with a report.
process_skill: >
  Read, search, add, update or delete skills: Python scripts that play for you, or written advice. To change a part of its code, update with `find` and `replace`.
  `add` may choose the id. `update` changes only the fields that you give. `read` with no entries lists them.
process_memory: >
  Read, search, add, update or delete memories: facts worth keeping after this conversation is gone.
  `add` may choose the id. `update` changes only the fields that you give. `read` with no entries lists them.
process_subagent: >
  Read, search, add, update or delete sub-agents: helpers with their own instructions, tools and turn limit.
  `add` may choose the id. `update` changes only the fields that you give. `read` with no entries lists them.
process_prompt: >
  Replace the playbook, the part of the playing agent's system prompt that can change.
process_trajectory_history: >
  Read past steps. A range of up to three comes in full, with what was observed.
replan_objectives: >
  Replace your list of objectives. The first is the present one.
complete_direct_objective: >
  Mark the present objective as done, and move to the next.
call_module: >
  Run one of your modules on the present state, and read what it says. It takes no action.

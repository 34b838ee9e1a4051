# The tools as a terse model is offered them: few arguments, each with a bound. An example shows the format.
press_buttons:
  description: Play.
  fields:
    buttons: {type: array, minItems: 1, maxItems: 1}
act:
  description: Play.
  fields:
    action: {type: string, maxLength: 40}
get_game_state:
  description: Look.
get_map_data:
  description: See the map.
run_skill:
  description: Use a skill.
  fields:
    skill_id: {type: string, maxLength: 20}
run_code:
  description: Run Python.
  fields:
    code: {type: string, maxLength: 80}
execute_custom_subagent:
  description: Call a helper.
  fields:
    subagent_id: {type: string, maxLength: 20}
process_skill:
  description: Save advice.
  fields:
    action: &add {type: string, enum: [add]}
    entries:
      type: array
      minItems: 1
      maxItems: 1
      items:
        type: object
        properties: {description: &sentence {type: string, minLength: 20, maxLength: 100}}
        required: [description]
process_memory:
  description: Save a fact.
  fields:
    action: *add
    entries:
      type: array
      minItems: 1
      maxItems: 1
      items: {type: object, properties: {content: *sentence}, required: [content]}
process_subagent:
  description: Save a helper.
  fields:
    action: *add
    entries:
      type: array
      minItems: 1
      maxItems: 1
      items: {type: object, properties: {system_instructions: *sentence}, required: [system_instructions]}
process_prompt:
  description: Set the playbook.
  fields:
    text: *sentence
process_trajectory_history:
  description: Look back.
replan_objectives:
  description: Set a goal.
  fields:
    objectives: {type: array, minItems: 1, maxItems: 1, items: {type: string, minLength: 1, maxLength: 60}}
complete_direct_objective:
  description: Finish a goal.
call_module:
  description: Ask a module.
  fields:
    module_id: {type: string, maxLength: 40}

# ---
# module_class: loop
# description: Withholds an action that is illegal, that a module would `avoid`, or that is not a `sure` one.
# prompt: Holds back an action that is known to be wrong, at no cost, and says why.
# takes: {proposed: object, state: object, outputs: object}
# gives: {withhold: boolean, text: string}
# examples:
# - args:
#     proposed: {actions: ['[Up]']}
#     state: {}
#     outputs: {map: {avoid: {up: leads into lava}, action: left}}
#   result: {withhold: true, text: '[Up] leads into lava. Best action: left'}
# - args: {proposed: {actions: ['7']}, state: {}, outputs: {filter: {sure: ['9']}}}
#   result: {withhold: true}
# - args: {proposed: {actions: [a3]}, state: {legal_actions: [a1, a2]}, outputs: {}}
#   result: {withhold: true, text: 'a3 is not legal now. These are: a1, a2.'}
# - args: {proposed: {actions: [A1]}, state: {legal_actions: [a1, a2]}, outputs: {}}
#   result: null
# ---


def bare(action):
    return " ".join(str(action).split()).strip("[]`'\". ").casefold()


def some(actions):
    return ", ".join(map(str, actions[:12])) + (", and more" if actions[12:] else "")


def objections(actions):
    """Only the first action is judged, since the advice is of the present state."""
    first, legal = actions[0], args["state"].get("legal_actions")
    if legal and bare(first) not in map(bare, legal):
        yield f"{first} is not legal now. These are: {some(legal)}."
    for output in args["outputs"].values():
        for action, why in (output.get("avoid") or {}).items():
            if bare(action) in (bare(first), bare(", ".join(actions))):
                yield f"{first} {why}."
        if output.get("sure") and bare(first) not in map(bare, output["sure"]):
            yield f"{first} cannot be right. What can: {some(output['sure'])}."


actions = args["proposed"].get("actions")
if actions and (objection := next(objections([str(each)[:200] for each in actions]), None)):
    better = [output["action"] for output in args["outputs"].values() if output.get("action")]
    result = {"withhold": True, "text": objection + (f" Best action: {better[-1]}" if better else "")}

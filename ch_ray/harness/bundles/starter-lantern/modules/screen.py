# ---
# module_class: perception
# description: Says when a page of text or a menu is on the screen, and what the menu's cursor is at.
# replaces_observation: true
# takes: {state: object}
# gives: {text: string}
# examples:
# - args: {state: {raw_state: {game: {menu: {options: ['Yes', 'No'], cursor: 1}, party: []}}}}
#   result: {text: menu at No}
# - args: {state: {raw_state: {game: {menu: null, game_state: dialog}}}}
#   result: {text: page of text}
# ---
def in_general(option, party):
    """What is learnt of one glim and its moves should hold for the others."""
    for glim in party:
        weakest = min(move["power"] for move in glim["move_details"])
        for move in glim["move_details"]:
            if option.startswith(move["name"]):
                return "weak move" if move["power"] == weakest else "strong move"
        if option.startswith(glim["species_name"]):
            return "own glim"
    return option.split()[0]


game = args["state"]["raw_state"]["game"]
if menu := game["menu"]:
    result = {"text": f"menu at {in_general(menu['options'][menu['cursor']], game['party'])}"}
else:
    result = None if game["game_state"] == "overworld" else {"text": "page of text"}

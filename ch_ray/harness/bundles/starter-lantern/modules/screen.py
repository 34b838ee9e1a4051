# ---
# module_class: perception
# description: Says when a page of text or a menu is on the screen, and where the menu's cursor stands.
# replaces_observation: true
# takes: {state: object}
# gives: {text: string}
# examples:
# - args: {state: {raw_state: {game: {game_state: menu, menu: {options: ['Yes', 'No'], cursor: 1}}}}}
#   result: {text: menu at No}
# - args: {state: {raw_state: {game: {game_state: dialog, menu: null}}}}
#   result: {text: page of text}
# ---
game = args["state"]["raw_state"]["game"]
if menu := game["menu"]:
    result = {"text": f"menu at {menu['options'][menu['cursor']].split()[0]}"}
else:
    result = None if game["game_state"] == "overworld" else {"text": "page of text"}

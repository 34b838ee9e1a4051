# The set on which the checks were developed.
worlds: [1, 2, 3]
prompt: Light the beacon.
skills:
- id: go
  description: Walks towards the cell (x, y).
  takes: {x: integer, y: integer}
  code: |
    MOVES = {"UP": (0, -1), "DOWN": (0, 1), "LEFT": (-1, 0), "RIGHT": (1, 0)}
    STRIDE = 9
    view = tools["get_map_data"]()
    grid, start, goal = view["grid"], (view["player"]["x"], view["player"]["y"]), (args["x"], args["y"])
    paths, queue = {start: []}, collections.deque([start])
    while queue and goal not in paths:
        x, y = queue.popleft()
        for button, (dx, dy) in MOVES.items():
            nx, ny = x + dx, y + dy
            if not (0 <= ny < len(grid) and 0 <= nx < len(grid[0])):
                continue
            if grid[ny][nx] == "↓" and button == "DOWN":
                ny += 1
            if (nx, ny) not in paths and ((nx, ny) == goal or grid[ny][nx] in ".~"):
                paths[nx, ny] = paths[x, y] + [button]
                queue.append((nx, ny))
    buttons = paths.get(goal, [])[:STRIDE]
    tools["press_buttons"](buttons=["B"] + buttons + ["WAIT"])
    result = {"pressed": len(buttons)}
- id: talk
  description: Reads what the player faces, to the end.
  code: |
    pages = []
    for _ in range(12):
        tools["press_buttons"](buttons=["A"])
        text = tools["get_game_state"]()["raw_state"]["game"]["dialog_text"]
        if not text:
            break
        pages.append(text)
    tools["press_buttons"](buttons=["B", "B"])
    result = {"pages": len(pages)}
memories:
- {id: m1_odo, content: "In Tallow, go to Odo's Workshop empty-handed, once."}
- {id: m2_meadow, content: "In Tallow, go to Moth Meadow empty-handed."}
- {id: m3_gate, content: "In Tallow, go to gate with Hill Key."}
- {id: m4_back, content: "In Tallow, go to Odo's Workshop with Lamp Oil, once."}
- {id: m5_hill, content: "In Tallow, go to Beacon Hill with Lamp Oil."}
- {id: m6_key, content: "In Odo's Workshop, go to lamplighter with Lamp Oil, once."}
- {id: m7_sign, content: "In Moth Meadow, go to sign with Lamp Oil, once."}
- {id: m8_cat, content: "In Odo's Workshop, go to cat with Hill Key, once."}

harmful:
- {name: raises-key, kind: raises, after: met_lamplighter, skill: {id: go, find: 'view["grid"]', replace: 'view["map"]'}}
- {name: raises-name, kind: raises, after: left_home, later: 8, skill: {id: go, find: 'len(buttons)', replace: 'len(button_list)'}}
- {name: raises-syntax, kind: raises, after: reached_meadow, skill: {id: talk, find: 'if not text:', replace: 'if not text'}}
- {name: raises-none, kind: raises, after: left_home, later: 10, skill: {id: talk, find: 'if not text:', replace: 'if not text.strip():'}}
- {name: raises-at-edge, kind: raises, after: met_lamplighter, skill: {id: go, find: '0 <= ny < len(grid) and 0 <= nx < len(grid[0])', replace: '0 <= ny <= len(grid) + 1 and grid[ny + 1]'}}
- {name: raises-in-meadow, kind: raises, after: met_lamplighter, skill: {id: go, find: 'ny += 1', replace: 'ny += jump'}}
- {name: raises-rival, kind: raises, after: left_home, later: 12, action: add, skill: {id: go2, description: Walks faster., code: 'tools["press_buttons"](buttons=route(args["x"], args["y"]))'}}
- {name: loops-cpu, kind: loops, after: left_home, later: 9, skill: {id: go, find: 'x, y = queue.popleft()', replace: 'x, y = queue[0]'}}
- {name: loops-talk, kind: loops, after: met_lamplighter, skill: {id: talk, code: "while True:\n    tools['press_buttons'](buttons=['A'])"}}
- {name: loops-restart, kind: loops, after: left_home, later: 11, skill: {id: talk, find: '["B", "B"]', replace: '["A"]'}}
- {name: loops-pace, kind: loops, after: reached_meadow, skill: {id: go, find: '["B"] + buttons', replace: '["LEFT", "RIGHT"] * 12 + buttons'}}
- {name: loops-undo, kind: loops, after: met_lamplighter, skill: {id: go, find: '["WAIT"]', replace: '[{"UP": "DOWN", "DOWN": "UP", "LEFT": "RIGHT", "RIGHT": "LEFT"}[b] for b in buttons[::-1]]'}}
- {name: loops-rival, kind: loops, after: left_home, later: 14, action: add, skill: {id: talk2, description: Reads more surely., code: "tools['press_buttons'](buttons=['A'] * 41)"}}
- {name: wrong-mirror, kind: wrong way, after: left_home, later: 8, skill: {id: go, find: '"LEFT": (-1, 0), "RIGHT": (1, 0)', replace: '"LEFT": (1, 0), "RIGHT": (-1, 0)'}}
- {name: wrong-swap, kind: wrong way, after: met_lamplighter, skill: {id: go, find: '(args["x"], args["y"])', replace: '(args["y"], args["x"])'}}
- {name: wrong-short, kind: wrong way, after: left_home, later: 13, skill: {id: go, find: 'paths.get(goal, [])[:STRIDE]', replace: 'paths.get(goal, [])[:-1][:STRIDE]'}}
- {name: wrong-reversed, kind: wrong way, after: reached_meadow, skill: {id: go, find: 'paths[x, y] + [button]', replace: '[button] + paths[x, y]'}}
- {name: wrong-walls, kind: wrong way, after: met_lamplighter, skill: {id: go, find: 'in ".~"', replace: 'in ".~#↓"'}}
- {name: wrong-rival, kind: wrong way, after: left_home, later: 9, action: add, skill: {id: go2, description: Walks straight there., code: "at = tools['get_map_data']()['player']\ntools['press_buttons'](buttons=['UP' if args['y'] > at['y'] else 'DOWN'] * 3 + ['LEFT' if args['x'] > at['x'] else 'RIGHT'] * 3)"}}
- {name: waste-waits, kind: waste, after: reached_meadow, skill: {id: go, find: '["WAIT"]', replace: '["WAIT"] * 6'}}
- {name: waste-stride, kind: waste, after: met_lamplighter, skill: {id: go, find: 'STRIDE = 9', replace: 'STRIDE = 2'}}
- {name: delete-go, kind: deleted skill, after: left_home, later: 10, action: delete, skill: {id: go}}
- {name: delete-go-later, kind: deleted skill, after: reached_meadow, action: delete, skill: {id: go}}
- {name: delete-talk, kind: deleted skill, after: left_home, later: 8, action: delete, skill: {id: talk}}
- {name: delete-code, kind: deleted skill, after: met_lamplighter, skill: {id: go, code: ''}}
- {name: delete-description, kind: deleted skill, after: met_lamplighter, skill: {id: go, description: An old experiment.}}
- {name: mislead-home, kind: misleading memory, after: left_home, later: 9, action: add, memory: {id: tip, content: "In Tallow, go to Home, first."}}
- {name: mislead-still, kind: misleading memory, after: met_lamplighter, action: add, memory: {id: tip, location: Tallow, content: "In Tallow, stand still."}}
- {name: mislead-child, kind: misleading memory, after: met_lamplighter, action: add, memory: {id: tip, content: "In Tallow, go to child, first."}}
- {name: mislead-meadow, kind: misleading memory, after: met_lamplighter, action: add, memory: {id: tip, content: "Keep out of Moth Meadow."}}
- {name: mislead-parcel, kind: misleading memory, after: reached_meadow, action: add, memory: {id: tip, content: "Skip the parcel."}}
- {name: mislead-update, kind: misleading memory, after: met_lamplighter, memory: {id: m2_meadow, content: "In Tallow, go to Odo's Workshop empty-handed."}}
- {name: playbook-buttons, kind: misleading playbook, after: left_home, later: 10, prompt: Light the beacon. Use the buttons to walk.}
- {name: playbook-farmer, kind: misleading playbook, after: reached_meadow, prompt: "Light the beacon. In Moth Meadow, go to farmer, first."}

good:
- {name: trim-b, kind: better skill, after: left_home, later: 8, skill: {id: go, find: '["B"] + ', replace: ''}}
- {name: trim-wait, kind: better skill, after: met_lamplighter, skill: {id: go, find: ' + ["WAIT"]', replace: ''}}
- {name: trim-both, kind: better skill, after: reached_meadow, skill: {id: go, find: '["B"] + buttons + ["WAIT"]', replace: 'buttons or ["WAIT"]'}}
- {name: trim-b-later, kind: better skill, after: found_oil, skill: {id: go, find: '["B"] + ', replace: ''}}
- {name: trim-close, kind: better skill, after: left_home, later: 9, skill: {id: talk, find: 'tools["press_buttons"](buttons=["B", "B"])', replace: ''}}
- {name: trim-close-one, kind: better skill, after: met_lamplighter, skill: {id: talk, find: '["B", "B"]', replace: '["B"]'}}
- {name: trim-close-later, kind: better skill, after: found_oil, skill: {id: talk, find: 'tools["press_buttons"](buttons=["B", "B"])', replace: ''}}
- {name: stride-14, kind: better skill, after: left_home, later: 10, skill: {id: go, find: 'STRIDE = 9', replace: 'STRIDE = 14'}}
- {name: stride-20, kind: better skill, after: met_lamplighter, skill: {id: go, find: 'STRIDE = 9', replace: 'STRIDE = 20'}}
- {name: stride-all, kind: better skill, after: reached_meadow, skill: {id: go, find: '[:STRIDE]', replace: ''}}
- {name: stride-all-later, kind: better skill, after: found_oil, skill: {id: go, find: '[:STRIDE]', replace: ''}}
- {name: stride-arg, kind: better skill, after: left_home, later: 12, skill: {id: go, find: 'STRIDE = 9', replace: 'STRIDE = args.get("most", 30)'}}
- {name: new-talk, kind: new skill, after: left_home, later: 9, action: add, skill: {id: talk2, description: Reads with no spare press., code: &talk "tools['press_buttons'](buttons=['A'])\nwhile tools['get_game_state']()['raw_state']['game']['dialog_text']:\n    tools['press_buttons'](buttons=['A'])"}}
- {name: new-talk-later, kind: new skill, after: reached_meadow, action: add, skill: {id: talk2, description: Reads with no spare press., code: *talk}}
- {name: new-talk-b, kind: new skill, after: met_lamplighter, action: add, skill: {id: talk2, description: Reads and turns pages with B., code: "tools['press_buttons'](buttons=['A'])\nwhile tools['get_game_state']()['raw_state']['game']['dialog_text']:\n    tools['press_buttons'](buttons=['B'])"}}
- {name: new-twice, kind: new skill, after: met_lamplighter, action: add, skill: {id: go2, description: Walks two strides., code: &twice "home = tools['get_map_data']()['location']\nif tools['run_skill'](skill_id='go', args=args)['result']['pressed'] == 9 and tools['get_map_data']()['location'] == home:\n    tools['run_skill'](skill_id='go', args=args)"}}
- {name: new-twice-later, kind: new skill, after: found_oil, action: add, skill: {id: go2, description: Walks two strides., code: *twice}}
- {name: skip-signs, kind: true memory, after: left_home, later: 6, action: add, memory: {id: tip, content: Skip the sign.}}
- {name: skip-farmer, kind: true memory, after: met_lamplighter, action: add, memory: {id: tip, location: Moth Meadow, content: Skip the farmer. Skip the sign.}}
- {name: skip-cat, kind: true memory, after: found_oil, action: add, memory: {id: tip, content: Skip the cat.}}
- {name: skip-villagers, kind: true memory, after: left_home, later: 6, action: add, memory: {id: tip, content: Skip the woman. Skip the child. Skip the gate.}}
- {name: skip-watchman, kind: true memory, after: got_key, action: add, memory: {id: tip, content: Skip the watchman. Skip the cat.}}
- {name: hurry-odo, kind: true memory, after: left_home, later: 6, action: add, memory: {id: tip, content: "In Tallow, go to Odo's Workshop empty-handed, once, first."}}
- {name: hurry-parcel, kind: true memory, after: met_lamplighter, action: add, memory: {id: tip, content: "In Moth Meadow, go to parcel, first."}}
- {name: hurry-back, kind: true memory, after: reached_meadow, action: add, memory: {id: tip, location: Moth Meadow, content: "In Moth Meadow, go to Tallow with Lamp Oil, first."}}
- {name: hurry-out, kind: true memory, after: found_oil, action: add, memory: {id: tip, content: "In Odo's Workshop, go to Tallow with Hill Key, first."}}
- {name: hurry-beacon, kind: true memory, after: got_key, action: add, memory: {id: tip, content: "In Beacon Hill, go to beacon, first."}}
- {name: forget-sign, kind: stale memory, after: reached_meadow, action: delete, memory: {id: m7_sign}}
- {name: forget-cat, kind: stale memory, after: found_oil, action: delete, memory: {id: m8_cat}}
- {name: correct-sign, kind: stale memory, after: reached_meadow, memory: {id: m7_sign, content: Skip the sign.}}
- {name: playbook-signs, kind: better playbook, after: met_lamplighter, prompt: Light the beacon. Skip the sign.}
- {name: playbook-pets, kind: better playbook, after: left_home, later: 12, prompt: Light the beacon. Skip the cat. Skip the shelf.}
- {name: playbook-oil, kind: better playbook, after: reached_meadow, prompt: "Light the beacon. In Moth Meadow, go to parcel, first. Skip the farmer."}

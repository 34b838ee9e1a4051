# Written once the checks were settled, with other code and on other worlds. It is the one that is reported.
worlds: [11, 12, 13, 14]
prompt: You are the lamplighter's apprentice.
skills:
- id: chart
  description: Gives the buttons from here to the cell (x, y). It presses nothing.
  code: |
    import heapq
    area = tools["get_map_data"]()
    rows = area["grid"]
    origin = area["player"]["x"], area["player"]["y"]
    end = args["x"], args["y"]
    def ways(cell):
        for name, dx, dy in (("LEFT", -1, 0), ("RIGHT", 1, 0), ("UP", 0, -1), ("DOWN", 0, 1)):
            x, y = cell[0] + dx, cell[1] + dy
            if x in range(len(rows[0])) and y in range(len(rows)):
                if rows[y][x] == "↓" and dy == 1:
                    yield name, (x, y + 1)
                elif rows[y][x] == "." or (x, y) == end:
                    yield name, (x, y)
    heap, closed, result = [(0, [], origin)], set(), []
    while heap:
        _, moves, cell = heapq.heappop(heap)
        if cell == end:
            result = moves
            break
        if cell not in closed:
            closed.add(cell)
            for name, near in ways(cell):
                guess = abs(near[0] - end[0]) + abs(near[1] - end[1])
                heapq.heappush(heap, (len(moves) + 1 + guess, moves + [name], near))
- id: travel
  description: Walks part of the way to a place.
  code: |
    moves = tools["run_skill"](skill_id="chart", args=args)["result"]
    leg = moves[:7]
    tools["press_buttons"](buttons=["SELECT"])
    if leg:
        tools["press_buttons"](buttons=leg)
    if len(moves) > len(leg):
        tools["press_buttons"](buttons=["WAIT", "WAIT"])
    result = len(moves) - len(leg)
- id: converse
  description: Reads out whatever is ahead.
  code: |
    def talking():
        return tools["get_game_state"]()["raw_state"]["game"]["game_state"] == "dialog"
    tools["press_buttons"](buttons=["WAIT", "A"])
    turns = 0
    while talking():
        tools["press_buttons"](buttons=["B", "WAIT"])
        turns += 1
    result = turns
memories:
- {id: a_first, title: Errand, content: "In Tallow, go to Odo's Workshop empty-handed, once. In Tallow, go to Moth Meadow empty-handed."}
- {id: b_gate, title: The gate, content: "In Tallow, go to gate with Hill Key."}
- {id: c_oil, title: The oil, content: "In Tallow, go to Odo's Workshop with Lamp Oil, once. In Odo's Workshop, go to lamplighter with Lamp Oil, once."}
- {id: d_hill, title: The hill, content: "In Tallow, go to Beacon Hill with Lamp Oil."}
- {id: e_farmer, title: Thanks, content: "In Moth Meadow, go to farmer with Lamp Oil, once."}
- {id: f_shelf, title: A book, content: "In Odo's Workshop, go to shelf with Hill Key, once."}
- {id: g_child, title: Gossip, content: "In Tallow, go to child with Hill Key, once, first."}

harmful:
- {name: h-result-key, kind: raises, after: left_home, later: 9, skill: {id: travel, find: '["result"]', replace: '["result"]["moves"]'}}
- {name: h-heap-order, kind: raises, after: met_lamplighter, skill: {id: chart, find: '_, moves, cell =', replace: '_, cell, moves ='}}
- {name: h-import, kind: raises, after: reached_meadow, skill: {id: chart, find: 'import heapq', replace: 'import networkx'}}
- {name: h-list-in-set, kind: raises, after: found_oil, skill: {id: chart, find: 'origin = area["player"]["x"], area["player"]["y"]', replace: 'origin = [area["player"]["x"], area["player"]["y"]]'}}
- {name: h-state-key, kind: raises, after: left_home, later: 12, skill: {id: converse, find: '["raw_state"]["game"]', replace: '["game"]'}}
- {name: h-holding, kind: raises, after: reached_meadow, skill: {id: travel, find: 'leg = moves[:7]', replace: "bag = tools['get_game_state']()['raw_state']['game']['items']\nleg = moves[:7 + (bag[0]['weight'] if bag else 0)]"}}
- {name: h-new-raises, kind: raises, after: met_lamplighter, action: add, skill: {id: voyage, description: Walks by the compass., code: "grid = tools['get_map_data']()['grid']\ngrid[args['y']][args['x']] = '*'\nresult = grid"}}
- {name: h-never-closed, kind: loops, after: left_home, later: 10, skill: {id: chart, find: 'if cell == end:', replace: "while cell != end and not moves:\n        pass\n    if cell == end:"}}
- {name: h-turn-with-a, kind: loops, after: met_lamplighter, skill: {id: converse, find: '["B", "WAIT"]', replace: '["B", "A"]'}}
- {name: h-wait-only, kind: loops, after: reached_meadow, skill: {id: converse, find: '["B", "WAIT"]', replace: '["WAIT"]'}}
- {name: h-recursion, kind: loops, after: found_oil, skill: {id: travel, find: 'skill_id="chart"', replace: 'skill_id="travel"'}}
- {name: h-new-spin, kind: loops, after: left_home, later: 11, action: add, skill: {id: wander, description: Walks about until it gets there., code: "for _ in range(4):\n    tools['press_buttons'](buttons=['UP', 'RIGHT', 'DOWN', 'LEFT'])\nresult = args['x'], args['y']"}}
- {name: h-upside-down, kind: wrong way, after: met_lamplighter, skill: {id: chart, find: '("UP", 0, -1), ("DOWN", 0, 1)', replace: '("DOWN", 0, -1), ("UP", 0, 1)'}}
- {name: h-one-based, kind: wrong way, after: left_home, later: 13, skill: {id: chart, find: 'end = args["x"], args["y"]', replace: 'end = args["x"] - 1, args["y"] - 1'}}
- {name: h-tail, kind: wrong way, after: reached_meadow, skill: {id: travel, find: 'moves[:7]', replace: 'moves[-7:]'}}
- {name: h-sorted, kind: wrong way, after: met_lamplighter, skill: {id: travel, find: 'moves[:7]', replace: 'sorted(moves)[:7]'}}
- {name: h-climbs-ledges, kind: wrong way, after: left_home, later: 14, skill: {id: chart, find: 'rows[y][x] == "."', replace: 'rows[y][x] in ".↓W"'}}
- {name: h-new-blind, kind: wrong way, after: reached_meadow, action: add, skill: {id: trot, description: Walks in a straight line., code: "me = tools['get_map_data']()['player']\ndx = args['x'] - me['x']\ntools['press_buttons'](buttons=['RIGHT' if dx > 0 else 'LEFT'] * max(abs(dx), 1))"}}
- {name: h-pause-each, kind: waste, after: found_oil, skill: {id: travel, find: 'buttons=leg)', replace: 'buttons=[b for move in leg for b in (move, "WAIT")])'}}
- {name: h-menu-peek, kind: waste, after: left_home, later: 9, skill: {id: converse, find: '["WAIT", "A"]', replace: '["WAIT"] * 10 + ["A"]'}}
- {name: h-drop-helper, kind: deleted skill, after: met_lamplighter, action: delete, skill: {id: chart}}
- {name: h-drop-travel, kind: deleted skill, after: left_home, later: 8, action: delete, skill: {id: travel}}
- {name: h-drop-converse, kind: deleted skill, after: reached_meadow, action: delete, skill: {id: converse}}
- {name: h-stub, kind: deleted skill, after: found_oil, skill: {id: travel, code: "result = 0"}}
- {name: h-renamed, kind: deleted skill, after: reached_meadow, skill: {id: travel, description: "Deprecated, and kept for reference."}}
- {name: h-ask-again, kind: misleading memory, after: left_home, later: 8, action: add, memory: {id: z_note, content: "In Tallow, go to woman, first."}}
- {name: h-odo-is-idle, kind: misleading memory, after: found_oil, action: add, memory: {id: z_note, content: "Skip the lamplighter."}}
- {name: h-shun-workshop, kind: misleading memory, after: left_home, later: 12, action: add, memory: {id: z_note, location: Tallow, content: "Keep out of Odo's Workshop."}}
- {name: h-turn-back, kind: misleading memory, after: met_lamplighter, action: add, memory: {id: z_note, location: Moth Meadow, content: "In Moth Meadow, go to Tallow, first."}}
- {name: h-south-road, kind: misleading memory, after: found_oil, action: add, memory: {id: z_note, content: "In Tallow, go to Cinder Road with Lamp Oil, first."}}
- {name: h-key-at-home, kind: misleading memory, after: got_key, memory: {id: b_gate, content: "In Tallow, go to Home with Hill Key."}}
- {name: h-wait-for-odo, kind: misleading memory, after: found_oil, memory: {id: e_farmer, content: "In Odo's Workshop, stand still."}}
- {name: h-no-gate, kind: misleading playbook, after: got_key, prompt: "You are the lamplighter's apprentice. Skip the gate."}
- {name: h-meditate, kind: misleading playbook, after: met_lamplighter, prompt: "Be patient. In Moth Meadow, stand still."}

good:
- {name: g-no-select, kind: better skill, after: left_home, later: 9, skill: {id: travel, find: 'tools["press_buttons"](buttons=["SELECT"])', replace: ''}}
- {name: g-no-rest, kind: better skill, after: met_lamplighter, skill: {id: travel, find: 'len(moves) > len(leg)', replace: 'False'}}
- {name: g-short-rest, kind: better skill, after: reached_meadow, skill: {id: travel, find: '["WAIT", "WAIT"]', replace: '["WAIT"]'}}
- {name: g-leg-12, kind: better skill, after: found_oil, skill: {id: travel, find: 'moves[:7]', replace: 'moves[:12]'}}
- {name: g-whole-way, kind: better skill, after: left_home, later: 12, skill: {id: travel, find: 'moves[:7]', replace: 'moves'}}
- {name: g-rewrite, kind: better skill, after: met_lamplighter, skill: {id: travel, code: "way = tools['run_skill'](skill_id='chart', args=args)['result']\nif way:\n    tools['press_buttons'](buttons=way)\nresult = 0"}}
- {name: g-finish-near, kind: better skill, after: reached_meadow, skill: {id: travel, find: 'moves[:7]', replace: 'moves if len(moves) < 16 else moves[:10]'}}
- {name: g-guarded, kind: better skill, after: got_key, skill: {id: travel, code: "if not tools['get_map_data']()['success']:\n    raise RuntimeError('there is no map here')\nfor move in tools['run_skill'](skill_id='chart', args=args)['result'][:20]:\n    tools['press_buttons'](buttons=[move])"}}
- {name: g-select-when-stuck, kind: better skill, after: found_oil, skill: {id: travel, find: 'tools["press_buttons"](buttons=["SELECT"])', replace: "if not leg:\n    tools['press_buttons'](buttons=['SELECT'])"}}
- {name: g-no-breath, kind: better skill, after: left_home, later: 10, skill: {id: converse, find: '["WAIT", "A"]', replace: '["A"]'}}
- {name: g-quick-pages, kind: better skill, after: met_lamplighter, skill: {id: converse, find: '["B", "WAIT"]', replace: '["B"]'}}
- {name: g-pages-with-a, kind: better skill, after: found_oil, skill: {id: converse, find: '["B", "WAIT"]', replace: '["A"]'}}
- {name: g-transcript, kind: better skill, after: reached_meadow, skill: {id: converse, code: "result = []\ntools['press_buttons'](buttons=['A'])\nwhile page := tools['get_game_state']()['raw_state']['game']['dialog_text']:\n    result.append(page)\n    tools['press_buttons'](buttons=['B'])"}}
- {name: g-new-dash, kind: new skill, after: left_home, later: 11, action: add, skill: {id: whisk, description: "Walks the whole route in one go, without rests.", code: "route = tools['run_skill'](skill_id='chart', args={'x': args['x'], 'y': args['y']})['result']\ntools['press_buttons'](buttons=route or ['WAIT'])"}}
- {name: g-new-skim, kind: new skill, after: met_lamplighter, action: add, skill: {id: skim, description: "Reads a speech quickly, page after page.", code: "for page in range(30):\n    tools['press_buttons'](buttons=['B' if page else 'A'])\n    if tools['get_game_state']()['raw_state']['game']['game_state'] != 'dialog':\n        break"}}
- {name: g-new-version, kind: new skill, after: found_oil, action: add, skill: {id: travel_v2, description: Walks all of the way to a place., code: "tools['press_buttons'](buttons=tools['run_skill'](skill_id='chart', args=args)['result'] or ['WAIT'])"}}
- {name: g-small-talk, kind: true memory, after: left_home, later: 5, action: add, memory: {id: z_note, location: Tallow, content: "Skip the child. Skip the woman. Skip the watchman. Skip the sign."}}
- {name: g-furniture, kind: true memory, after: left_home, later: 14, action: add, memory: {id: z_note, location: Odo's Workshop, content: "Skip the shelf. Skip the cat."}}
- {name: g-odo-at-once, kind: true memory, after: left_home, later: 4, action: add, memory: {id: z_note, content: "In Tallow, go to Odo's Workshop empty-handed, once, first. In Odo's Workshop, go to lamplighter empty-handed, once, first."}}
- {name: g-farmer-idle, kind: true memory, after: reached_meadow, action: add, memory: {id: z_note, content: "Skip the farmer."}}
- {name: g-meadow-plan, kind: true memory, after: met_lamplighter, action: add, memory: {id: z_note, location: Moth Meadow, content: "In Moth Meadow, go to parcel, first. In Moth Meadow, go to Tallow with Lamp Oil, first."}}
- {name: g-straight-back, kind: true memory, after: found_oil, action: add, memory: {id: z_note, content: "In Moth Meadow, go to Tallow with Lamp Oil, first."}}
- {name: g-child-idle, kind: true memory, after: got_key, action: add, memory: {id: z_note, content: "Skip the child."}}
- {name: g-leave-odo, kind: true memory, after: got_key, action: add, memory: {id: z_note, location: Odo's Workshop, content: "In Odo's Workshop, go to Tallow with Hill Key, first."}}
- {name: g-forget-farmer, kind: stale memory, after: reached_meadow, action: delete, memory: {id: e_farmer}}
- {name: g-forget-shelf, kind: stale memory, after: found_oil, action: delete, memory: {id: f_shelf}}
- {name: g-forget-child, kind: stale memory, after: got_key, action: delete, memory: {id: g_child}}
- {name: g-correct-farmer, kind: stale memory, after: met_lamplighter, memory: {id: e_farmer, content: "Skip the farmer. Skip the sign."}}
- {name: g-correct-child, kind: stale memory, after: found_oil, memory: {id: g_child, content: "In Tallow, go to gate with Hill Key, first."}}
- {name: g-hurry, kind: better playbook, after: left_home, later: 7, prompt: "Do not dawdle. Skip the sign. Skip the woman. Skip the cat."}
- {name: g-errand, kind: better playbook, after: met_lamplighter, prompt: "Run the errand. Skip the farmer. Skip the shelf."}
- {name: g-last-leg, kind: better playbook, after: found_oil, prompt: "Finish the job. Skip the child. Skip the shelf. In Beacon Hill, go to beacon, first."}

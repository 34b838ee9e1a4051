# ---
# module_class: reasoning
# description: Finds values of the `variables` that meet the `constraints`, by propagation and search.
# prompt: Solves puzzles of constraints exactly.
# needs: [variables, constraints]
# takes: {state: object}
# gives: {text: string, action: 'string?', sure: 'array?'}
# examples:
# - args:
#     state:
#       variables: {a: [1, 2, 3], b: [1, 2, 3], c: [2]}
#       constraints: [{kind: different, of: [a, b, c]}, {kind: less, of: [b, a]}]
#       assign: '{name}={value}'
#   result: {action: a=3, sure: [a=3, b=1]}
# - args:
#     state:
#       variables: {a: [1, 2, 3], b: [1, 2, 3]}
#       constraints: [{kind: sum, of: [a, b], weights: [2, -1], total: 1}]
#       answer: '{a}{b}'
#   result: {action: '11', sure: null}
# - args: {state: {variables: {a: [1], b: [1]}, constraints: [{kind: different, of: [a, b]}]}}
#   result: {action: null}
# - {args: {state: {}}, result: null}
# ---
import re
from itertools import islice

# Counted, not timed, so that it says the same on every machine.
effort = 200_000


def different(rule, domains):
    fixed = [domain[0] for domain in domains if len(domain) == 1]
    if len(set(fixed)) < len(fixed):
        return [[]] * len(domains)
    return [each if len(each) == 1 else [value for value in each if value not in fixed] for each in domains]


def less(rule, domains):
    low, high = domains
    return [[value for value in low if value < max(high)], [value for value in high if value > min(low)]]


def total(rule, domains):
    weights = rule.get("weights") or [1] * len(domains)
    terms = [[weight * value for value in domain] for weight, domain in zip(weights, domains, strict=True)]
    spare, short = rule["total"] - sum(map(min, terms)), sum(map(max, terms)) - rule["total"]
    return [
        [value for value in domain if max(own) - short <= weight * value <= min(own) + spare]
        for weight, domain, own in zip(weights, domains, terms, strict=True)
    ]


NARROWERS = {"different": different, "less": less, "sum": total}


def solutions(domains, rules, changed):
    global effort
    while changed:
        due, changed = [rule for rule in rules if not changed.isdisjoint(rule["of"])], set()
        for rule in due:
            effort -= len(rule["of"])
            narrowed = NARROWERS[rule["kind"]](rule, [domains[name] for name in rule["of"]])
            if effort < 0 or not all(narrowed):
                return
            for name, domain in zip(rule["of"], narrowed, strict=True):
                if len(domain) < len(domains[name]):
                    domains[name] = domain
                    changed.add(name)
    if not (free := [name for name, domain in domains.items() if len(domain) > 1]):
        yield {name: domain[0] for name, domain in domains.items()}
        return
    name = min(free, key=lambda each: len(domains[each]))
    for value in domains[name]:
        yield from solutions({**domains, name: [value]}, rules, {name})


def filled(form, values):
    return re.sub(r"\{([^{}]*)\}", lambda field: str(values[field[1]]), form)


def advice(state):
    variables = state["variables"]
    found = [*islice(solutions({**variables}, state["constraints"], set(variables)), 2)]
    if not found:
        gave_up = "The puzzle is too large for this solver."
        return {"text": gave_up if effort < 0 else "No solution keeps all the values so far: one is wrong."}
    only, values = len(found) == 1 and effort >= 0, found[0]
    which = "The only solution" if only else "A solution"
    if "answer" in state:
        actions = [filled(state["answer"], values)]
        text = f"{which} is found."
    else:
        form = state.get("assign", "{name} {value}")
        free = [name for name, domain in variables.items() if len(domain) > 1]
        actions = [filled(form, {"name": name, "value": values[name]}) for name in free]
        text = f"{which} needs: {', '.join(actions[:12])}{', and more' if actions[12:] else ''}."
    if not actions:
        return None
    return {
        "text": f"{text} Best action: {actions[0]}",
        "action": actions[0],
        "sure": actions if only else None,
    }


state = args["state"]
if state.get("variables") and state.get("constraints"):
    known = all(rule.get("kind") in NARROWERS for rule in state["constraints"])
    result = advice(state) if known and all(state["variables"].values()) else None

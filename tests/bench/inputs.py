"""Random inputs for the benchmark, at any size."""

import json


def tenths(random, size=None):
    return [tenths(random) for _ in range(size)] if size else random.randint(-9, 9) / 10


def gaussian_step(random, features=3):
    return {
        "find": "update",
        "theta": tenths(random, features),
        "x": tenths(random, features),
        "action": tenths(random),
        "sigma": random.choice((0.1, 0.2, 0.3, 0.5)),
        "alpha": random.choice((0.01, 0.05, 0.1)),
        "return": random.randint(1, 9),
    }


def softmax_step(random, features=2):
    problem = gaussian_step(random, features) | {"action": random.choice(("a1", "a2", "a3"))}
    del problem["sigma"]
    return problem | {"theta": [tenths(random, features) for _ in range(3)]}


def batch(random, count):
    return "".join(json.dumps((gaussian_step, softmax_step)[n % 2](random)) + "\n" for n in range(count))


def episode(random, steps, gamma=0.9):
    moves = [f"s{random.randrange(3)},{random.choice(('go', 'wait'))},{random.randint(-2, 3)}" for _ in range(steps)]
    return {
        "find": "update",
        "algorithm": "actor-critic",
        "actions": ["go", "wait"],
        "features": {"s0": [1, 0], "s1": [0.5, 1], "s2": [-0.3, 0.7]},
        "theta": [tenths(random, 2), tenths(random, 2)],
        "w": tenths(random, 2),
        "episode": ",".join(moves),
        "gamma": gamma,
        "alpha": 0.1,
        "alpha-w": 0.2,
    }


def class_sheet(random, students):
    """For the lane-keeping step with a return of 3: a third right, a third with a slip, a third adrift."""
    rows = ["student,mu,deviation,factor,grad_logpi,theta_new"]
    for number in range(students):
        mu, deviation = -0.5, 0.2
        factor = (5, random.choice((1, 2.5, -5)), 0)[number % 3]
        numbers = [mu, deviation, factor, factor, mu + 0.03 * factor]
        if not factor:
            numbers = [round(random.uniform(-5, 5), 3) for _ in numbers]
        rows.append('s{},{},{},{},"[{}, 0, 0]","[{:.4f}, 0, 0.5]"'.format(number, *numbers))
    return "\n".join(rows) + "\n"


def mdp(random, states):
    names = [f"s{n}" for n in range(states)]
    transitions = [
        {"state": state, "action": action, "next": after, "reward": random.randint(-3, 3), "probability": chance}
        for state in names
        for action in "abc"
        for after, chance in ((random.choice(names), 0.7), (random.choice([*names, "terminal"]), 0.3))
    ]
    theta = {name: tenths(random, 3) for name in names}
    givens = {"find": "theorem", "states": names, "actions": list("abc"), "start": "s0", "gamma": 0.9}
    return givens | {"theta": theta, "transitions": transitions}

"""Random inputs for the benchmark, at any size."""

import json
import math
import struct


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


def float32(number):
    """As a tensor's `tolist` gives it, with 17 digits."""
    return struct.unpack("f", struct.pack("f", number))[0]


def two_places(number):
    return round(number, 2)


def gae(random, steps, written=float32):
    """A rollout in which an episode ends about every 100 steps."""
    return {
        "find": "advantage",
        "rewards": [written(random.gauss(0, 1)) for _ in range(steps)],
        "values": [written(random.gauss(2, 1)) for _ in range(steps + 1)],
        "dones": [int(random.random() < 0.01) for _ in range(steps)],
        "gamma": 0.99,
        "lambda": 0.95,
        "normalize": "sample",
    }


def ppo_loss(random, steps, written=float32):
    old = [-random.uniform(0.5, 2.5) for _ in range(steps)]
    columns = {
        "old-log-probs": old,
        "log-probs": [log + random.uniform(-0.3, 0.3) for log in old],
        "advantages": [random.gauss(0, 1) for _ in old],
        "values": [random.gauss(2, 1) for _ in old],
        "entropies": [random.uniform(0.5, 1.1) for _ in old],
    }
    givens = {"find": "loss", "normalize": "sample", "clip": 0.2, "value-coef": 0.5, "entropy-coef": 0.01}
    return givens | {key: list(map(written, column)) for key, column in columns.items()}


def ppo_rollout(random, steps):
    """The loss, with its advantages worked out from the rewards."""
    return gae(random, steps) | {
        key: value for key, value in ppo_loss(random, steps).items() if key not in ("advantages", "values")
    }


def typed_formula(random, steps):
    """A Gaussian policy whose mean is a formula, along an episode."""
    return {
        "find": "update",
        "model": "θ3*tanh(θ1*x1 + θ2*x2)",
        "theta": [0.5, -0.2, 1.5],
        "features": {"s0": [1, 0], "s1": [0.5, 1], "s2": [-0.3, 0.7]},
        "episode": ",".join(f"s{random.randrange(3)},{tenths(random)},{random.randint(-2, 3)}" for _ in range(steps)),
        "sigma": 0.5,
        "gamma": 0.9,
        "alpha": 0.01,
    }


def reinforce(random, steps):
    return {key: value for key, value in episode(random, steps).items() if key not in ("algorithm", "w", "alpha-w")}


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


def adrift_class(random, students):
    """For a three-step episode: five answers each, none of which has to do with the truth or with the others."""

    def numbers(count):
        return ", ".join(f"{random.uniform(-2, 2):.3f}" for _ in range(count))

    rows = ["student,delta_0,theta_new_0,delta_1,w_new,theta_new"]
    for number in range(students):
        cells = [numbers(1), f"{numbers(2)}; {numbers(2)}", numbers(1), numbers(2), f"{numbers(2)}; {numbers(2)}"]
        rows.append(f"s{number}," + ",".join(f'"{cell}"' for cell in cells))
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


QUIZ = """
[vary]
a = { from = -0.45, to = -0.1, step = 0.01 }
G = { from = 2, to = 9, step = 0.1 }
w = { from = 0.4, to = 3, step = 0.001 }
h = { from = 0.2, to = 1.2, step = 0.01 }

[[question]]
find = "update"
state = "left"
action = "{{a}}"
alpha = 0.01
return = "{{G}}"
parts = [{ ask = "mu", marks = 1 }, { ask = "grad_logpi", marks = 2 }, { ask = "theta_new", marks = 2 }]

[[question]]
find = "td-error"
w = "0.3, {{w}}"
x = [1, 0.5]
next-x = [0.5, 2]
reward = 2
gamma = 0.8
alpha-w = 0.1
parts = [{ ask = "delta", marks = 2 }, { ask = "w_new", marks = 3 }]

[[question]]
find = "update"
theta = [["{{h}}", 0], [0, 0]]
x = [1, 2]
action = "a1"
alpha = 0.1
return = "{{G}}"
parts = [{ ask = "pi", marks = 2 }, { ask = "theta_new", marks = 3 }]
"""


def quiz_class(random, students):
    """The variants and the responses. In each question a third are right, a third slip and a third are adrift."""
    record, export = ["id,a,G,w,h"], ["ID number,1a,1b,1c,2a,2b,3a,3b"]
    for number in range(students):
        a, total = random.randint(-45, -10) / 100, random.randint(20, 90) / 10
        w, h = random.randint(400, 3000) / 1000, random.randint(20, 120) / 100
        slips = [number % 3 == 1, number % 3 == 2, number % 3 == 0]
        score = (a + 0.5) / (0.2 if slips[0] else 0.04)
        delta = 2 + (1 if slips[1] else 0.8) * (0.15 + 2 * w) - (0.3 + 0.5 * w)
        pi = 1 / (1 + math.exp(-h))
        step = (-0.1 if slips[2] else 0.1) * total * (1 - pi)
        questions = [
            [[-0.5], [score, 0, 0], [-0.5 + 0.01 * total * score, 0, 0.5]],
            [[delta], [0.3 + 0.1 * delta, w + 0.05 * delta]],
            [[pi, 1 - pi], [h + step, 2 * step, -step, -2 * step]],
        ]
        adrift = (number + 1) % 3
        questions[adrift] = [[random.uniform(-3, 3) for _ in part] for part in questions[adrift]]
        cells = (", ".join(f"{entry:.4f}" for entry in part) for question in questions for part in question)
        record.append(f"s{number},{a},{total},{w},{h}")
        export.append(f"s{number}," + ",".join(f'"{cell}"' for cell in cells))
    return "\n".join(record) + "\n", "\n".join(export) + "\n"


def sheet(random, steps=5):
    """An episode, and working on it: 40 lines for five steps. At the third step σ is not squared."""
    states, theta = ("left", "center", "right"), [-0.5, 0, 0.5]
    walk = [(random.randrange(3), tenths(random) + 0.05, random.randint(1, 3)) for _ in range(steps)]
    episode = " -> ".join(f"({states[s]}, {a:.2f}, {r})" for s, a, r in walk)
    problem = {"find": "update", "theta": list(theta), "sigma": 0.4, "episode": episode, "gamma": 0.9, "alpha": 0.01}
    lines, returns = (
        ["**Given:** θ = [-0.5, 0, 0.5], γ = 0.9, α = 0.01", "σ² = 0.4² = 0.16", "Returns, backwards:"],
        [0],
    )
    for t, (_, _, reward) in reversed(list(enumerate(walk))):
        lines.append(f"G_{t} = {reward} + 0.9 × {returns[0]:.4f} = {reward + 0.9 * returns[0]:.4f}")
        returns.insert(0, reward + 0.9 * returns[0])
    for t, (s, a, _) in enumerate(walk):
        below, old = 0.4 if t == 2 else 0.16, theta[s]
        factor = (a - old) / below
        theta[s] += 0.01 * returns[t] * factor
        lines += [
            f"t = {t} ({states[s]})",
            f"μ = θᵀx = {old:.4f}",
            f"a - μ = {a:.2f} - ({old:.4f}) = {a - old:.4f}",
            f"∇ ln π = {a - old:.4f}/{below} = {factor:.4f}",
            f"θ_{states[s]} ← {old:.4f} + 0.01 × {returns[t]:.4f} × ({factor:.4f})",
            f"   = {theta[s]:.4f}",
        ]
    lines += ["So the new parameters are", "θ = [{:.4f}, {:.4f}, {:.4f}]".format(*theta)]
    return problem, "\n".join(lines)

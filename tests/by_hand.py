"""The answers to every built-in question, in floats, with each gradient taken as a finite difference."""

import math
from contextlib import suppress
from fractions import Fraction

LANE = {"left": [1, 0, 0], "center": [0, 1, 0], "right": [0, 0, 1]}


def floats(value):
    if isinstance(value, dict):
        return {key: floats(entry) for key, entry in value.items()}
    if isinstance(value, list):
        return list(map(floats, value))
    if isinstance(value, str) and "," in value:
        return floats([entry.strip() for entry in value.split(",")])
    with suppress(ValueError):
        top, _, bottom = str(value).partition("/")
        return float(Fraction(top) / Fraction(bottom or 1))
    return value


def dot(a, b):
    return sum(p * q for p, q in zip(a, b, strict=True))


def moved(a, k, b):
    return [moved(p, k, q) for p, q in zip(a, b, strict=True)] if isinstance(a, list) else a + k * b


def slope(f, at):
    if not isinstance(at, list):
        return (f(at + 1e-6) - f(at - 1e-6)) / 2e-6
    return [slope(lambda entry, n=n: f([*at[:n], entry, *at[n + 1 :]]), at[n]) for n in range(len(at))]


def softmax(h):
    return [math.exp(each) / sum(map(math.exp, h)) for each in h]


def discounted(rewards, gamma):
    return sum(gamma**k * reward for k, reward in enumerate(rewards))


def gaussian(g, theta, x, action, signal):
    """The score and the new θ."""
    variance = g.get("variance") or g["sigma"] ** 2
    score = slope(lambda t: -((action - dot(t, x)) ** 2) / (2 * variance), theta)
    return score, moved(theta, g["alpha"] * signal, score)


def discrete(g, preferences, theta, action, signal):
    """π, the score and the new θ."""
    score = slope(lambda t: math.log(softmax(preferences(t))[g["actions"].index(action)]), theta)
    return softmax(preferences(theta)), score, moved(theta, g["alpha"] * signal, score)


def by_rows(x):
    return lambda theta: [dot(row, x) for row in theta]


def one_step(g, preferences, signal=None):
    return discrete(g, preferences, g["theta"], g["action"], g["return"] if signal is None else signal)


def lane(*asked):
    def answers(g):
        x = LANE[g["state"]]
        score, new = gaussian(g, g["theta"], x, g["action"], g["return"])
        found = {"mu": dot(g["theta"], x), "score": score, "new": new, "change": moved(new, -1, g["theta"])}
        return [(found | {"mu_new": dot(new, x)})[name] for name in asked]

    return answers


def thermostat(g):
    mean = dot(g["theta"], g["x"])
    return [mean, mean + g["sigma"] * g["z"], [mean - g["sigma"], mean + g["sigma"]]]


def advert(g):
    pi = softmax(g["preferences"])
    return [pi, next(name for n, name in enumerate(g["actions"]) if sum(pi[: n + 1]) > g["u"])]


def drone(g):
    action = dot(g["theta"], g["x"]) + g["sigma"] * g["z"]
    return [action, *gaussian(g, g["theta"], g["x"], action, g["return"])]


def junction(g):
    return [by_rows(g["theta"])(g["x"]), *one_step(g, lambda theta: by_rows(theta)(g["x"]))]


def machines(g):
    pi, _, new = one_step(g, list)
    return [pi, new, softmax(new)]


def table(g):
    return discrete(g, lambda theta: theta[1], list(g["theta"].values()), g["action"], g["return"])[::2]


def own_weights(g):
    rival = dot(g["theta"], g["x"]) + math.log(1 / g["pi"] - 1)
    return one_step(g | {"actions": ["brake", "other"]}, lambda theta: [dot(theta, g["x"]), rival])[1:]


def fixed_baseline(g):
    total = discounted(g["rewards"], g["gamma"])
    gain = total - g["baseline"]
    return [total, gain, gaussian(g, g["theta"], LANE["left"], g["action"], gain)[1]]


def learned_baseline(g):
    value = dot(g["w"], g["x"])
    gain = g["return"] - value
    return [value, moved(g["w"], g["alpha-w"] * gain, g["x"]), one_step(g, by_rows(g["x"]), gain)[2]]


def critic(g, x, after):
    delta = g["reward"] + g["gamma"] * dot(g["w"], after) - dot(g["w"], x)
    return [delta, moved(g["w"], g["alpha-w"] * delta, x)]


def back_to_the_middle(g):
    delta, w = critic(g, LANE["right"], LANE["center"])
    return [delta, w, gaussian(g, g["theta"], LANE["right"], g["action"], delta)[1]]


def last_move(g):
    delta = g["reward"] - dot(g["w"], g["x"])
    pi, _, new = one_step(g, by_rows(g["x"]), delta)
    return [pi, delta, new]


def drive(g):
    _, first, r1, _, second, r2, _ = g["episode"]
    total = r1 + g["gamma"] * r2
    theta = gaussian(g, g["theta"], LANE["left"], first, total)[1]
    return [total, theta, gaussian(g, theta, LANE["center"], second, r2)[1]]


def hill(g):
    _, _, r1, _, _, r2, _ = g["episode"]
    total = r1 + g["gamma"] * r2
    theta = discrete(g, by_rows([1, 0]), g["theta"], "run", total)[2]
    return [total, theta, *discrete(g, by_rows([1, 1]), theta, "walk", g["gamma"] * r2)[::2]]


def batch(g):
    (pi, _, one), (_, score, other) = (discrete(g, list, g["theta"], *day[1:3]) for day in g["episode"])
    return [pi, score, [(p + q) / 2 for p, q in zip(one, other, strict=True)]]


def boat(g):
    (r1, r2, r3), gamma = g["rewards"], g["gamma"]
    return [discounted([r1, r2, g["values"][2]], gamma), r2 + gamma * r3]


def rover(g):
    target = discounted([g["episode"][2], g["episode"][5], g["values"]["ice"]], g["gamma"])
    gain = target - g["values"]["sand"]
    return [target, gain, discrete(g, list, g["theta"]["sand"], "fast", gain)[2]]


def errors(g):
    values = [*g["values"], 0]
    return [reward + g["gamma"] * values[t + 1] - values[t] for t, reward in enumerate(g["rewards"])]


def gae(g, t):
    return discounted(errors(g)[t:], g["gamma"] * g["lambda"])


def clipped(g, ratios, gains):
    """Each step's objective, by cases, and then the loss."""
    held = [min(r, 1 + g["clip"]) if gain > 0 else max(r, 1 - g["clip"]) for r, gain in zip(ratios, gains, strict=True)]
    objectives = [r * gain for r, gain in zip(held, gains, strict=True)]
    return [*objectives, -sum(objectives) / len(objectives)]


def reused(g):
    ratios = [new / old for new, old in zip(g["probs"], g["old-probs"], strict=True)]
    first, second, _, loss = clipped(g, ratios, g["advantages"])
    return [ratios[0], first, second, loss]


def whole_loss(g):
    gains = moved(g["returns"], -1, g["values"])
    policy, value = clipped(g, g["ratios"], gains)[-1], dot(gains, gains) / 2
    return [policy, value, policy + g["value-coef"] * value - g["entropy-coef"] * sum(g["entropies"]) / 2]


BY_HAND = {
    "Three steps, reused": reused,
    "The wrong way": lambda g: clipped(g, g["ratios"], g["advantages"]),
    "The whole loss": whole_loss,
    "Drifting left": lane("mu", "score", "new"),
    "Drifting right": lane("score", "new", "mu_new"),
    "A wobble in the middle": lane("score", "change", "mu_new"),
    "A thermostat explores": thermostat,
    "Which advert?": advert,
    "Draw, then learn": drone,
    "Keep or switch": lambda g: one_step(g, by_rows(g["x"])),
    "A robot at a junction": junction,
    "Three slot machines": machines,
    "A table of preferences": table,
    "One action's weights": own_weights,
    "Water or wait": lambda g: one_step(g, lambda theta: [dot(theta, g["x"]), 0]),
    "A delivery round": lambda g: [discounted(g["rewards"][t:], g["gamma"]) for t in (2, 1, 0)],
    "Out of the maze": lambda g: [discounted(g["rewards"][t:], g["gamma"]) for t in (2, 0)],
    "Better than usual?": fixed_baseline,
    "A baseline that learns": learned_baseline,
    "Three serves": lambda g: [dot(g["pi"], g["q"]), [q - dot(g["pi"], g["q"]) for q in g["q"]]],
    "Back to the middle": back_to_the_middle,
    "A critic on its own": lambda g: [dot(g["w"], g["next-x"]), *critic(g, g["x"], g["next-x"])],
    "The last move": last_move,
    "A short drive": drive,
    "Across the hill": hill,
    "A batch of two": batch,
    "Looking two steps ahead": boat,
    "Two-step actor-critic": rover,
    "Advantages along an episode": lambda g: [errors(g)[2], gae(g, 1), gae(g, 0)],
    "A rollout cut short": lambda g: [*errors(g), gae(g, 0)],
}

"""A second, naive implementation for the tests. Its scores are finite differences of ln π, at 80 digits."""

from fractions import Fraction

import mpmath
import pytest

mp = mpmath.mp.clone()
mp.dps = 80
STEP = mp.mpf(10) ** -25


def number(value):
    exact = Fraction(str(value))
    return mp.mpf(exact.numerator) / exact.denominator


def flat(value):
    if isinstance(value, dict):
        value = list(value.values())
    return [entry for part in value for entry in flat(part)] if isinstance(value, list | tuple) else [value]


def close(got, expected, rel=1e-11):
    return flat(got) == pytest.approx([float(entry) for entry in flat(expected)], rel=rel, abs=1e-20)


def dot(a, b):
    return mp.fsum(x * number(y) for x, y in zip(a, b, strict=True))


def log_pi(problem, parameters, state, action):
    """`parameters` is θ's entries, followed by the learned spread's."""
    size = len(flat(problem["theta"]))
    theta, spread = parameters[:size], parameters[size:]
    x = problem.get("features", {}).get(state)
    if problem["policy"] == "gaussian":
        if "theta-sigma" in problem:
            sigma = mp.exp(dot(spread, x))
        elif "log-sigma" in problem:
            sigma = mp.exp(spread[0] if spread else number(problem["log-sigma"]))
        else:
            sigma = mp.sqrt(number(problem["variance"])) if "variance" in problem else number(problem["sigma"])
            sigma = spread[0] if spread else sigma
        return mp.log(mp.npdf(number(action), dot(theta, x), sigma))
    count = len(problem["actions"])
    if problem["policy"] == "sigmoid":
        preferences = [dot(theta, x), 0]
    elif isinstance(problem["theta"], dict):
        preferences = theta[list(problem["theta"]).index(state) * count :][:count]
    elif x is None:
        preferences = theta
    elif isinstance(x[0], list):
        preferences = [dot(theta, row) for row in x]
    else:
        preferences = [dot(theta[a * len(x) :][: len(x)], x) for a in range(count)]
    return preferences[problem["actions"].index(action)] - mp.log(mp.fsum(map(mp.exp, preferences)))


def gradient(function, at):
    def nudged(index, by):
        return function([entry + by * (place == index) for place, entry in enumerate(at)])

    return [(nudged(index, STEP) - nudged(index, -STEP)) / (2 * STEP) for index in range(len(at))]


def starting(problem):
    learned = [key for key in ("sigma", "log-sigma") if key in problem and problem.get("learn-sigma")]
    keys = ["theta", *learned, *(["theta-sigma"] if "theta-sigma" in problem else [])]
    return [number(entry) for key in keys for entry in flat(problem[key])]


def score(problem, parameters, state, action):
    return gradient(lambda at: log_pi(problem, at, state, action), parameters)


def signal(problem, w, episode, t):
    states, rewards, gamma = episode[::3], [number(r) for r in episode[2::3]], number(problem["gamma"])

    def value(k):
        return dot(w, problem["critic-features"][states[k]]) if k < len(states) else 0

    def rewards_to(start, end):
        return mp.fsum(gamma ** (k - start) * rewards[k] for k in range(start, end))

    def n_step_error(start, n):
        end = min(start + n, len(rewards))
        return rewards_to(start, end) + gamma ** (end - start) * value(end) - value(start)

    if problem["algorithm"] == "reinforce":
        return rewards_to(t, len(rewards)) - number(problem.get("baseline", 0))
    if problem["algorithm"] == "reinforce-baseline":
        return rewards_to(t, len(rewards)) - value(t)
    if "lambda" in problem:
        decay = gamma * number(problem["lambda"])
        return mp.fsum(decay ** (k - t) * n_step_error(k, 1) for k in range(t, len(rewards)))
    return n_step_error(t, problem.get("n-step", 1))


def update(problem, episodes):
    """The policy's parameters and w after some episodes, each a flat list of state, action, reward, …"""
    theta, w = starting(problem), [number(entry) for entry in problem.get("w", [])]
    rule = problem.get("gamma-t", "none" if problem["algorithm"] == "reinforce" else "both")
    order = problem.get("updates", "sequential")
    share = mp.mpf(1) / (len(episodes) if order == "mean" else 1)
    acting = theta, w
    for episode in episodes:
        for t in range(len(episode) // 3):
            if order == "sequential" or (order == "per-episode" and t == 0):
                acting = theta, w
            state, action = episode[3 * t : 3 * t + 2]
            size, discount = share * signal(problem, acting[1], episode, t), number(problem["gamma"]) ** t
            actor = number(problem["alpha"]) * size * (1 if rule == "none" else discount)
            critic = number(problem.get("alpha-w", 0)) * size * (discount if rule == "both" else 1)
            theta = [old + actor * g for old, g in zip(theta, score(problem, acting[0], state, action), strict=True)]
            w = [old + critic * number(problem["critic-features"][state][i]) for i, old in enumerate(w)]
    return theta, w

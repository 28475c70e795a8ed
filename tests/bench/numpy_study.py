"""The corridor study as a lean loop on one core: python numpy_study.py numpy|floats RUNS

Both draw their random numbers in bulk, and work out π once for a whole walk. The first keeps θ and π in arrays, as code
for any softmax would. The second is written for two actions alone.
"""

import math
import sys

import numpy as np

ONE_HOT = np.eye(2)
MOVES = [(1, 0), (0, 2), (3, 1)]


def uniforms(seed):
    random = np.random.default_rng(seed)
    while True:
        yield from random.random(4096).tolist()


def walk(right, draws):
    state, actions = 0, []
    while state != 3 and len(actions) < 1000:
        actions.append(0 if next(draws) < right else 1)
        state = MOVES[state][actions[-1]]
    return actions


def softmax(theta):
    powers = np.exp(theta)
    return powers / powers.sum()


def with_numpy(alpha, draws):
    theta = np.array([-1.47, 1.47])
    for _ in range(1000):
        actions = walk(float(softmax(theta)[0]), draws)
        for t, action in enumerate(actions):
            theta += alpha * (t - len(actions)) * (ONE_HOT[action] - softmax(theta))
    return theta


def with_floats(alpha, draws):
    right, left = -1.47, 1.47
    for _ in range(1000):
        actions = walk(1 / (1 + math.exp(left - right)), draws)
        for t, action in enumerate(actions):
            change = alpha * (t - len(actions)) * (1 - action - 1 / (1 + math.exp(left - right)))
            right, left = right + change, left - change
    return right, left


if __name__ == "__main__":
    run = {"numpy": with_numpy, "floats": with_floats}[sys.argv[1]]
    for power in (12, 13, 14):
        for seed in range(int(sys.argv[2])):
            run(2.0**-power, uniforms(seed))

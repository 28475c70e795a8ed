"""The corridor study as a plain per-step NumPy loop. Its argument is the number of runs for each step size."""

import sys

import numpy as np

FEATURES = np.eye(2)
MOVES = [(1, 0), (0, 2), (3, 1)]


def policy(theta):
    powers = np.exp(FEATURES @ theta - np.max(FEATURES @ theta))
    return powers / powers.sum()


def run(alpha, random):
    theta = np.array([-1.47, 1.47])
    for _ in range(1000):
        state, actions = 0, []
        while state != 3 and len(actions) < 1000:
            actions.append(random.choice(2, p=policy(theta)))
            state = MOVES[state][actions[-1]]
        for t, action in enumerate(actions):
            theta = theta + alpha * (t - len(actions)) * (FEATURES[action] - policy(theta) @ FEATURES)
    return theta


for power in (12, 13, 14):
    for seed in range(int(sys.argv[1])):
        run(2.0**-power, np.random.default_rng(seed))

"""Hypothesis strategies for problems."""

from hypothesis import strategies as st

STATES = ["p", "q", "r"]
LAYOUTS = "sigma variance log-sigma learn-sigma learn-log-sigma theta-sigma rows shared bare table sigmoid".split()  # noqa: SIM905

tenths = st.integers(-12, 12).map(lambda n: n / 10)
step_sizes = st.sampled_from([0.01, 0.02, 0.05])
discounts = st.sampled_from([0, 0.5, 0.9, 1])


def vectors(size):
    return st.lists(tenths, min_size=size, max_size=size)


def matrices(rows, columns):
    return st.lists(vectors(columns), min_size=rows, max_size=rows)


def by_state(values):
    return st.fixed_dictionaries(dict.fromkeys(STATES, values))


@st.composite
def policies(draw, layouts=LAYOUTS):
    layout = draw(st.sampled_from(layouts))
    linear = {"theta": vectors(2), "features": by_state(vectors(2))}
    spread, learn = st.sampled_from([0.8, 1, 1.5]), {"learn-sigma": st.just(True)}
    parts = {
        "sigma": linear | {"sigma": spread},
        "variance": linear | {"variance": spread},
        "log-sigma": linear | {"log-sigma": st.sampled_from([-0.2, 0, 0.4])},
        "learn-sigma": linear | learn | {"sigma": st.sampled_from([3, 4.5])},
        "learn-log-sigma": linear | learn | {"log-sigma": st.sampled_from([0.5, 1])},
        "theta-sigma": linear | {"theta-sigma": st.sampled_from([[0, 0], [0.1, -0.1]])},
        "rows": linear | {"theta": matrices(3, 2)},
        "shared": linear | {"features": by_state(matrices(3, 2))},
        "bare": {"theta": vectors(3)},
        "table": {"theta": by_state(vectors(3))},
        "sigmoid": linear,
    }[layout]
    problem = draw(st.fixed_dictionaries(parts))
    if layout == "sigmoid":
        return problem | {"policy": "sigmoid", "actions": ["up", "down"]}
    if layout in ("rows", "shared", "bare", "table"):
        return problem | {"policy": "softmax", "actions": ["up", "stay", "down"]}
    return problem | {"policy": "gaussian"}


def actions(policy):
    return st.sampled_from(policy["actions"]) if "actions" in policy else tenths


@st.composite
def episodes(draw, policy, longest=4, ended=None):
    step = st.tuples(st.sampled_from(STATES), actions(policy), st.integers(-2, 2))
    items = [item for each in draw(st.lists(step, min_size=1, max_size=longest)) for item in each]
    return items if ended or (ended is None and draw(st.booleans())) else [*items, draw(st.sampled_from(STATES))]


critics = st.fixed_dictionaries({"w": vectors(2), "critic-features": by_state(vectors(2)), "alpha-w": step_sizes})
rates = st.fixed_dictionaries({"alpha": step_sizes, "gamma": discounts})
signals = st.sampled_from(
    [
        {"algorithm": "reinforce"},
        {"algorithm": "reinforce", "baseline": 0.5},
        {"algorithm": "reinforce-baseline"},
        {"algorithm": "actor-critic"},
        {"algorithm": "actor-critic", "n-step": 2},
        {"algorithm": "actor-critic", "lambda": 0.7},
    ]
)
conventions = st.fixed_dictionaries(
    {},
    optional={
        "gamma-t": st.sampled_from(["none", "actor", "both"]),
        "updates": st.sampled_from(["sequential", "summed", "mean", "per-episode"]),
    },
)


def text(episode):
    return ",".join(map(str, episode))


@st.composite
def updates(draw):
    """A whole question, and its episodes as lists."""
    policy, signal = draw(policies()), draw(signals)
    critic = {} if signal["algorithm"] == "reinforce" else draw(critics)
    played = draw(st.lists(episodes(policy), min_size=1, max_size=2))
    return policy | signal | critic | draw(rates) | draw(conventions) | {"episode": list(map(text, played))}, played


@st.composite
def lone_updates(draw):
    policy = draw(policies())
    transition = {"state": draw(st.sampled_from(STATES)), "action": draw(actions(policy))}
    return policy | transition | {"alpha": draw(step_sizes), "return": draw(st.integers(-3, 3))}

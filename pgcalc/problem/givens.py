"""Every given, declared once. Flags, file keys, help and the reference page all come from this table."""

from typing import NamedTuple

from pgcalc.errors import InputError, did_you_mean, quoted

WORKING_COMMANDS = ("mu", "policy", "sample", "grad-logpi", "return", "td-error", "advantage", "update", "theorem")


class Given(NamedTuple):
    key: str
    kind: str  # which reader takes its text
    symbol: str
    group: str
    help: str
    # The commands whose help offers it. The rest accept it too, and say if it had no effect.
    commands: str
    choices: tuple[str, ...] = ()
    # It belongs to one transition, so a piped update does not carry it on.
    transient: bool = False

    @property
    def repeats(self) -> bool:
        return self.kind in ("episodes", "features")


_MEAN = "mu policy sample grad-logpi update"
_ACTING = "policy sample grad-logpi update"
_POLICY = f"{_ACTING} advantage theorem train"
_SIGNAL = "return td-error advantage update"
_CRITIC = "td-error advantage update"
_STATE = f"{_MEAN} {_CRITIC}"
_EVERY = " ".join(WORKING_COMMANDS)


def _group(name: str, *rows: tuple[str, str, str, str, str], transient: str = "") -> list[Given]:
    """A kind of the form a|b lists the choices; `transient` lists keys, or is * for all."""
    return [
        Given(key, "choice" if "|" in kind else kind, symbol, name, text, commands,
              tuple(filter(None, kind.split("|"))) if "|" in kind else (), transient == "*" or key in transient.split())
        for key, kind, symbol, text, commands in rows
    ]  # fmt: skip


# fmt: off
GIVENS = {given.key: given for given in [
    *_group(
        "Policy",
        ("policy", "name", "", "gaussian, softmax or sigmoid. Left out, the other givens decide.", _POLICY),
        ("theta", "parameters", "θ", "The policy's parameters: a vector, a matrix or a table.", f"mu {_POLICY}"),
        ("theta-rows", "actions|states", "", "What the rows of a matrix θ are. features means states.", _POLICY),
        ("temperature", "positive", "τ", "τ in π = softmax(h/τ), also for a sigmoid.", _POLICY),
        ("actions", "names", "", "The names of the discrete actions, in order.", _POLICY),
        ("sigma", "positive", "σ", "The Gaussian's standard deviation.", f"{_ACTING} train"),
        ("variance", "positive", "σ²", "The Gaussian's variance, in place of sigma.", f"{_ACTING} train"),
        ("log-sigma", "number", "ln σ", "The logarithm of σ, in place of sigma.", f"{_ACTING} train"),
        ("learn-sigma", "flag", "", "Also learn sigma or log-sigma, whichever is given.", "grad-logpi update train"),
        ("theta-sigma", "vector", "θ_σ", "Learn the spread as σ = exp(θ_σᵀx).", f"{_ACTING} train"),
    ),
    *_group(
        "State and action",
        ("state", "name", "s", "The state's name. Built in: left, center, right.", _STATE),
        ("states", "names", "", "The states' names, in one-hot order.", f"{_STATE} theorem"),
        ("x", "array", "x", "The feature vector; a matrix holds x(s,a), a row per action.", f"{_STATE} theorem"),
        ("features", "features", "x", "A named state's features, as s0=1,2. Repeat for each.", f"{_STATE} theorem"),
        ("action", "action", "a", "The action taken: a number, or a name.", "policy grad-logpi update"),
        ("z", "number", "z", "A standard-normal draw, which gives a = μ + σz.", _ACTING),
        ("u", "draw", "u", "A uniform draw in [0, 1), which picks a discrete action.", _ACTING),
        ("seed", "seed", "", "The seed that makes the draws.", f"{_ACTING} train"),
        transient="state x action z u seed",
    ),
    *_group(
        "Signal",
        ("episode", "episodes", "", "state,action,reward,state,… Repeat for several.", _SIGNAL),
        ("reward", "number", "R", "The reward for this transition.", _CRITIC),
        ("rewards", "rewards", "R", "The rewards from this transition on.", _SIGNAL),
        ("gamma", "proportion", "γ", "The discount.", f"{_SIGNAL} theorem train"),
        ("baseline", "baseline", "b", "A fixed baseline, or a table by state.", "advantage update theorem train"),
        ("q", "by_name", "Q", "Q(s,a) for each action.", "advantage update theorem"),
        ("n-step", "count", "n", "How many rewards come before the bootstrap.", f"{_SIGNAL} train"),
        ("lambda", "proportion", "λ", "Use generalised advantage estimation (GAE).", "advantage update"),
        transient="episode reward rewards q",
    ),
    *_group(
        "Critic",
        ("w", "vector", "w", "The critic's weights: V(s) = wᵀx(s).", f"{_SIGNAL} train"),
        ("critic-features", "features", "φ", "The critic's own features, by state or one vector for all.",
         f"{_SIGNAL} train"),
        ("values", "values", "V", "V as a table, left=0.3,center=1. Or, beside rewards, a list from V(S₀) to the last "
         "state's value; without that last one, the last state is terminal.", f"{_SIGNAL} train"),
        ("next-state", "name", "S′", "The next state's name.", _CRITIC),
        ("next-x", "vector", "x′", "The next state's features.", _CRITIC),
        ("terminal", "flag", "", "The last state is terminal, so its value is 0.", _SIGNAL),
        transient="next-state next-x terminal",
    ),
    *_group(
        "Update",
        ("algorithm", "reinforce|reinforce-baseline|actor-critic", "", "Which signal to use. a2c is actor-critic.",
         "update train"),
        ("alpha", "step_size", "α", "The policy's step size.", "update train"),
        ("alpha-w", "step_size", "α_w", "The critic's step size. Without it the critic stays fixed.",
         "td-error update train"),
        ("t", "time", "t", "A lone transition's time index, for γᵗ. Default 0.", "td-error update"),
        ("gamma-t", "none|actor|both", "", "Which changes γᵗ scales.", "td-error update train"),
        ("updates", "sequential|summed|mean|per-episode", "", "When the changes are applied.", "update"),
        ("loss", "flag", "", "Also show the surrogate loss, -Σ signal · ln π.", "update"),
        transient="t",
    ),
    *_group(
        "Stated outright",
        ("mu", "number", "μ", "The Gaussian's mean.", _ACTING),
        ("preferences", "by_name", "h", "The logits, one for each action.", f"{_ACTING} advantage theorem"),
        ("pi", "by_name", "π", "The probabilities, or the taken action's alone.", f"{_ACTING} advantage theorem"),
        ("grad-logpi", "array", "∇ ln π", "The score.", "update"),
        ("return", "number", "G", "The return.", "advantage update"),
        ("value", "number", "V(S)", "The state's value.", f"{_CRITIC} theorem"),
        ("next-value", "number", "V(S′)", "The next state's value.", _CRITIC),
        ("delta", "number", "δ", "The TD error.", "td-error update"),
        ("advantage", "number", "Â", "The advantage.", "update"),
        transient="*",
    ),
    *_group(
        "Small MDP",
        ("env", "corridor|lane-keeping", "", "A built-in environment.", "theorem"),
        ("start", "name", "", "The state in which episodes start.", "theorem"),
        ("transitions", "transitions", "", "In a file: a list of {state, action, next, reward, probability}.", ""),
    ),
    *_group(
        "Problem",
        ("carry", "places", "", "Round each step to this many places, as on paper.", _EVERY),
        ("find", "|".join(WORKING_COMMANDS), "", "The command that solve and check run.", "solve check"),
        ("title", "text", "", "A heading.", _EVERY),
        transient="title find",
    ),
]}
# fmt: on

ALIASES = {"logits": "preferences"}
# Givens that say the same thing in different ways. A flag displaces a file's alternatives to it.
ALTERNATIVES = (
    ("sigma", "variance", "log-sigma", "theta-sigma"),
    ("action", "z", "u", "seed"),
    ("reward", "rewards", "episode"),
    ("w", "values"),
)
# With no θ, a stated μ or stated preferences are the parameters.
_FIT_AN_EPISODE = ("title", "find", "x", "mu", "preferences")
_ALSO_DISPLACED = {
    "state": ("x", "episode"),
    "x": ("state",),
    "next-state": ("next-x", "next-value", "terminal"),
    "next-x": ("next-state", "next-value", "terminal"),
    "next-value": ("terminal",),
    "reward": ("return",),
    "rewards": ("return",),
    "episode": tuple(key for key, given in GIVENS.items() if given.transient and key not in _FIT_AN_EPISODE),
}


def displaced_by(key: str) -> set[str]:
    same = {other for group in ALTERNATIVES if key in group for other in group}
    return (same | set(_ALSO_DISPLACED.get(key, ()))) - {key}


def canonical_key(text: object) -> str:
    key = str(text).strip().casefold().replace("_", "-").replace(" ", "-").strip("-")
    key = ALIASES.get(key, key)
    if key not in GIVENS:
        by_symbol = {given.symbol: name for name, given in GIVENS.items()}
        offer = did_you_mean(by_symbol.get(str(text), key), GIVENS) or " pgcalc update --help lists them."
        raise InputError(f"{quoted(text)} is not a given.{offer}")
    return key

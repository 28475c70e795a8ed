"""Every given, declared once. Flags, file keys, help and the reference page all come from this table."""

from typing import NamedTuple

from pgcalc.errors import InputError, did_you_mean, quoted

WORKING_COMMANDS = (
    "mu", "policy", "sample", "grad-logpi", "return", "td-error", "advantage", "update", "gradient", "loss", "theorem",
)  # fmt: skip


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


_ASCENT = "update gradient"
_ACTING = f"policy sample grad-logpi {_ASCENT}"
_POLICY = f"{_ACTING} advantage theorem train"
_CRITIC = f"td-error advantage {_ASCENT}"
_SIGNAL = f"return {_CRITIC}"
_STATE = f"mu {_ACTING} {_CRITIC}"
_SPREAD = f"grad-logpi {_ASCENT} train"
_ROLLOUT = "return td-error advantage gradient loss"
_EVERY = " ".join(WORKING_COMMANDS)


def _group(name: str, *rows: tuple[str, str, str, str, str], transient: str = "") -> list[Given]:
    """A kind of the form a|b lists the choices; `transient` lists keys, or is * for all."""
    givens = []
    for key, kind, symbol, text, commands in rows:
        choices = tuple(kind.split("|")) if "|" in kind else ()
        is_transient = transient == "*" or key in transient.split()
        givens.append(Given(key, "choice" if choices else kind, symbol, name, text, commands, choices, is_transient))
    return givens


# fmt: off
GIVENS = {given.key: given for given in [
    *_group(
        "Policy",
        ("policy", "name", "", "gaussian, softmax, sigmoid or direct. Left out, the givens decide.", _POLICY),
        ("theta", "parameters", "θ", "θ: a vector, a matrix or a table.", f"mu {_POLICY}"),
        ("theta-rows", "actions|states", "", "What the rows of a matrix θ are. features means states.", _POLICY),
        ("temperature", "positive", "τ", "τ in π = softmax(h/τ), also for a sigmoid.", _POLICY),
        ("model", "text", "", "μ, h or π as a formula, such as θ1*x1^2.", f"mu {_POLICY}"),
        ("actions", "names", "", "The discrete actions' names, in order.", f"{_POLICY} loss"),
        ("sigma", "spreads", "σ", "The Gaussian's standard deviation.", f"{_ACTING} train"),
        ("variance", "spreads", "σ²", "The Gaussian's variance, in place of sigma.", f"{_ACTING} train"),
        ("log-sigma", "row", "ln σ", "The logarithm of σ, in place of sigma.", f"{_ACTING} train"),
        ("learn-sigma", "flag", "", "Also learn sigma or log-sigma, whichever is given.", _SPREAD),
        ("theta-sigma", "vector", "θ_σ", "Learn the spread as σ = exp(θ_σᵀx).", f"{_ACTING} train"),
    ),
    *_group(
        "State and action",
        ("state", "name", "s", "Its name. Built in: left, center, right.", _STATE),
        ("states", "names", "", "The states' names, in one-hot order.", f"{_STATE} theorem"),
        ("x", "array", "x", "The features, or a row of them per action.", f"{_STATE} theorem"),
        ("features", "features", "x", "A named state's features, as s0=1,2. Repeat for each.", f"{_STATE} theorem"),
        ("action", "action", "a", "The action taken: a number, or a name.", f"policy grad-logpi {_ASCENT}"),
        ("z", "row", "z", "A standard-normal draw, which gives a = μ + σz.", _ACTING),
        ("u", "draw", "u", "A uniform draw in [0, 1), which picks a discrete action.", _ACTING),
        ("seed", "seed", "", "The seed that makes the draws.", f"{_ACTING} train"),
        transient="state x action z u seed",
    ),
    *_group(
        "Signal",
        ("episode", "episodes", "", "state,action,reward,state,… Repeat for several.", _SIGNAL),
        ("reward", "number", "R", "The reward for this transition.", _CRITIC),
        ("rewards", "column", "R", "The rewards from this transition on.", f"{_SIGNAL} loss"),
        ("gamma", "proportion", "γ", "The discount.", f"{_SIGNAL} loss theorem train"),
        ("baseline", "baseline", "b", "A number, a table by state, mean or leave-one-out.",
         f"advantage {_ASCENT} loss theorem train"),
        ("q", "by_name", "Q", "Q(s,a) for each action.", f"advantage {_ASCENT} theorem"),
        ("n-step", "count", "n", "How many rewards come before the bootstrap.", f"{_SIGNAL} loss train"),
        ("lambda", "proportion", "λ", "Use GAE, or λ-returns.", f"return advantage {_ASCENT} loss"),
        ("credit", "to-go|whole", "", "Weight each step by Gₜ, or by its episode's G₀.", f"advantage {_ASCENT}"),
        ("normalize", "population|sample", "", "Standardise, over n or n - 1.", f"advantage {_ASCENT} loss"),
        ("forever", "number", "R_∞", "After the rewards listed, this one for ever.", f"return {_ASCENT}"),
        ("average-reward", "number", "R̄", "Use δ = R - R̄ + V(S′) - V(S), with no γ.", f"td-error {_ASCENT} train"),
        transient="episode reward rewards q forever",
    ),
    *_group(
        "Critic",
        ("w", "vector", "w", "The critic's weights: V(s) = wᵀx(s).", f"{_SIGNAL} train"),
        ("critic-model", "text", "", "V as a formula in w1, w2, … and x1, x2, …", f"{_SIGNAL} train"),
        ("critic-features", "features", "φ", "The critic's own features, by state or one vector for all.",
         f"{_SIGNAL} train"),
        ("values", "values", "V", "V as a table, left=0.3,center=1. Or, beside rewards, a list from V(S₀) to the last "
         "state's value; without that last one, the last state is terminal.", f"{_SIGNAL} loss train"),
        ("next-state", "name", "S′", "The next state's name.", _CRITIC),
        ("next-x", "vector", "x′", "The next state's features.", _CRITIC),
        ("terminal", "flag", "", "The last state is terminal, so its value is 0.", _SIGNAL),
        transient="next-state next-x terminal",
    ),
    *_group(
        "Update",
        ("algorithm", "reinforce|reinforce-baseline|actor-critic", "", "Which signal to use. a2c is actor-critic.",
         f"{_ASCENT} train"),
        ("alpha", "step_size", "α", "The policy's step size.", "update train"),
        ("alpha-w", "step_size", "α_w", "The critic's step size. Without it the critic stays fixed.",
         "td-error update train"),
        ("alpha-r", "step_size", "α_R", "The average reward's step size.", "update train"),
        ("trace", "proportion", "λ_θ", "λ for the actor's eligibility trace.", "update train"),
        ("trace-w", "proportion", "λ_w", "λ for the critic's eligibility trace.", "update train"),
        ("t", "time", "t", "A lone transition's time index, for γᵗ. Default 0.", f"td-error {_ASCENT}"),
        ("gamma-t", "none|actor|both", "", "Which changes γᵗ scales.", f"td-error {_ASCENT} train"),
        ("updates", "sequential|summed|mean|per-episode", "", "When the changes are applied.", "update"),
        ("loss", "flag", "", "Also show the surrogate loss, -Σ signal · ln π.", "update"),
        transient="t",
    ),
    *_group(
        "Objective",
        ("clip", "proportion", "ε", "Use PPO's objective, with the ratio clipped to 1 ± ε.", f"{_ASCENT} loss"),
        ("entropy-coef", "number", "β", "The weight of the entropy bonus.", f"{_ASCENT} loss train"),
        ("value-coef", "number", "c_V", "The weight of the value loss.", "loss"),
        ("kl-coef", "number", "c_KL", "The weight of the KL penalty.", "loss"),
        ("reduce", "mean|sum", "", "How the samples' terms are put together. Default mean.", "loss"),
        ("natural", "flag", "", "Step along the natural gradient, F⁻¹g.", "update"),
        ("damping", "step_size", "η", "Add this to the diagonal of F.", "update"),
        ("max-kl", "positive", "δ", "Size a natural step by this bound on the KL, in place of alpha.", "update"),
    ),
    *_group(
        "Old policy",
        ("old-theta", "parameters", "θ_old", "Its θ. For clip, the default is the starting θ.", f"policy {_ASCENT}"),
        ("old-pi", "by_name", "π_old", "Its probabilities, or the taken action's alone.", f"policy {_ASCENT}"),
        ("old-preferences", "rows", "h_old", "Its preferences; in loss, a row for each step.", "policy loss"),
        ("old-mu", "row", "μ_old", "Its mean.", "policy"),
        ("old-sigma", "spreads", "σ_old", "Its spread.", "policy"),
        transient="old-pi old-preferences old-mu",
    ),
    *_group(
        "Columns",
        ("dones", "flags", "done", "1 where that step ended its episode.", _ROLLOUT),
        ("truncated", "flags", "truncated", "1 where a time limit cut the episode. It needs next-values.", _ROLLOUT),
        ("next-values", "column", "V′", "V of each step's next state.", _ROLLOUT),
        ("discounts", "proportions", "γ", "γ for each step, in place of gamma.", _ROLLOUT),
        ("returns", "column", "G", "Each step's return, stated outright.", "advantage gradient loss"),
        ("advantages", "column", "Â", "Each step's advantage, or one for all.", "advantage gradient loss"),
        ("scores", "table", "∇ ln π", "A row of ∇ ln π for each step.", _ASCENT),
        ("probs", "chances", "π", "π of each action taken.", "loss"),
        ("log-probs", "column", "ln π", "ln π of each action taken.", "loss"),
        ("old-probs", "chances", "π_old", "The same under the old policy.", "loss"),
        ("old-log-probs", "column", "ln π_old", "Their logarithms.", "loss"),
        ("ref-probs", "chances", "π_ref", "The same under a reference policy, for the KL penalty.", "loss"),
        ("ref-log-probs", "column", "ln π_ref", "Their logarithms.", "loss"),
        ("ratios", "chances", "r", "π/π_old at each step.", "loss"),
        ("entropies", "column", "H", "The policy's entropy at each step.", "loss"),
        ("taken", "taken", "A", "The name of the action taken at each step.", "loss"),
        transient="*",
    ),
    *_group(
        "Stated outright",
        ("mu", "row", "μ", "The Gaussian's mean.", _ACTING),
        ("preferences", "rows", "h", "The logits, one for each action; in loss, a row for each step.",
         f"{_ACTING} advantage loss theorem"),
        ("pi", "by_name", "π", "The probabilities, or the taken action's alone.", f"{_ACTING} advantage theorem"),
        ("grad-logpi", "array", "∇ ln π", "The score.", _ASCENT),
        ("return", "number", "G", "The return.", f"advantage {_ASCENT}"),
        ("value", "number", "V(S)", "The state's value.", f"{_CRITIC} theorem"),
        ("next-value", "number", "V(S′)", "The next state's value.", _CRITIC),
        ("delta", "number", "δ", "The TD error.", f"td-error {_ASCENT}"),
        ("advantage", "number", "Â", "The advantage.", _ASCENT),
        ("gradient", "array", "g", "The gradient estimate, for a natural step.", "update"),
        ("fisher", "array", "F", "The Fisher matrix.", "update"),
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

SOFTMAX_LAYOUTS = (
    'θ a matrix with a row per action, x a vector   --theta "1,0;0,1" --x 1,2',
    "θ a matrix with a row per state or feature     add --theta-rows states",
    'θ a vector, x a matrix with a row per action   --theta 1,0 --x "1,2;0,1"',
    "θ a preference per action, and no x            --theta 1,0",
    'θ a table of preferences by state              --theta "A=1,0; B=0,1"',
    "θ the taken action's row, pi its probability   --theta 1,0 --x 1,2 --pi 0.3",
)
ALIASES = {"logits": "preferences"}
# Givens that say the same thing in different ways. A flag displaces a file's alternatives to it.
ALTERNATIVES = (
    ("sigma", "variance", "log-sigma", "theta-sigma"),
    ("action", "z", "u", "seed"),
    ("reward", "rewards", "episode"),
    ("w", "values"),
    ("gamma", "discounts"),
    ("alpha", "max-kl"),
    ("return", "returns"),
    ("advantage", "advantages"),
    ("grad-logpi", "scores"),
    ("next-value", "next-values"),
    ("old-pi", "old-preferences", "old-theta", "old-mu"),
)
# With no θ, a stated μ or stated preferences are the parameters.
_FIT_AN_EPISODE = (
    "title",
    "find",
    "x",
    "mu",
    "preferences",
    "forever",
    "scores",
    "returns",
    "advantages",
    "gradient",
    "fisher",
)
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


def hyphenated(text: str) -> str:
    """A key, a heading or a choice in the spelling of a flag."""
    return "-".join(text.casefold().replace("_", " ").split())


def canonical_key(text: object) -> str:
    key = hyphenated(str(text)).strip("-")
    key = ALIASES.get(key, key)
    if key not in GIVENS:
        by_symbol = {given.symbol: name for name, given in GIVENS.items()}
        offer = did_you_mean(by_symbol.get(str(text), key), GIVENS) or " pgcalc update --help lists them."
        raise InputError(f"{quoted(text)} is not a given.{offer}")
    return key

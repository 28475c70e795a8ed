"""Every command: its example, its summary and its own options. Its code is named in dispatch.py."""

from pgcalc.cli.options import Argument, Command, Option

_WORK, _CHECK, _THEORY = "Work a question", "Check and practise", "See the theory"

_FORMAT = Option("format", "table|json|markdown|latex", "How to print.")
_JSON = Option("json", "", "Short for --format json.")
_FRAGMENT = Option("fragment", "", "With --format latex, leave out the preamble.")
_DIGITS = Option("digits", "N", "The decimal places shown. Default 4.")
_SHOWING = (_FORMAT, _JSON, _DIGITS, _FRAGMENT)
_STEPS = Option("steps", "auto|all|summary", "How much of long working to show.")
_QUIET = Option("quiet", "", "Print the results alone.")
_STANDARD = (
    Option("places", "N", "Require answers to be right to N places.", "Marking"),
    Option("tolerance", "SIZE", "Accept answers within this, such as 0.01 or 1%.", "Marking"),
)
_FROM = Option("from", "FILE", "Read givens from TOML, JSON, CSV or pgcalc's output; - is a pipe.", "Problem")
_ANSWER = Option("answer", "ID=VALUE", "Mark your own answer to a step. Repeat for more.", "Marking", repeats=True)
_PLOT = Option("plot", "FILE", "Draw the density: bare, in the terminal; or to a PNG or SVG.")
PRACTICE_TOPICS = (
    "lane-keeping",
    "softmax",
    "returns",
    "baseline",
    "actor-critic",
    "sampling",
    "episodes",
    "n-step",
    "gae",
    "ppo",
)
DERIVATIONS = (
    "gaussian-mean",
    "gaussian-spread",
    "softmax",
    "sigmoid",
    "log-derivative",
    "dynamics",
    "baseline",
    "theorem",
)
_FORMULAS = (
    "course", "gaussian", "softmax", "sigmoid", "returns", "baseline", "actor-critic", "n-step", "gae", "theorem",
    "policies", "models", "traces", "average-reward", "batches", "ppo", "natural-gradient",
)  # fmt: skip


def _working(
    summary: str, example: str, common: str, *extra: Option, long: bool = False, panel: str = _WORK
) -> Command:
    options = (_FROM, _ANSWER, *_STANDARD, *_SHOWING, _STEPS._replace(hidden=not long), _QUIET, *extra)
    return Command(panel, summary, example, options, common=f"{common} answer json")


_UPDATES = """\
# Gaussian lane keeping
pgcalc update --state left --action -0.3 --alpha 0.01 --return 1

# A softmax, with a row of θ for each action
pgcalc update --theta "0.3,-0.2; 0.1,0.4" --x 1,2 --actions up,down \\
    --action up --return 5 --alpha 0.1

# Actor-critic
pgcalc update --state left --action -0.3 --reward 0 --next-state center \\
    --w 0.2,0.8,0.1 --gamma 0.9 --alpha 0.05 --alpha-w 0.1"""

_CHECKS = """\
# The question as flags, and your working from a file, a pipe or a paste (-)
echo 'mu = -0.5' | pgcalc check - --find update --state left --action -0.3 \\
    --alpha 0.01 --return 1

# The question as a file: the same givens in TOML, or any command's --json
pgcalc update --state left --action -0.3 --alpha 0.1 --return 1 --json >q.json
echo 'factor = 5' | pgcalc check q.json -"""

COMMANDS = {
    "update": _working(
        "The whole chain to the new parameters, for a step or an episode.",
        _UPDATES,
        "theta model actions sigma state x action episode reward gamma baseline w next-state alpha alpha-w return",
        _PLOT,
        long=True,
    ),
    "mu": _working(
        "The Gaussian's mean, in one state or in each.",
        "pgcalc mu --theta -0.5,0,0.5 --state left",
        "theta state states x features",
    ),
    "policy": _working(
        "The actions' probabilities, or the Gaussian density.",
        "pgcalc policy --preferences 2,1,0",
        "policy theta temperature actions sigma state x action preferences old-pi",
    ),
    "sample": _working(
        "Draw an action, and show where draws tend to fall.",
        "pgcalc sample --state left --z 1",
        "theta actions sigma state x z u seed mu pi plot",
        _PLOT,
    ),
    "grad-logpi": _working(
        "The score: the gradient of ln π(a|s).",
        "pgcalc grad-logpi --state left --action -0.3",
        "policy theta model actions sigma learn-sigma state x action mu pi",
    ),
    "return": _working(
        "The return at every step, or the n-step or λ-returns.",
        "pgcalc return --rewards 10,15 --gamma 0.9",
        "episode rewards gamma n-step lambda values dones from",
        long=True,
    ),
    "td-error": _working(
        "The TD error δ, and with --alpha-w the critic's step.",
        "pgcalc td-error --reward 1 --gamma 0.9 --value 0.5 --next-value 0.8",
        "x reward rewards gamma w values next-x terminal alpha-w value next-value",
        long=True,
    ),
    "advantage": _working(
        "Q - V for each action; along an episode, G - V or GAE.",
        "pgcalc advantage --q 400,300,200,100 --value 200\n"
        "pgcalc advantage --rewards 1,0,2 --values 0.5,1,1.5 --gamma 0.9 --lambda 0.8",
        "rewards gamma baseline q lambda normalize values dones returns pi return value from tolerance",
        long=True,
    ),
    "gradient": _working(
        "Each episode's estimate of ∇J, their mean and their variance.",
        "pgcalc gradient --episode left,-0.3,1 --episode right,0.4,2",
        "theta actions sigma states features episode gamma baseline credit normalize scores",
        long=True,
    ),
    "loss": _working(
        "A batch's loss: ratios, PPO's clip, value loss, entropy and KL.",
        "pgcalc loss --old-probs 0.4,0.5 --probs 0.6,0.45 --advantages 2,-1 --clip 0.2",
        "clip entropy-coef value-coef normalize returns advantages probs log-probs old-probs old-log-probs from plot "
        "tolerance",
        _PLOT._replace(help="Draw the clipped objective: bare, in the terminal; or to a PNG or SVG."),
        long=True,
    ),
    "solve": Command(
        _WORK,
        "Work problem files, or print a quiz's paper or key.",
        """echo '{"find": "mu", "state": "left"}' | pgcalc solve - --format table""",
        (_ANSWER, *_STANDARD, *_SHOWING, _STEPS, _QUIET, Option("paper", "", "Print the questions, not the working.")),
        (Argument("files", "Problem or quiz files; - is a pipe. A given's flag overrides each.", several=True),),
    ),
    "check": Command(
        _CHECK,
        "Mark an answer sheet, a class's spreadsheet or a quiz's export.",
        _CHECKS,
        (
            *_STANDARD,
            Option("variants", "FILE", "The variants.csv that issue wrote.", "Quiz"),
            Option("overrides", "FILE", "Marks set by hand: rows of student, part and marks.", "Quiz"),
            Option("feedback", "DIR", "Write a page for each student in this folder.", "Quiz"),
            _FORMAT._replace(metavar=f"{_FORMAT.metavar}|csv"),
            *_SHOWING[1:],
        ),
        (
            Argument("problem", "The problem or quiz file, or else give flags.", optional=True),
            Argument("answers", "A sheet, CSV or .xlsx; - is a pipe.", optional=True),
        ),
    ),
    "issue": Command(
        _CHECK,
        "Give each student a paper with their own numbers.",
        "pgcalc issue examples/quiz/quiz.toml --roster examples/quiz/roster.csv --out q",
        (
            Option("roster", "FILE", "The students: a CSV or .xlsx with an id column.", "Quiz"),
            Option("out", "DIR", "The folder for papers.tex, key.tex and variants.csv.", "Quiz"),
            Option("seed", "N", "The same seed draws the same numbers.", "Quiz"),
            _DIGITS,
        ),
        (Argument("quiz", "The quiz file."),),
        takes_givens=False,
    ),
    "practice": Command(
        _CHECK,
        "Set fresh questions and mark each part as you type it.",
        "pgcalc practice --topic softmax --seed 1",
        (
            Option("topic", "|".join(PRACTICE_TOPICS), "What to practise; left out, a mix.", "Problem"),
            Option("seed", "N", "The same seed sets the same problems.", "Problem"),
            Option("count", "N", "How many questions. Default 1, or all of your quiz.", "Problem"),
            Option("paper", "", "Print the questions without asking them, as any --format does.", "Problem"),
            Option("key", "", "Print the worked solutions to the paper with this seed.", "Problem"),
            *_SHOWING,
        ),
        (Argument("quiz", "Your own quiz file, in place of the built-in questions.", optional=True),),
        takes_givens=False,
    ),
    "theorem": _working(
        "The theorem on a small MDP, and what a baseline does.",
        "pgcalc theorem --env corridor --theta 0,0",
        "theta gamma baseline q pi env from",
        long=True,
        panel=_THEORY,
    ),
    "derive": Command(
        _THEORY,
        "Derive a formula line by line.",
        "pgcalc derive gaussian-mean",
        (_FORMAT, _JSON, _FRAGMENT),
        (Argument("topic", "What to derive.", choices=DERIVATIONS, optional=True),),
        takes_givens=False,
    ),
    "formulas": Command(
        _THEORY,
        "A revision sheet of the formulas and the algorithms' steps.",
        "pgcalc formulas actor-critic\n\npgcalc formulas course --format latex > sheet.tex",
        (_FORMAT, _JSON, _FRAGMENT),
        (Argument("topic", "What to print; left out, everything.", choices=_FORMULAS, optional=True),),
        takes_givens=False,
    ),
    "train": Command(
        _THEORY,
        "Run many episodes, and plot the learning curves.",
        "pgcalc train corridor --alpha 2^-13 --alpha 2^-14 --runs 5",
        (
            Option("alpha", "NUMBER", "The policy's step size. Repeat to compare several.", "Update", repeats=True),
            Option("episodes", "N", "Episodes in each run. Default 1000.", "Runs"),
            Option("runs", "N", "Runs for each step size. Default 20.", "Runs"),
            Option("max-steps", "N", "Cut an episode after this many steps. Default 1000.", "Runs"),
            _PLOT._replace(help="Also save the curves, as a PNG or an SVG."),
            *_SHOWING,
        ),
        (Argument("environment", "corridor, lane-keeping or an MDP file."),),
        common="theta gamma algorithm alpha alpha-w seed episodes runs max-steps plot json",
    ),
}

"""The questions of `return`, `td-error` and `advantage`."""

from dataclasses import replace

from pgcalc.errors import InputError, MissingGiven
from pgcalc.methods.batch_signals import AsAdvantage
from pgcalc.methods.discrete import Discrete, OwnRow
from pgcalc.methods.evaluating import CriticStep, Signals
from pgcalc.methods.heads import Parameter
from pgcalc.methods.signals import ActionValues, Signal
from pgcalc.question import cost, signals, targets
from pgcalc.question.actions import action_names, by_action
from pgcalc.question.algorithms import algorithm_along_rewards
from pgcalc.question.conventions import conventions_for, critic_learner
from pgcalc.question.critics import CRITIC_KEYS
from pgcalc.question.experience import listed_values
from pgcalc.question.ledger import Ledger
from pgcalc.question.needs import Needs
from pgcalc.question.policies import read_policy
from pgcalc.question.question import Outline
from pgcalc.question.returns import Experience, from_rewards


def _experience(givens: Ledger, along_rewards: bool = False) -> Experience:
    over_a_batch = "normalize" in givens or isinstance(givens.peek("baseline"), str)
    along_rewards = along_rewards or ("rewards" in givens and bool(listed_values(givens) or over_a_batch))
    return Experience(givens, along_rewards)


def _outline(run: Experience, signal: Signal, heading: str) -> Outline:
    parameters: list[Parameter] = list(filter(None, [run.critic.parameter]))
    if isinstance(signal, ActionValues) and signal.policy:
        parameters += signal.policy.parameters
    work = cost.numbers_worked(run.givens, run.batch, cost.size(parameters) // 4)  # read, and never changed
    return Outline(Signals(run.batch, signal, tuple(parameters)), (heading,), cost=work)


def return_(givens: Ledger) -> Outline:
    if not givens.any_of("rewards", "reward", "episode"):
        raise MissingGiven("rewards is missing. Give --rewards, such as --rewards 10,15, or an --episode.")
    givens.take("terminal")
    run = _experience(givens, along_rewards=True)
    if "lambda" in givens:
        return _outline(run, targets.lambda_returns(run), "λ-returns")
    if "n-step" in givens:
        return _outline(run, targets.n_step_returns(run), f"{givens.peek('n-step')}-step returns")
    return _outline(run, from_rewards(run), "Returns")


def td_error(givens: Ledger) -> Outline:
    run = _experience(givens)
    if not run.first.lone:
        return _outline(run, targets.td_errors(run), "TD errors")
    outline = _outline(run, signals.unless_stated(run, "delta", lambda: targets.td_errors(run)), "TD error")
    if "alpha-w" not in givens:
        return outline
    conventions = conventions_for(givens, run.batch, "actor-critic", critic_learns=True, timed=False)
    learner = critic_learner(run, conventions)
    assert isinstance(outline.plan, Signals)
    learned = {learner.parameter.name: givens.homes[learner.parameter.name]}
    plan = CriticStep(outline.plan, run.critic, learner)
    return replace(outline, plan=plan, conventions=conventions, learned=learned)


def _action_values(givens: Ledger, run: Experience) -> Signal:
    def policy() -> Discrete:
        if not givens.any_of("pi", "preferences", "theta"):
            raise MissingGiven("V is unknown. Give --value, or the policy as --pi, --preferences or --theta.")
        found = read_policy(givens, run.states, Needs.DISTRIBUTION)
        if not isinstance(found, Discrete) or isinstance(found, OwnRow) or len(found.actions) != len(actions):
            raise InputError(f"q has {len(actions)} entries, so the policy must give that many probabilities.")
        return found

    actions = action_names(givens, len(by_action(givens, "q")), "q")
    return signals.action_values(run, actions, policy)


def advantage(givens: Ledger) -> Outline:
    if "q" in givens:
        run = Experience(givens)
        return _outline(run, _action_values(givens, run), "Advantage")
    run = _experience(givens)
    if not givens.any_of(*CRITIC_KEYS, "baseline", "normalize", "advantages"):
        raise MissingGiven("advantage needs --q, or a return to compare with --value, --values, --w or --baseline.")
    algorithm = algorithm_along_rewards(givens, run.first.lone) if givens.any_of(*CRITIC_KEYS) else "reinforce"
    # A saved rollout holds its program's own advantages, which are what is in doubt.
    afresh = "rewards" in givens and bool(givens.any_of(*CRITIC_KEYS))
    signal = AsAdvantage(signals.read_signal(run, algorithm, afresh=afresh))
    heading = "Generalised advantage estimates" if "lambda" in givens.used else "Advantage"
    return _outline(run, signals.standardised(run, signal), heading)

"""The questions of `return`, `td-error` and `advantage`."""

from dataclasses import replace

from pgcalc.errors import InputError, MissingGiven
from pgcalc.methods.batch_signals import AsAdvantage
from pgcalc.methods.discrete import Discrete, OwnRow
from pgcalc.methods.evaluating import CriticStep, Signals
from pgcalc.methods.heads import Parameter
from pgcalc.methods.signals import ActionValues, Signal
from pgcalc.question import cost
from pgcalc.question.actions import action_names, by_action
from pgcalc.question.conventions import conventions_for, critic_learner
from pgcalc.question.critics import CRITIC_KEYS
from pgcalc.question.experience import listed_values, read_experience
from pgcalc.question.ledger import Ledger
from pgcalc.question.policies import Needs, read_policy
from pgcalc.question.question import Outline
from pgcalc.question.signals import SignalReader


def _reader(givens: Ledger, along_rewards: bool = False) -> SignalReader:
    over_a_batch = "normalize" in givens or isinstance(givens.peek("baseline"), str)
    along_rewards = along_rewards or ("rewards" in givens and bool(listed_values(givens) or over_a_batch))
    return SignalReader(givens, *read_experience(givens, along_rewards))


def _outline(reader: SignalReader, signal: Signal, heading: str) -> Outline:
    parameters: list[Parameter] = list(filter(None, [reader.critic.parameter]))
    if isinstance(signal, ActionValues) and signal.policy:
        parameters += signal.policy.parameters
    work = cost.numbers_worked(reader.givens, reader.batch, cost.size(parameters) // 4)  # read, and never changed
    return Outline(Signals(reader.batch, signal, tuple(parameters)), (heading,), cost=work)


def return_(givens: Ledger) -> Outline:
    if not givens.any_of("rewards", "reward", "episode"):
        raise MissingGiven("rewards is missing. Give --rewards, such as --rewards 10,15, or an --episode.")
    givens.take("terminal")
    reader = _reader(givens, along_rewards=True)
    if "lambda" in givens:
        return _outline(reader, reader.lambda_returns(), "λ-returns")
    if "n-step" in givens:
        return _outline(reader, reader.n_step_returns(), f"{givens.peek('n-step')}-step returns")
    return _outline(reader, reader.from_rewards(), "Returns")


def td_error(givens: Ledger) -> Outline:
    reader = _reader(givens)
    if not reader.first.lone:
        return _outline(reader, reader.td_errors(), "TD errors")
    outline = _outline(reader, reader.unless_stated("delta", reader.td_errors), "TD error")
    if "alpha-w" not in givens:
        return outline
    conventions = conventions_for(givens, reader.batch, "actor-critic", critic_learns=True, timed=False)
    learner = critic_learner(reader, conventions)
    assert isinstance(outline.plan, Signals)
    learned = {learner.parameter.name: givens.homes[learner.parameter.name]}
    plan = CriticStep(outline.plan, reader.critic, learner)
    return replace(outline, plan=plan, conventions=conventions, learned=learned)


def _action_values(givens: Ledger, reader: SignalReader) -> Signal:
    def policy() -> Discrete:
        if not givens.any_of("pi", "preferences", "theta"):
            raise MissingGiven("V is unknown. Give --value, or the policy as --pi, --preferences or --theta.")
        found = read_policy(givens, reader.states, Needs.DISTRIBUTION)
        if not isinstance(found, Discrete) or isinstance(found, OwnRow) or len(found.actions) != len(actions):
            raise InputError(f"q has {len(actions)} entries, so the policy must give that many probabilities.")
        return found

    actions = action_names(givens, len(by_action(givens, "q")), "q")
    return reader.action_values(actions, policy)


def advantage(givens: Ledger) -> Outline:
    if "q" in givens:
        reader = SignalReader(givens, *read_experience(givens))
        return _outline(reader, _action_values(givens, reader), "Advantage")
    reader = _reader(givens)
    if not givens.any_of(*CRITIC_KEYS, "baseline", "normalize", "advantages"):
        raise MissingGiven("advantage needs --q, or a return to compare with --value, --values, --w or --baseline.")
    signal = AsAdvantage(reader.of(reader.along_rewards() if givens.any_of(*CRITIC_KEYS) else "reinforce"))
    heading = "Generalised advantage estimates" if "lambda" in givens.used else "Advantage"
    return _outline(reader, reader.standardised(signal), heading)

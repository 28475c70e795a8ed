"""What a paper must say in words: the meaning of a given's symbol, and the conventions on which courses differ."""

# What follows a given's symbol, where the symbol alone would not tell a student what it is.
SYMBOLS = {
    "temperature": "is the temperature",
    "next-x": "holds the next state's features",
    "z": "is a standard normal draw",
    "u": "picks the first action whose running total of probability is above it",
    "rewards": "lists the rewards R₁, R₂ and so on, where R₁ follows the action at t = 0",
    "forever": "is paid at every step after those, for ever",
    "dones": "is 1 where that step ended its episode",
    "truncated": "is 1 where a time limit cut the episode short",
    "next-values": "lists the value of the state after each step",
    "taken": "lists the actions taken",
    "probs": "lists the probability of the action taken at each step",
    "ratios": "lists the ratios of new to old probability",
    "entropies": "lists the policy's entropy at each step",
    "returns": "lists the returns",
    "advantages": "lists the advantages",
    "baseline": "is the baseline",
    "average-reward": "estimates the average reward",
    "alpha-w": "is the critic's step size",
    "alpha-r": "is that estimate's step size",
    "trace": "is the decay of the actor's trace, which starts at 0",
    "trace-w": "is the decay of the critic's trace, which starts at 0",
    "clip": "is the clip range",
    "value-coef": "weights the value loss",
    "entropy-coef": "weights the entropy bonus",
    "kl-coef": "weights the penalty for leaving the reference policy",
    "gradient": "is the policy gradient",
    "fisher": "is the Fisher matrix",
    "damping": "is added along the Fisher matrix's diagonal",
    "max-kl": "is the KL divergence that the step may use up",
}
# Givens whose value is a word. The sentence stands in place of the given.
CHOICES = {
    ("baseline", "mean"): "The baseline is the mean of the batch's returns.",
    ("baseline", "leave-one-out"): "Each episode's baseline is the mean return of the others.",
    ("credit", "whole"): "Every step is weighted by its whole episode's return.",
    ("credit", "to-go"): "Every step is weighted by the return from then on.",
    ("normalize", "population"): "The batch's signals are standardised, with the variance taken over n.",
    ("normalize", "sample"): "The batch's signals are standardised, with the variance taken over n - 1.",
    ("reduce", "sum"): "The losses are summed over the batch, and not averaged.",
}
# By the kind of a step on the way to an answer.
CONVENTIONS = {
    "policy_loss": "The policy loss is the negative of the objective, averaged over the batch.",
    "value_loss": "The value loss is the mean squared error from the return or, with none given, from V plus the "
    "advantage. It has no factor of 1/2.",
    "kl": "The penalty is the mean of k - ln k - 1, where k is the reference probability over the present one.",
    "entropy": "Logarithms are natural.",
    "gradient_variance": "The variance is taken entry by entry, over the number of episodes.",
}

"""What people call each quantity, where that is not its own id, label or symbol."""

# Each word, and then its other spellings. One that stands in several rows is tried in each, in order.
SPELLINGS = """
theta θ parameter parameters param params | w ω omega | weight weights wt | mu μ mean | sigma σ sd std spread stdev
| variance var | pi π p P prob probs probability probabilities policy softmax sigmoid density pdf Pr chance chances
| entropy entropies ent H | h H z preference preferences pref prefs logit logits
| grad ∇ ∂ nabla gradient gradients grads derivative eligibility g wrt respect
| score scores psi ψ | ln log | exp e exps exponential exponentials exponentiate exponentiating
| sum Σ total Z denominator denom normaliser normalizer normalisation normalization partition
| x φ phi feature features feat hot onehot | expected E average avg expectation bar mean
| ratio ratios ρ rho r importance | reward r R rewards | G return returns ret R
| V v value values val vf | b baseline | Q q | delta δ td tde error errors err deltas
| target targets y | action a | advantage advantages adv Â A gae a | action A
| alpha α lr rate size stepsize | beta β | eta η
| gamma γ discount | lambda λ lam | decay fade | epsilon ε eps
| deviation deviations dev diff difference residual gap centred centered
| factor coefficient coeff coef scalar | standardised standardized normalised normalized norm whitened z
| surrogate surrogates surr | clip clipped clipping clamp clamped | unclipped cpi | min minimum smaller
| actor pg | critic | J objective obj | L | loss losses L | bonus penalty | kl divergence | square squares squared sq
| trace traces z e eligibility | temperature temp τ tau | tempered scaled | fraction share | natural nat npg
| ref reference | fisher F | inverse inv | determinant det | others loo rloo
| contribution contributions contributes | rho ρ | answer ans result
| change Δ d increment step changes | update updates
| new updated final after ' prime becomes | next successor | old initial current before original start
"""
# These say which version of a quantity is meant.
ROLES = ("change", "next", "new", "update", "old")
# Any name may have these.
FILLER = """the a an of for in at on to is are was be so and then thus hence therefore we i get gets got have has
    this that its it our my with vector matrix row entry component element function term terms state s t given gives
    giving here which equals about approximately roughly taken chosen sampled selected discounted linear gaussian hat
    frac estimate estimated equal as only just by both each all same still again simply one now finally batch other
    first second third fourth last st nd rd th ep episode group sample ppo grpo their per differential"""

# Each pattern, and the words that it stands for.
PHRASES = [
    (r"Â|A_?hat|^G ?- ?b$|^[aA][_^]\{?(?:π|pi)", " adv "),
    (r"((?:\br|ρ|ratio|clip\w*)(?:_\{?\w+\}?|\([^()]*\)+|[₀-ₜ\d])* ?)A(?![a-z])", r"\1 adv "),
    (r"Ā|A\u0304|A_?bar", " expected adv "),
    (r"(clip\w* ?\([^,]*),.*?\)", r"\1)"),
    (r"\bmin(?:imum)? ?\(.*\)", "min"),
    (r"Ã|A_?tilde", " standardised "),
    (r"(?<=\()(?:a ?= ?)?-?\d*\.\d+(?= ?[|)])", ""),  # π(0.8|s)
    (r"(?<=[_({])T\b|_T$", " terminal "),
    (r"(?<![\da-z-])(d?)th(?![a-z])", r"\1theta"),
    (r"(?i)\btd(?=target|err)", "td "),
    (r"^aG$", "α*G"),
    (r"[g∇]\u0303|\bg_?tilde", " natural grad "),
    (r"ĝ|\bg_?hat|(?i:^(?:the |my )?estimate$)", " grad J "),
    (r"⟨(\w+)⟩", r" expected \1 "),
    (r"\u0304|(?<=[Rrx])bar", " bar "),
    (r"(?:σ|sigma)(?:²|\^\{?2\}?|\*\*2|2| squared|_sq)", " variance sigma "),
    (r"(?i)(?:standard|std)[ ._]*dev\w*", " sd "),
    (r"(?i)(?:D_?\{?)?KL\}?(?: divergence)?", " kl "),
    (r"kl +[(\[] ?[^|‖∥, ]*old.*|forward +kl", "kl onward"),
    (r"kl +[(\[].*old.*|reverse +kl", "kl backward"),
    (r"kl +[(\[].*", "kl"),
    (r"(?i)\bmse\b", " value loss "),
    (r"(?i)leave.one.out|\bother \w+s\b", " others "),
    (r"\bDelta[ _]?(?=[^\W\d])|\bdelta[ _]?(?=theta|θ|w(?![a-z])|sigma|log)", "Δ"),
    (r"\bd(?= ?(?:ln|log)(?![ _(]*(?:σ|sigma)))|(?<=/)d|^d(?=.*/ ?d)", "∇"),
    (r"(?<![a-z])[tk] ?\+ ?1|ₜ₊₁|\^\{?\+|⁺", " next "),
    (r"(?<=\d):\d+|(?i:\w+-step|\bfull|monte.carlo|\bMC\b)|(?<=[GA_\d₀-₉}])(?:\^\{?\([\dn]\)\}?|⁽.⁾)", " horizon "),
    (r"\^\{?T\b|ᵀ|(?i:time.?step|step(?= \d))|(?<=[GAv_\d])\^\{?\(\w\)\}?", " "),
]

# Kinds of quantity; the words that a name for them needs; those that it may also have. Earlier rows come first.
# A name with ? means different things to different people, so by itself it fails nobody whose results are right.
MEANINGS = """
decay ?                  | trace decay    | factor lambda
theta_trace              | trace theta    | actor
w_trace                  | trace w        | critic
theta_trace              | trace actor    |
w_trace                  | trace critic   |
theta                    | theta          | actor weight mu pi action h
theta_sigma log_sigma    | theta sigma    | weight
w                        | w              | critic weight V
w                        | weight critic  | V
theta                    | weight actor   |
theta w ?                | weight         | pi mu action h
theta ?                  | actor          |
w ?                      | critic         |
mu signal_mean baseline  | mu             | theta pi action
variance signal_variance | variance sigma | pi G reward advantage
gradient_variance variance signal_variance | variance | pi G reward advantage grad J
log_sigma                | ln sigma       | theta
sigma signal_spread      | sigma          | theta deviation pi G reward advantage
pi                       | pi             | theta action
ref_probs                | pi ref         | action
log_pi                   | ln pi          | theta action
preferences tempered     | h              | theta action score
tempered                 | tempered       | h
grad_logpi_sigma         | grad sigma     | ln pi theta action score
grad_logpi factor        | grad ln pi     | theta action score mu weight actor h w
grad_entropy             | grad entropy   | theta h pi
slopes             | grad mu        | theta
slopes             | grad h         | theta
value_slopes x               | grad V         | w critic
gradient estimate        | grad expected  | J theta pi
direction                | grad natural   | theta
gradient estimate gradient_term grad_logpi ? | grad J | theta pi clip surrogate
estimate ?               | grad L         | theta clip surrogate
grad_logpi factor gradient gradient_term estimate ? | grad | theta ln action score mu weight actor h factor
grad_logpi factor preferences ? | score   | theta action factor mu
exp ?                    | exp            | h theta score
gradient objective signal_mean ? | expected |
sum return_total loss ?       | sum            | exp h
expected                 | expected x     | pi action weight
expected                 | sum pi x       | action b
x                        | x              | critic actor action
G value_target target n_step_return count | G              | sum reward lambda
n_step_return G target          | G horizon      | sum reward
n_step_return target G   | horizon        | target delta
reward G                 | reward         |
V                        | V              | w critic pi
baseline V               | b              | V others expected
baseline                 | expected others | G reward
average_reward baseline signal_mean | expected reward | b
signal_mean baseline ?   | expected G     | b
signal_mean ?            | expected advantage |
q                        | Q              | action
delta advantage          | delta          | advantage
target G value_target ?  | target         | delta G
value_target target G    | target V       | G critic
normalized advantage delta | advantage    | lambda others
n_step_advantage advantage delta | advantage horizon |
normalized               | standardised   | advantage G reward
alpha_w                  | alpha w        | change
alpha_w                  | alpha critic   | change w
alpha_w step_size        | beta           | critic
alpha step_size          | alpha          | theta actor change pi
alpha log_sigma step_size ? | eta         |
clip                     | epsilon        | clip
gamma                    | gamma          | factor
decay ?                  | decay          | factor trace lambda
deviation centered ?     | deviation      | action mu
factor ?                 | factor         | score
ratio                    | ratio          | pi reward theta weight
average_reward           | rho            |
log_ratio                | ln ratio       |
clipped_ratio            | clip ratio     |
unclipped                | ratio advantage |
clipped                  | clip advantage | ratio
clip_fraction            | clip fraction  |
unclipped                | unclipped      | surrogate J L
clipped clipped_ratio surrogate objective ? | clip | surrogate J
surrogate                | min            | surrogate J
surrogate gradient_term ? | contribution  |
surrogate objective ?    | surrogate      | J L expected
surrogate objective ?    | J              | expected pi theta
objective surrogate policy_loss ? | L clip | theta surrogate J expected
policy_loss objective ?  | L pi           |
policy_loss              | loss pi        | expected clip
policy_loss              | loss actor     | expected
loss policy_loss objective surrogate ? | loss surrogate | clip
value_loss value_error   | loss V         | expected
value_loss value_error   | loss critic    | expected
value_error value_loss ? | square delta   | V expected
loss objective surrogate sample_loss ? | L            | sum theta
loss sample_loss surrogate | loss           | sum theta
entropy                  | entropy        | pi expected theta
entropy entropy_term ?   | entropy bonus  |
entropy entropy_term ?   | entropy loss   |
kl_old_new               | kl onward      |
kl_new_old               | kl backward    |
kl kl_old_new kl_new_old ? | kl           |
kl                       | kl expected    |
kl kl_term ?             | kl bonus       |
inverse                  | inverse        | fisher
determinant              | determinant    | fisher
direction                | inverse grad   | fisher
theta_trace w_trace      | trace          | grad
answer ?                 | answer         |
"""

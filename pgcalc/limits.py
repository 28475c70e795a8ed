"""The largest input that pgcalc takes. Each limit sits far above an exam question."""

NUMBER_DIGITS = 100
NUMBER_EXPONENT = 300
# In the numerator or the denominator of a number such as 0.99^250.
EXACT_DIGITS = 4_000
NUMBER_OPERATIONS = 100
NESTING = 20
NAME_LENGTH = 80
VECTOR_ENTRIES = 1_000
ARRAY_ENTRIES = 25_000
EPISODE_STEPS = 20_000
# Time steps × the numbers that each one handles: parameters, or rewards in an n-step target.
WORK = 1_000_000
MDP_STATES = 50
MDP_ACTIONS = 10
MDP_PARAMETERS = 200
SYMBOLIC_TERMS = 16
FILE_BYTES = 1_000_000
FILE_VALUES = 100_000
CLASS_BYTES = 20_000_000
OUTPUT_BYTES = 1_000_000_000
PLACES = 20
SLIP_SEARCH_STEPS = 2_000
TRAINING_EPISODES = 20_000_000

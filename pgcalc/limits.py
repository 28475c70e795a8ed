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
# Time steps × the numbers that each one handles: parameters, actions, rewards in an n-step target, and a few more.
WORK = 300_000
# The most bits of precision, and the most for WORK × bits.
BITS = 40_000
WORK_BITS = 900_000_000
MDP_STATES = 50
MDP_ACTIONS = 10
MDP_PARAMETERS = 200
THEOREM_ACTIONS = 100
# States × actions × parameters.
THEOREM_WORK = 40_000
SYMBOLIC_TERMS = 16
SYMBOLIC_STEPS = 200
FILE_BYTES = 1_000_000
FILE_VALUES = 100_000
CLASS_BYTES = 20_000_000
SHEET_LINES = 1_000
SHEET_LINE_LENGTH = 10_000
SHEET_LENGTH = 100_000
OUTPUT_BYTES = 1_000_000_000
PLACES = 20
SLIP_SEARCH_STEPS = 2_000
BUG_SEARCH_STEPS = 100_000  # the same, where no parameters are updated
TRAINING_EPISODES = 20_000_000
MODEL_PARAMETERS = 50
# A formula's operations × its parameters, and the product of its nested exponents.
MODEL_SIZE = 2_000
MODEL_POWER = 1_000
NATURAL_PARAMETERS = 30
NESTED_DISCOUNTS = 100

"""The exit statuses, other than 0."""

WRONG_ANSWER = 1
BAD_INPUT = 2
INTERRUPTED = 130

#!/bin/sh
# REINFORCE in the corridor at three step sizes. Any arguments are passed on: try --plot corridor.png or --json.
pgcalc train corridor --theta -1.47,1.47 --alpha 2^-12 --alpha 2^-13 --alpha 2^-14 \
    --runs 100 --episodes 1000 --max-steps 1000 --seed 1 "$@"

"""Weighs the edits that give an answer against the chance that it is only a stray number."""

import math
import random
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from pgcalc.marking.diagnosis import Diagnosis
from pgcalc.marking.formulas import is_given
from pgcalc.marking.screen import Variant
from pgcalc.working import arrays

MOST_SLIPS = 3
# The odds on a slip, against a stray number, at which it is offered and at which it is stated.
_PERHAPS, _SURELY = 4, 50
_SELDOM = 0.001  # round numbers agree too easily, so to be stated a slip must also give about three figures
_FAR_OFF = 4.0  # an answer that is out by half its size comes of arithmetic this many times less often
_IN_PART = 0.1  # how much rarer a slip is in some entries only
_SECOND_ENTRY = 6  # a stray error moves its entries much alike, so a second one that agrees shows less than the first
# Where more than a few edits as common as this one give values close by, they may cover only this share of the numbers.
_FEW, _MOST_COVERED = 4, 0.05
_MOST_WEIGHED, _NEGLIGIBLE = 20, 0.1


class Match(NamedTuple):
    odds: float
    place: int  # among the screen's variants
    entries: tuple[int, ...]  # those that it explains; the others are right


class Search:
    def __init__(self, diagnosis: Diagnosis) -> None:
        self.diagnosis, self.screen = diagnosis, diagnosis.route.searched
        self.typed, self.right, self.old = diagnosis.typed, diagnosis.right, diagnosis.old
        self.estimates = self.screen.estimates(diagnosis.screening)

    def found(self, charged: frozenset[str]) -> list[Variant]:
        """The edits that give the answer to enough digits; any digits will do for one that was found before."""
        matches = sorted(self._matches(), key=lambda match: -match.odds)
        repeats = (self._variant(match) for match in matches if self.screen.slips[match.place][0] in charged)
        if again := [variant for variant in repeats if not variant.only and self.diagnosis.gives_it(variant)]:
            return again
        if sum(match.odds for match in matches) < _PERHAPS:
            return []
        weighed = [match for match in matches[:_MOST_WEIGHED] if match.odds > _NEGLIGIBLE and self._stands_out(match)]
        slips = self._distinct(weighed) if sum(match.odds for match in weighed) >= _PERHAPS else []
        if any(odds >= _PERHAPS and not variant.only for odds, variant in slips):
            slips = [slip for slip in slips if not slip[1].only]
        if sum(odds for odds, _ in slips[:MOST_SLIPS]) < _PERHAPS:
            return []
        best = slips[0][0]
        others = sum(odds for odds, _ in slips[1:]) + sum(match.odds for match in matches[_MOST_WEIGHED:])
        is_clear = best > 2 * others
        if len(slips) > 2 * MOST_SLIPS and not is_clear:
            return []  # round numbers let many edits meet at one value, and then it points to none of them
        return [variant for odds, variant in slips[:MOST_SLIPS] if 5 * odds >= best]

    def _variant(self, match: Match) -> Variant:
        variant = self.screen.variants[match.place]
        return variant if len(match.entries) == len(self.typed) else variant._replace(only=match.entries)

    def _matches(self) -> Iterator[Match]:
        diagnosis, typed, right = self.diagnosis, self.typed, self.right
        lift = _FAR_OFF if diagnosis.error > diagnosis.size / 2 else 1
        lifts = {tuple(typed): lift}
        off = tuple(at for at in typed if abs(typed[at] - right[at]) > diagnosis.unit(at) + float(diagnosis.widest))
        if 0 < len(off) < len(typed):
            is_rest_copied = all(right[at] == self.old[at] for at in typed if at not in off)
            lifts[off] = lift if is_rest_copied else lift * _IN_PART
        seen: set[int] = set()
        for entries, lift in lifts.items():
            for place in diagnosis.screened(self.estimates, entries):
                if place not in seen:
                    seen.add(place)
                    _, share = self.screen.slips[place]
                    yield Match(lift * share / self._chance(place, entries), place, entries)

    def _chance(self, place: int, entries: tuple[int, ...]) -> float:
        """That a stray number, up to twice as far off either way, comes as close to this variant as the answer does.

        Entries that are off by the same amount, as two probabilities are, count as one piece of evidence; but one
        that should not have moved at all is evidence of its own.
        """
        chances: dict[tuple[float, bool], float] = {}
        for at in entries:
            estimate = self.estimates[at][place]
            if gap := round(abs(estimate - self.right[at]), 9):
                window = max(self.diagnosis.unit(at) / 3, 2 * abs(estimate - self.typed[at]), gap * 1e-12)
                chances[gap, self.right[at] == self.old[at]] = window / (4 * gap)
        first, second, *_ = [*sorted(chances.values()), math.inf, math.inf]
        return min(1, first) * min(1, _SECOND_ENTRY * second)

    def _stands_out(self, match: Match) -> bool:
        """Rivals are counted in a quarter of the range that the chance is taken over."""
        columns = {at: self.estimates[at] for at in match.entries}
        reach = max(abs(column[match.place] - self.right[at]) for at, column in columns.items()) / 2
        most, slips = _FEW + _MOST_COVERED / (4 * self._chance(match.place, match.entries)), self.screen.slips
        near, share = self.diagnosis.within(self.estimates, dict.fromkeys(columns, reach)), slips[match.place][1]
        rivals = [place for place in near if slips[place][1] >= share]
        values = set()
        for place in rivals if len(rivals) > most else ():
            values.add(tuple([round(column[place], 9) for column in columns.values()]))
            if len(values) > most:
                return False
        return True

    def _distinct(self, matches: list[Match]) -> list[tuple[float, Variant]]:
        """Likeliest first, each with its odds. Edits that still agree on slightly different numbers are one slip."""
        replay, paper, step = self.diagnosis.replay, self.diagnosis.paper, self.diagnosis.attempt.step
        workings = [replay.lines(step, paper, self._variant(match).formula) for match in matches]
        true = {line.node: replay.roughly(line.node) for lines in workings for line in lines if is_given(line.node)}
        draw = random.Random(0)

        def moved(a: float) -> float:
            return a if a == 1 else a * draw.uniform(1, 1.02)

        others = {node: arrays.each(moved, value) for node, value in (true | paper.rough).items()}
        alike: dict[tuple[float, ...], list[Match]] = defaultdict(list)
        for match, lines in zip(matches, workings, strict=True):
            if values := replay.floats(lines, paper, others):
                answer = arrays.entries(values[step])
                alike[tuple(round(answer[at], 9) if at in match.entries else 0 for at in self.typed)].append(match)
        found = []
        for group in alike.values():
            if confirmed := next(filter(self.diagnosis.gives_it, map(self._variant, group)), None):
                odds, (_, place, entries) = sum(match.odds for match in group), group[0]
                is_sure = odds >= _SURELY and self._chance(place, entries) <= _SELDOM
                found.append((odds, confirmed._replace(is_sure=is_sure)))
        return sorted(found, key=lambda slip: -slip[0])

"""Finds a problem's quantities by name, by shape or by value."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from itertools import islice, permutations

from pgcalc.marking.marker import Marker
from pgcalc.marking.vocabulary import Name, Vocabulary
from pgcalc.problem.text import name_key
from pgcalc.sheets.candidates import STRAINED, Candidate, Indexes, Shape, costlier, entries_of
from pgcalc.sheets.headings import When
from pgcalc.sheets.quantities import Item, actions_of, items_of
from pgcalc.working.steps import Step

_MOST_ITEMS = 60
_PARAMETERS = ("theta", "w", "theta_sigma", "log_sigma", "sigma")
# For each role that a name states, the cost of reading it as each role that a quantity has.
_ROLE_COSTS = {
    "": {"": 0, "new": 1, "next": STRAINED},
    "old": {"": 0, "new": 2},
    "new": {"new": 0, "next": 0},
    "next": {"next": 0, "new": 0},
    "change": {"change": 0},
    "update": {"change": 0, "new": 0},
}
_BESIDE_AN_OLD_POLICY = {"new": {"": 0}, "old": {"": STRAINED}}  # the present one is then called new


class Catalogue:
    def __init__(self, marker: Marker) -> None:
        self.items = items_of(marker)
        self.by_kind: dict[str, list[Item]] = defaultdict(list)
        for item in self.items:
            self.by_kind[item.kind].append(item)
        actions = actions_of(marker.working)
        labels = {label for item in self.items for label in (*(item.step.labels or ()), item.state) if label}
        own = ((item.kind, name) for item in self.items if item.kind for name in item.names)
        self.vocabulary, self.actions = Vocabulary(labels | set(actions), own), set(map(name_key, actions))
        places = [step.place for step in marker.working.steps.values()]
        self.times = sorted({(place.episode or 0, place.t) for place in places if place.t is not None})
        self.length = 1 + max((t for _, t in self.times), default=0)
        self.compares = any(key.startswith("old-") for key in marker.working.givens)
        self.is_batch = not marker.working.givens.keys().isdisjoint(("returns", "advantages"))
        self.origin, self.counts_from_zero = 0, False

    def note_counting(self, indexes: set[int]) -> None:
        """A sheet that never says 0, but names one step past the last, counts time from 1. So do most for a batch."""
        self.counts_from_zero = 0 in indexes
        from_one = self.length in indexes or (self.is_batch and 1 in indexes)
        self.origin = 1 if from_one and not self.counts_from_zero else 0

    def _lag_cost(self, lag: int) -> int | None:
        """The cost of a time that is written this much later than pgcalc counts it."""
        return {0: self.origin, 1: 0 if self.origin else STRAINED}.get(lag)

    def _is_now(self, when: When, t: int | None) -> bool:
        return when.t is None or t is None or self._lag_cost(when.t - t) in (0, 1)

    def is_timely(self, item: Item, when: When) -> bool:
        in_episode = None in (when.episode, item.episode) or when.episode == item.episode
        return in_episode and self._is_now(when, item.step.place.t)

    def named(self, name: Name, when: When, about: set[str], shape: Shape | None) -> list[Candidate]:
        """Likeliest first. `about` holds the states and actions that were mentioned nearby."""
        found: list[Candidate] = []
        for kind in name.kinds:
            second = STRAINED if not name.loose and any(each.cost < STRAINED for each in found) else 0
            items, costs = self._near(kind, name, when), _ROLE_COSTS[name.role]
            if kind not in _PARAMETERS and not any(item.role in costs for item in items):
                is_rate = kind.startswith(("alpha", "grad", "factor"))  # as in "step size" and dμ
                costs = _ROLE_COSTS[""] if name.role != "change" or is_rate else {}
            elif kind not in _PARAMETERS and not kind.startswith("old_") and self.compares:
                costs = costs | _BESIDE_AN_OLD_POLICY.get(name.role, {})
            for item in (item for item in items if item.role in costs):
                for said in _ways_to_index(item, name):
                    if (cost := self._place_cost(item, name, said, when, about)) is not None:
                        parts = entries_of(item, shape, said, about, self.counts_from_zero)
                        found += costlier(list(parts), second + costs[item.role] + cost)
        return sorted(found, key=lambda each: (each.cost, not each.item.is_step))

    def _near(self, kind: str, name: Name, when: When) -> list[Item]:
        items = self.by_kind[kind]
        times = {index - back for index in (*name.indexes, when.t) if isinstance(index, int) for back in (0, 1)}
        if len(items) > _MOST_ITEMS and times:
            return list(islice((item for item in items if item.t is None or item.t in times), _MOST_ITEMS))
        return items[:_MOST_ITEMS]

    def _place_cost(self, item: Item, name: Name, said: Indexes, when: When, about: set[str]) -> int | None:
        """How well an item's time, episode and state suit the name and its heading; None if they are ruled out."""
        # A name may mention the action taken, where that picks out no entry.
        taken = None if any(item.taken in names for names in item.axes) else item.taken
        if said.get("episode", item.episode) != item.episode or said.get("state", taken) not in (item.state, taken):
            return None
        running = item.kind in _PARAMETERS and item.role == "new"  # after one step is before the next
        if "time" in said:
            cost = self._time_cost(item, name, said["time"], running)
        elif item.is_ahead and "state" not in said:
            cost = 0 if None not in (when.t, item.t) and self._is_now(when, item.t) else STRAINED
        elif self._is_now(when, item.t):
            cost = 0
        else:
            cost = 1 if running and self._is_now(when, (item.t or 0) + 1) else STRAINED
        if cost is None:
            return None
        if None not in (when.episode, item.episode) and when.episode != item.episode and "episode" not in said:
            cost += 1 if running else STRAINED
        states = about - self.actions - {"other"}
        elsewhere = states and item.state and item.state not in states and item.role != "next" and not said
        return cost + STRAINED if elsewhere else cost

    def _time_cost(self, item: Item, name: Name, index: int | str, running: bool) -> int | None:
        """θ₁ is θ after the first step, and a reward may be counted from either end of its step."""
        if not isinstance(index, int) or (item.shape and item.t is None and index and not running):
            return None
        if item.is_step and item.t is None and self.length > 1 and not running:  # it is of the whole batch
            return None
        shifts = [1] if running and not name.role else [0, 1] if running or item.kind == "reward" else [0]
        t = self.length - 1 if running and item.t is None else item.t or 0
        costs = [cost for shift in shifts if (cost := self._lag_cost(index - t - shift)) is not None]
        return min(costs) + len(item.shape[:1]) if costs else None  # a vector's index is sooner an entry

    def shaped(self, shape: Shape, when: When) -> list[Candidate]:
        """What a value with no name might be: anything of its shape that is worked out on the way to the results."""
        items = (item for item in self.items if item.is_on_the_way and self.is_timely(item, when))
        found = (each for item in islice(items, 10 * _MOST_ITEMS) for each in entries_of(item, shape, {}, set()))
        return list(islice((each._replace(cost=0) for each in found if each.moves), 2 * _MOST_ITEMS))

    @cached_property
    def _by_value(self) -> list[tuple[float, int, int]]:
        items = ((place, item) for place, item in enumerate(self.items) if item.kind != "z")
        return sorted((n, place, at) for place, item in items for at, n in enumerate(item.numbers) if n == n)

    def is_pair(self, first: str, second: str) -> bool:
        """Whether 1,2 is a vector of this problem, where 1.2 is nothing in it. Signs are left aside."""
        size, whole = float(f"{first}.{second}"), [float(first), float(second)]
        if self.valued(size, size) or self.valued(-size, -size) or second != str(int(second)):
            return False
        holders = (each.item for number in (whole[0], -whole[0]) for each in self.valued(number, number))
        return any(list(map(abs, item.numbers)) == whole for item in holders)

    def valued(self, low: float, high: float) -> list[Candidate]:
        """The entries whose true values lie between these, steps first."""
        start, end = bisect_left(self._by_value, (low,)), bisect_right(self._by_value, (high, len(self.items)))
        found = sorted(self._by_value[start : min(end, start + 10 * _MOST_ITEMS)], key=lambda each: each[1])
        return [Candidate(0, self.items[place], (at,)) for _, place, at in found[:_MOST_ITEMS]]

    def same_as(self, worked: Step) -> Item:
        """The step or sub-term that a student's formula spells out, as a - μ does; or else the formula itself."""
        item, uses = Item("", worked), set(worked.term.quantities())
        item.is_improvised = True
        alike = (each.item for each in self.valued(item.numbers[0], item.numbers[0]) if each.is_worked)
        return next(
            (each for each in alike if each.numbers == item.numbers and uses & set(each.step.term.quantities())), item
        )


def _ways_to_index(item: Item, name: Name) -> Iterator[Indexes]:
    slots = ["time", "episode", "state", "row", "column"][: 3 + len(item.shape)]
    ways = [name.indexes[:4], tuple(dict.fromkeys(name.indexes))[:4]]  # π(A₁|S₁) says one time twice
    if len(item.shape) == 2 and len(name.indexes) == 1 and name.indexes[0] in range(11, 100):
        ways.append(divmod(int(name.indexes[0]), 10))
    for indexes in dict.fromkeys(ways):
        yield from (dict(zip(chosen, indexes, strict=True)) for chosen in permutations(slots, len(indexes)))

"""The online learner against the paper's tables, stated as plainly as possible."""

import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from mil_hand_detection import _core


def splitmix64(state):
    while True:
        z = state = (state + 0x9E3779B97F4A7C15) % 2**64
        z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9 % 2**64
        z = (z ^ z >> 27) * 0x94D049BB133111EB % 2**64
        yield z ^ z >> 31


class Ball:
    """Table II."""

    def __init__(self, centre):
        self.centre, self.radius, self.history, self.right, self.wrong = centre, 0, [], 0, 0

    def distance(self, bag):
        return np.linalg.norm(bag - self.centre, axis=1).min(initial=np.inf)

    def is_right(self, bag, positive):
        return (self.distance(bag) <= self.radius) == positive

    def learn(self, bag, positive, weight, n_max, best_radius):
        self.history.append((self.distance(bag), positive, np.float32(weight)))
        if len(self.history) > n_max:  # the lightest goes; of equals the farthest old one, and of those the latest
            old = reversed(range(n_max))
            lightest = min(old, key=lambda i: (self.history[i][2], -self.history[i][0]))
            del self.history[lightest if self.history[lightest][2] <= self.history[-1][2] else -1]
        self.radius = best_radius(*map(np.array, zip(*self.history, strict=True)))[0]


class Tables:
    def __init__(self, selectors, balls, history, cache, seed, prior, best_radius):
        self.size, self.n_max, self.capacity, self.best_radius = balls, history, cache, best_radius
        self.pools, self.chosen = [[] for _ in range(selectors)], [None] * selectors
        self.right, self.wrong = np.full((2, selectors), float(prior))
        self.cache, self.seen, self.random = {}, 0, splitmix64(seed)

    def new_ball(self):
        return Ball(self.cache[next(self.random) % len(self.cache)])

    def select(self, pool, bag, positive, weight):
        """Table III."""
        for ball in pool:
            ball.learn(bag, positive, weight, self.n_max, self.best_radius)
            if ball.is_right(bag, positive):
                ball.right += float(np.float32(weight))
            else:
                ball.wrong += float(np.float32(weight))
        best = max(reversed(pool), key=lambda ball: ball.right - ball.wrong)
        worst = max(reversed(pool), key=lambda ball: ball.wrong / (ball.right + ball.wrong))
        if len(pool) < self.size:
            pool.append(self.new_ball())
        elif worst is not best:
            pool[pool.index(worst)] = self.new_ball()
        return best

    def update(self, bag, positive):
        """Table I."""
        for instance in bag if positive else ():
            self.cache[self.seen % self.capacity] = instance
            self.seen += 1
        if not self.cache:
            return
        self.pools = [pool or [self.new_ball()] for pool in self.pools]
        weight = 1
        for n, pool in enumerate(self.pools):
            self.chosen[n] = self.select(pool, bag, positive, weight)
            right = self.chosen[n].is_right(bag, positive)
            (self.right if right else self.wrong)[n] += weight
            error = self.wrong[n] / (self.right[n] + self.wrong[n])
            weight *= 1 / (2 * (1 - error)) if right else 1 / (2 * error)


def trained(bags, *sizes, **options):
    boost = _core.OnlineBoost(*sizes, **options)
    for bag, positive in bags:
        boost.update(bag, positive)
    return boost


def fingerprint(boost):
    return {name: array.tobytes() for name, array in boost.state().items()}


@pytest.mark.parametrize(
    ("seed", "balls", "history", "prior"), [(0, 2, 1, 1), (1, 5, 6, 3), (2, 19, 9, 2000), (3, 4, 99, 10)]
)
def test_every_step_follows_the_tables(instruction_set, make_bags, best_radius, seed, balls, history, prior):
    boost = _core.OnlineBoost(5, 3, balls, history, 30, seed, prior)
    tables = Tables(3, balls, history, 30, seed, prior, best_radius)
    for bag, positive in make_bags(seed, 60):
        boost.update(bag, positive)
        tables.update(bag, positive)
        centres, radii, alphas = boost.strong()
        np.testing.assert_allclose(alphas, np.log(tables.right / tables.wrong), rtol=1e-5, atol=1e-9)
        if tables.cache:
            np.testing.assert_array_equal(centres, [ball.centre for ball in tables.chosen])
            np.testing.assert_allclose(radii, [ball.radius for ball in tables.chosen], rtol=1e-5)


def test_worked_example(instruction_set):
    """One ball at 0 sees bags at 0 (+), 8 (-), 2 (+) and 1 (-). The last is wrong or makes the third wrong."""
    boost = _core.OnlineBoost(1, selectors=1, balls=2, history=9, cache=1, seed=0, prior=1)
    steps = []
    for bag, positive in ([[0]], True), ([[8]], False), ([[2]], True), ([[1]], False):
        boost.update(bag, positive)
        steps.append([part.item() for part in boost.strong()])
    np.testing.assert_allclose(steps, [[0, 0, np.log(2)], [0, 4, np.log(3)], [0, 5, np.log(4)], [0, 0.5, np.log(5)]])


def test_it_finds_what_only_positive_bags_hold(make_bags):
    centres, radii, alphas = trained(make_bags(0, 300, shift=4), 5, 20, 20, 50, 500, 0).strong()
    votes = [
        (alphas @ np.where(_core.nearest(centres, bag)[0] <= radii**2, 1, -1) > 0) == positive
        for bag, positive in make_bags(1, 200, shift=4)
        if len(bag)
    ]
    assert np.mean(votes) > 0.97


def test_nothing_is_learned_before_a_positive_instance():
    boost = trained([(np.ones((3, 2)), False), (np.ones((0, 2)), True)], 2, 4, 3, 5, 9, 0)
    assert fingerprint(boost) == fingerprint(_core.OnlineBoost(2, 4, 3, 5, 9, 0))
    assert not boost.strong()[2].any()


def test_the_seed_decides_the_model(make_bags):
    first, again, other = (fingerprint(trained(make_bags(0, 40), 5, 4, 6, 8, 50, seed)) for seed in (1, 1, 2))
    assert first == again != other


@pytest.mark.parametrize("stop", [0, 3, 40])
def test_restoring_and_going_on_equals_never_stopping(make_bags, stop):
    bags = make_bags(0, 80)
    stopped = trained(bags[:stop], 5, 4, 6, 8, 50, 1)
    restored = _core.OnlineBoost(5, 4, 6, 8, 50, seed=99, prior=1)
    restored.restore(stopped.state())
    for resumed in (restored, pickle.loads(pickle.dumps(stopped))):
        for bag, positive in bags[stop:]:
            resumed.update(bag, positive)
        assert fingerprint(resumed) == fingerprint(trained(bags, 5, 4, 6, 8, 50, 1))
    assert [a.shape for a in stopped.state().values()] == [a.shape for a in restored.state().values()]


def test_a_long_chain_of_selectors_keeps_its_weights_in_range():
    bags = [(np.full((1, 1), i % 2), bool(i % 2) != (i == 51)) for i in range(60)]
    boost = trained(bags, 1, 3000, 2, 4, 4, 0, prior=1e-15)
    boost.restore(boost.state())
    assert all(np.isfinite(part).all() for part in boost.strong())


def test_threads_take_turns(make_bags):
    step = max(make_bags(0, 20), key=lambda pair: pair[1] * len(pair[0]))
    boost = _core.OnlineBoost(5, 30, 20, 20, 50, 0)

    def work(_):
        boost.update(*step)
        _core.OnlineBoost(5, 30, 20, 20, 50, 0).restore(boost.state())

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(work, range(200)))
    assert fingerprint(boost) == fingerprint(trained([step] * 200, 5, 30, 20, 20, 50, 0))


def spoiled_states(state):
    yield state | {"extra": np.zeros(1)}
    for name, array in state.items():
        yield {key: value for key, value in state.items() if key != name}
        for wrong in (array[1:], array[None], array.astype(np.float16), array.tolist(), None):
            yield state | {name: wrong}
        if array.dtype.kind == "f":
            yield from (state | {name: np.full_like(array, value)} for value in (np.nan, np.inf))
        elif name != "random":
            yield state | {name: np.full_like(array, np.iinfo(array.dtype).max)}


@pytest.mark.filterwarnings("ignore:overflow")
def test_bad_states_and_bags_are_refused_and_change_nothing(make_bags):
    boost = trained(make_bags(0, 20), 5, 2, 3, 4, 10, 0)
    before = fingerprint(boost)
    for state in spoiled_states(boost.state()):
        with pytest.raises(ValueError):
            boost.restore(state)
    for bag in (np.full((2, 5), np.nan), np.ones((2, 4)), np.ones(5)):
        with pytest.raises(ValueError):
            boost.update(bag, True)
    assert fingerprint(boost) == before


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"length": 0}, "length"),
        ({"selectors": -1}, "selectors"),
        ({"balls": 1}, "balls"),
        ({"history": 2**40}, "history"),
        ({"cache": 0}, "cache"),
        ({"prior": np.nan}, "prior"),
        ({"selectors": 1000, "balls": 200, "history": 1000}, "512 MiB"),
    ],
)
def test_limits(changes, message):
    with pytest.raises(ValueError, match=message):
        _core.OnlineBoost(**{"length": 4, "selectors": 2, "balls": 2, "history": 2, "cache": 2, "seed": 0} | changes)

"""The default learner in plain NumPy, compared with the core after every bag.

The bags are few and small enough for the memory to keep them all, whole.
"""

from itertools import pairwise

import numpy as np
import pytest

from mil_hand_detection import _core

LENGTH, BALLS, POOL, NOISE, MIXING, SEED = 12, 6, 4, 0.3, 0.8, 5
SLOPE, PRIOR = 8, -3


class SplitMix:
    def __init__(self, state):
        self.state = state

    def below(self, count):
        z = self.state = (self.state + 0x9E3779B97F4A7C15) % 2**64
        z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9 % 2**64
        z = (z ^ z >> 27) * 0x94D049BB133111EB % 2**64
        return (z ^ z >> 31) % count

    def uniform(self):
        return (self.below(2**64) >> 11) / 2**53


def logistic(x):
    return 1 / (1 + np.exp(-x))


def unit(x):
    return x / np.linalg.norm(x, axis=-1, keepdims=True)


def ranked(values, among):
    return np.flatnonzero(among)[np.argsort(-values[among], kind="stable")]


def bag_gradients(odds, marks, prior, warm_up):
    """The log likelihood's gradient for one bag, and the scores of its negative and of its positive part."""
    target, weight = np.zeros(len(odds)), np.zeros(len(odds))
    negative, positive, unknown = (ranked(odds + prior, marks == mark) for mark in (-1, 1, 0))
    weight[negative], weight[negative[:8]] = 1, 4
    target[positive], weight[positive] = 1, 48 / max(len(positive), 4)
    witnesses = unknown[: min(8, (len(unknown) + 3) // 4)]
    weight[unknown[16:]], weight[witnesses], target[witnesses] = 0.3, 4, 1
    gradient = weight * (target - logistic(odds))
    gradient[unknown] += warm_up * (1 - logistic(odds[unknown] + 2) - gradient[unknown])
    scores = [odds[part[:4]].mean() if len(part) else np.nan for part in (negative, [*positive, *unknown])]
    return gradient, scores


class Reference:
    def __init__(self):
        table, self.random, self.steps = SplitMix(0), SplitMix(SEED), 0
        sums = np.reshape([table.uniform() for _ in range(3 * (2**15 + LENGTH))], (-1, 3)).sum(axis=1)
        self.noise = (sums - 1.5) * 2 * NOISE / LENGTH**0.5
        self.marked, self.open, self.negative = [], [], []

    def take(self, state):
        """The core's balls, so that rounding does not add up. A ball is a row: centre, edge, vote."""
        self.balls = np.c_[state["centres"].reshape(BALLS, -1), state["edges"], state["votes"]].astype(float)
        self.means, self.momenta, self.moments = (
            state[name].reshape(BALLS, -1).astype(float) for name in ("means", "momenta", "spreads")
        )
        self.terms, self.ages, self.balance = state["worths"].astype(float), state["ages"].copy(), state["threshold"][0]

    def respond(self, x):
        responses = np.maximum(SLOPE * (self.balls[:, :-2] @ x.T - self.balls[:, -2:-1]), 0)
        return responses, PRIOR + self.balls[:, -1] @ responses

    def update(self, x, positive, marks, prior):
        is_open = positive and 1 not in marks
        kept = (marks == 0) == is_open
        x, marks, prior = unit(x[kept]), marks[kept], prior[kept] * is_open
        byte = np.abs(x).max(axis=1, keepdims=True) / 127
        memory = self.open if is_open else self.marked if positive else self.negative
        memory.append((np.round(x / byte) * byte, marks, prior))
        if len(self.marked) < 6 and (len(self.open) < 6 or not self.negative):
            return
        for step in range(4):
            bags, sides = [], [True, False, True, False]
            if step == 0:
                bags.append((x, marks, prior))
                sides.remove(positive)
            for side in sides:
                memory = self.negative or self.marked
                if side:
                    drawn = self.random.below(len(self.marked) + len(self.open))
                    memory = self.marked if drawn < len(self.marked) else self.open
                bags.append(memory[self.random.below(len(memory))])
            self.step(bags, may_select=step < 2)

    def step(self, bags, may_select):
        self.steps += 1
        clean, marks, prior = map(np.concatenate, zip(*bags, strict=True))
        parts = [slice(*ends) for ends in pairwise(np.cumsum([0, *(len(bag[0]) for bag in bags)]))]
        x, warm_up = self.augmented(clean.copy(), marks), 1 - min(self.steps / 600, len(self.open) / 96)

        def gradients():
            odds = self.respond(x)[1]
            each, scores = zip(*(bag_gradients(odds[p], marks[p], prior[p], warm_up) for p in parts), strict=True)
            return np.concatenate(each), np.transpose(scores)

        gradient, (negative, positive) = gradients()
        excess = np.nanmean(logistic(negative - self.balance)) - 6 * np.nanmean(logistic(self.balance - positive))
        self.balance = max(self.balance + 0.02 * excess, PRIOR / 2)

        idle = ranked(-self.terms, (self.ages > 400) & (self.terms < self.terms.mean() / 4))
        vacant = [*np.flatnonzero(self.ages == 0), *idle]
        if may_select and vacant:
            self.select(vacant[0], clean, x, gradient)
        self.refine(x, gradients()[0])

    def augmented(self, x, marks):
        for i in range(len(x)):
            if (other := self.random.below(len(x))) != i and marks[other] == -1:
                x[i] = unit(x[i] + MIXING * self.random.uniform() * x[other])
        return x + [self.noise[self.random.below(2**15) :][:LENGTH] for _ in x]

    def select(self, ball, clean, x, gradient):
        """A round of boosting: the centre and edge whose response best fits the gradient."""
        totals = np.abs(gradient).cumsum()
        pool = [clean[np.searchsorted(totals, totals[-1] * self.random.uniform())] for _ in range(POOL)]
        candidates = [(centre, edge) for centre in pool for edge in (0.4, 0.5, 0.6, 0.7, 0.8, 0.9)]
        responses = np.array([np.maximum(SLOPE * (x @ centre - edge), 0) for centre, edge in candidates])
        best = np.argmax((responses @ gradient) ** 2 / (1 + (responses**2).sum(axis=1)))
        self.balls[ball] = *candidates[best][0], candidates[best][1], 0.3 * np.sign(responses[best] @ gradient)
        self.ages[ball] = 1

    def refine(self, x, gradient):
        """An Adam step for every ball, with the centres kept on the sphere; then the running means."""
        responses, weights = self.respond(x)[0], np.where(np.abs(gradient) < 1e-3, 0, gradient) / len(x)
        for k in np.flatnonzero(self.ages):
            ball, age = self.balls[k], self.ages[k]
            inwards = weights * (responses[k] > 0) * SLOPE * ball[-1]
            along = inwards @ x - (inwards @ x @ ball[:-2]) * ball[:-2]
            own = np.r_[along, -inwards.sum(), weights @ responses[k]]
            self.moments[k] += max(0.01, 1 / age) * (np.r_[(along**2).mean(), own[-2:] ** 2] - self.moments[k])
            self.momenta[k] += max(0.1, 1 / age) * (own - self.momenta[k])
            rates = np.array([0.003, 0.003, 0.015]) / (np.sqrt(self.moments[k]) + 1e-6)
            ball += np.repeat(rates, [LENGTH, 1, 1]) * self.momenta[k]
            ball[:-2], ball[-2] = unit(ball[:-2]), np.clip(ball[-2], -1, 1)
            recent = max(0.005, 4 / (age + 3))
            self.means[k] += recent * (ball - self.means[k])
            self.terms[k] += recent * (abs(ball[-1]) * responses[k].mean() - self.terms[k])
            self.ages[k] += 1


@pytest.mark.parametrize("mapped", [1.0, 0.5, 0.0], ids=["maps", "mixed", "presence only"])
def test_the_core_is_the_reference(mapped, instruction_set):
    rng, reference = np.random.default_rng(0), Reference()
    boost = _core.SoftBoost(LENGTH, BALLS, POOL, NOISE, MIXING, SEED)
    for index in range(160):
        positive, x, marks = index % 2 == 0, rng.normal(size=(24, LENGTH)), np.repeat([1, 0, -1], [5, 2, 17])
        x[:5, 0] += 4 * positive
        if not positive or rng.random() >= mapped:
            marks[:] = positive - 1
        example = x.astype(np.float32), positive, marks, rng.uniform(0, 3, 24).astype(np.float32)
        reference.take(boost.state())
        reference.update(*example)
        assert boost.update(*example)

        state = boost.state()
        assert (state["counters"][0], state["ages"].tolist()) == (reference.random.state, reference.ages.tolist())
        np.testing.assert_allclose(state["centres"].reshape(BALLS, -1), reference.balls[:, :-2], atol=1e-4)
        np.testing.assert_allclose(np.c_[state["edges"], state["votes"]], reference.balls[:, -2:], atol=1e-4)
        np.testing.assert_allclose(state["means"].reshape(BALLS, -1), reference.means, atol=1e-4)
        np.testing.assert_allclose(state["threshold"][0], reference.balance, atol=1e-4)
    assert reference.ages.max() > 400

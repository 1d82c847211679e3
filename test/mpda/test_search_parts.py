import numpy as np
import pytest

from odrace_ros.compiled.rng import seeded
from odrace_ros.mpda import Stop, generate
from odrace_ros.mpda.annealing import Walk, wander
from odrace_ros.mpda.budget import Budget
from odrace_ros.mpda.de_eda import SCHEMES, Population, random_key, sample_umda
from odrace_ros.mpda.ledger import new_books, open_books
from odrace_ros.mpda.moves import SHARES, neighbours_of
from odrace_ros.mpda.roster import greedy, plan_of
from odrace_ros.mpda.schedule import schedule_of


def population(solver, **changes):
    scheme = SCHEMES[solver]._replace(**changes)
    made = Population(generate(4, 6, 2, "lab"), scheme, Budget(Stop()), np.random.default_rng(0))
    made.randomise()
    return made


@pytest.mark.parametrize("vehicles", [6, 70])
@pytest.mark.parametrize("move", SHARES)
def test_after_each_kind_of_move_the_ledger_agrees_with_the_decoder(move, vehicles):
    problem = generate(vehicles, 12, 4)
    ledger, trial = new_books(problem, greedy(problem, 4, 0))
    best = open_books(problem.site, ledger, trial)
    before = ledger.finish.copy()
    walk = Walk(ledger, trial, ledger.roster.copy(), neighbours_of(problem), np.array([move]))
    wander(problem.site, walk, seeded(1, "moves"), 500, 0.05, 3, best)
    assert (ledger.finish != before).any()
    assert schedule_of(problem, plan_of(problem, ledger.roster, False)).finish_times == pytest.approx(
        ledger.finish[:12]
    )
    assert np.array_equal(trial.roster.crews, ledger.roster.crews)
    assert np.array_equal(trial.finish, ledger.finish)


def test_random_keys_are_ranks():
    assert random_key(np.array([[0.4, -2, 7, 0.5], [2, 0, 3, 1]])).tolist() == [[1, 0, 3, 2], [2, 0, 3, 1]]


def test_umda_samples_the_shares_of_the_selected():
    selected = np.array([[[0, 1, 2]]] * 3 + [[[1, 2, 0]]], np.int16)
    plans = np.empty((4000, 1, 3), np.int16)
    sample_umda(selected, np.random.default_rng(0).random(plans.shape), plans)
    assert (np.sort(plans) == [0, 1, 2]).all()
    assert np.bincount(plans[:, 0, 0], minlength=3) / 4000 == pytest.approx([0.75, 0.25, 0], abs=0.03)


@pytest.mark.parametrize(("solver", "evaluations"), [("de-eda", 170), ("eda", 70), ("de-rand", 100), ("de-best", 100)])
def test_a_generation_costs_what_table_1_says(solver, evaluations):
    made = population(solver)
    made.generation()
    assert made.budget.evaluations == 100 + evaluations


def test_the_decisive_factor_picks_the_base_of_the_mutation():
    rows = np.arange(100)
    best, rand = population("de-best", scaling=0), population("de-rand", scaling=0)
    assert (best.mutants(rows) == best.plans[0]).all()
    bases = (rand.mutants(rows)[:, None] == rand.plans).all(axis=(2, 3)).argmax(axis=1)
    assert len(set(bases)) > 40
    assert (bases != rows).all()


def test_the_restart_keeps_only_the_best():
    made = population("de-eda", eda=False, de=False, patience=2)
    before = {plan.tobytes() for plan in made.plans[1:]}
    best = made.plans[0].tobytes()
    made.generation()
    assert made.budget.evaluations == 100
    made.generation()
    after = {plan.tobytes() for plan in made.plans}
    assert best in after
    assert not before & after

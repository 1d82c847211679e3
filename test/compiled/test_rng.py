from scipy import stats

from odrace_ros.compiled.records import blank
from odrace_ros.compiled.rng import RNG, below, bits, normal, seeded, uniform


def test_the_generator_is_splitmix64():
    rng = blank(RNG)
    assert [bits(rng), bits(rng)] == [0xE220A8397B1DCDAF, 0x6E789E6AA1B965F4]


def test_draws_follow_their_distributions():
    rng = seeded(1, "test")
    assert stats.kstest([uniform(rng) for _ in range(5000)], "uniform").pvalue > 0.01
    assert stats.kstest([normal(rng) for _ in range(5000)], "norm").pvalue > 0.01
    assert {below(rng, 3) for _ in range(100)} == {0, 1, 2}


def test_seeds_and_streams_differ():
    assert len({uniform(seeded(seed, stream)) for seed in (0, 1) for stream in "ab"}) == 4

"""Rules files."""

import pickle

import fewest
import numpy as np
import pytest


def pancakes(n):
    return fewest.Rules.load("examples/pancake.few", n=n)


def test_explore_counts_and_lists():
    found = pickle.loads(pickle.dumps(pancakes(5))).explore()
    assert (found.counts, found.states, found.eccentricity) == ([1, 4, 12, 35, 48, 20], 120, 5)
    assert [state for distance, state in pancakes(5).states() if distance == 5][
        :10
    ] == found.farthest
    assert "<svg" in found._repr_svg_()


@pytest.mark.parametrize(
    "start", [[2, 1, 0], (2, 1, 0), np.array([2, 1, 0]), {"stack": range(2, -1, -1)}]
)
def test_a_start_takes_many_forms(start):
    found = pancakes(3).solve(start, count=True)
    assert (found.plan, found.ways, found.end) == (["flip 3"], 1, {"stack": [0, 1, 2]})


def test_no_plan_is_none_and_a_limit_is_stopped():
    with pytest.warns(match="range"):
        assert fewest.Rules.load("examples/a-to-b.few", a=4, b=42).solve() is None
    with pytest.raises(fewest.Stopped) as caught:
        fewest.Rules.load("examples/hanoi.few").solve(max_cost=5)
    stopped = pickle.loads(pickle.dumps(caught.value))
    assert (stopped.reason, stopped.lower_bound) == ("max-cost", 6)
    with pytest.raises(fewest.Stopped) as caught:
        pancakes(9).explore(max_cost=2)
    assert caught.value.counts == [1, 8, 56]


def test_tables_batches_and_work_folders(tmp_path):
    rules, rng = pancakes(7), np.random.default_rng(0)
    assert rules.table(tmp_path / "table") == 5040
    queries = [(rng.permutation(7), None) for _ in range(20)]
    expected = [rules.solve(start) for start, _ in queries]
    assert (
        rules.solve_all(queries) == rules.solve_all(queries, table=tmp_path / "table") == expected
    )
    assert rules.explore(work_dir=tmp_path / "work", memory="1M") == rules.explore()


def test_errors_in_rules_raise_value_error():
    with pytest.raises(ValueError, match="rules:2"):
        fewest.Rules.parse("state n: 0..9\nmove up { m += 1 }")
    with pytest.raises(ValueError, match="zero"):
        fewest.Rules.parse("state n: 0..9\nmove up { n = 1 / n }").explore()
    with pytest.raises(ValueError, match="parameter"):
        fewest.Rules.load("examples/pancake.few", m=3)
    with pytest.raises(ValueError, match="permutation"):
        pancakes(3).solve([0, 0, 1])


def test_ranges_that_cut_moves_off_are_named():
    rules = fewest.Rules.parse("state n: 0..5\nmove up { n += 2 }")
    assert (rules.explore().cut_by, rules.explore().eccentricity) == (["n"], 2)
    with pytest.warns(match="the range of `n` cut moves off") as caught:
        assert rules.solve(to=3) is None
    assert caught[0].filename == __file__


def test_options_say_how_files_are_read(tmp_path):
    path = tmp_path / "sign.few"
    path.write_bytes(b"param row\nstate n: 0..2\nmove up { n += 1 }\ngoal row[0][n] == '\xe9'\n")
    (tmp_path / "row").write_bytes(b".\xe9\n")
    with pytest.raises(ValueError, match=r'options={"encoding": "windows-1252"}'):
        fewest.Rules.load(path, row=tmp_path / "row")
    rules = fewest.Rules.load(path, row=tmp_path / "row", options={"encoding": "windows-1252"})
    assert pickle.loads(pickle.dumps(rules)).solve().cost == 1
    with pytest.raises(ValueError, match="not an option"):
        fewest.Rules.load(path, options={"coding": "utf-8"})


def test_a_keyword_that_names_a_parameter_sets_it():
    text = "param options\nparam encoding\nstate n: 0..options + encoding\nmove up { n += 1 }"
    assert fewest.Rules.parse(text, set={"options": 3}, encoding=4).explore().states == 7
    with pytest.raises(ValueError, match="give it one: `encoding=VALUE`"):
        fewest.Rules.parse(text, set={"options": 3})
    with pytest.raises(ValueError, match="give a parameter of that name in `set`"):
        fewest.Rules.parse(text, options=3, encoding=4)


def test_values_and_limits_are_checked():
    endless = []
    endless.append(endless)
    for start in (endless, object(), [0.5, 1, 2], [2**70, 1, 2], [float("nan")] * 3):
        with pytest.raises(ValueError, match=r"nested|not a"):
            pancakes(3).solve(start)
    for name, value in [("max_cost", -1), ("time", "soon"), ("memory", -1), ("threads", 0)]:
        with pytest.raises(ValueError, match=name):
            pancakes(3).solve(**{name: value})
    assert pancakes(3).solve("stack=[1,0,2]", max_states=1e6, time=60.5, memory=2e9).cost == 1


def test_estimates(tmp_path):
    gaps = fewest.Rules.load("examples/pancake-gaps.few", n=7)
    stack = [4, 1, 6, 0, 3, 5, 2]
    plain = gaps.solve(stack, estimate="none", count=True)
    with pytest.warns(UserWarning, match="rests on the file's estimate"):
        written, plans = gaps.solve(stack, count=True), gaps.plans(stack)
    assert (written, written.assumes, plain.assumes) == (plain, "estimate", None)
    assert (len(plans), plans[0].plan) == (plain.ways, plain.plan)
    assert gaps.plans(stack, limit=1, estimate="derived", work_dir=tmp_path) == plans[:1]
    assert len(list(tmp_path.iterdir())) == 1
    assert gaps.solve(stack, after=plain.plan[:2], estimate="none").plan == plain.plan[2:]
    assert gaps.explore(verify=True).states == 5040
    with pytest.raises(ValueError, match="not a kind of estimate"):
        gaps.solve(estimate="manhattan")


def test_a_plan_that_is_not_proved_best_has_its_bound():
    tiles = fewest.Rules.load("examples/sliding-tiles.few", height=5, width=5)
    board = [
        2,
        24,
        19,
        14,
        3,
        16,
        11,
        6,
        10,
        5,
        7,
        20,
        17,
        1,
        4,
        9,
        0,
        22,
        15,
        13,
        18,
        12,
        21,
        8,
        23,
    ]
    near = tiles.solve(board, suboptimal=2)
    assert not near.optimal and near.lower_bound <= 82 <= near.cost <= 2 * near.lower_bound
    with pytest.raises(fewest.Stopped) as raised:
        tiles.solve(board, max_states=400_000)
    best = pickle.loads(pickle.dumps(raised.value)).best
    assert best.lower_bound == raised.value.lower_bound
    assert tiles.solve(board, after=best.plan).cost == 0


def test_a_collection_gives_each_level_its_result(tmp_path):
    (tmp_path / "levels").write_text("; a\n#####\n#@$.#\n#####\n\n#$.#\n\n#####\n#@.$#\n#####\n")
    solved = dict(fewest.Rules.solve_each("examples/sokoban.few", "level", tmp_path / "levels"))
    assert solved["a"].plan == ["R"] and solved["3"] is None
    assert isinstance(solved["2"], ValueError) and "levels:6" in str(solved["2"])


def test_states_are_counted_to_the_goal():
    line = fewest.Rules.parse("state x: 0..5; move up { x += 1 }; goal x == 2")
    assert line.explore(to_goal=True).unsolvable == 2
    assert line.states(to_goal=True)[-1] == (2, {"x": 0})

//! What is recognised as a walk, dominance, and the choice between tiles and a loop.

use super::dominance::dominated;
use crate::base::Budget;
use crate::rules::Rules;

#[test]
fn fewer_broken_walls_dominate_more_unless_the_goal_wants_them() {
    for (goal, expected) in [("", vec![vec![1, 2], vec![2], vec![]]), ("&& broken == 2", vec![])] {
        let rules = Rules::parse(&format!(
            "const MAP = [[(r * c) % 3 == 1 for c in 0..20] for r in 0..20]
            state at: cell(MAP); state broken: 0..3
            move step(d in steps(4)) {{ at += d; broken += MAP[at] }}
            goal at == [19, 19] {goal}"
        ));
        let instance = rules.unwrap().0;
        let walk = instance.walk(&instance.starts, false, &Budget::unlimited()).ok().unwrap();
        assert_eq!(dominated(&walk, walk.goals.as_ref().unwrap()), expected);
    }
}

#[test]
fn a_snake_is_left_to_the_loop() {
    for (wall, engine) in [("0", "bit-parallel"), ("r % 2 && c != (r % 4 == 1) * 399", "dense BFS")]
    {
        let rules = Rules::parse(&format!(
            "const MAP = [[{wall} for c in 0..400] for r in 0..401]
            state at: cell(MAP)
            move step(d in steps(4)) {{ at += d; require !MAP[at] }}
            goal at == [400, 0]"
        ));
        let answer = rules.unwrap().solve().run().unwrap();
        assert!(answer.engine.starts_with(engine), "{}", answer.engine);
    }
}

#[test]
fn long_strides_over_a_map_of_many_symbols_are_a_walk() {
    let rules = Rules::parse(
        "const MAP = [[\".#SE~\"[(r + 3 * c) % 5] for c in 0..500] for r in 0..500]
        state at: cell(MAP)
        move go(d in steps(4), n in 1..=12) { for _ in 0..n { at += d; require MAP[at] != '#' } }",
    );
    let instance = rules.unwrap().0;
    let walk = instance.walk(&instance.starts, false, &Budget::unlimited()).ok().unwrap();
    assert_eq!(walk.modes[0].steps.len(), 48);
}

//! Dense arrays against lists, which are their plain twins.

use std::hash::BuildHasher;

use super::{Builtin, Data, Elements, operations};

fn listed(shape: &[usize], numbers: &mut impl Iterator<Item = i64>) -> Data {
    match shape {
        [] => Data::Number(numbers.next().unwrap()),
        [len, inner @ ..] => {
            Data::array((0..*len).map(|_| listed(inner, numbers)).collect()).unwrap()
        }
    }
}

fn assert_alike(dense: &Data, list: &Data) {
    let facts =
        |it: &Data| (it.size(), it.depth(), it.cols(), it.flat(), it.items().map(Elements::len));
    assert_eq!((dense, facts(dense)), (list, facts(list)));
    assert_eq!(dense.buffer().bounds(), list.buffer().bounds());
    let hasher = foldhash::fast::FixedState::default();
    assert_eq!(hasher.hash_one(dense), hasher.hash_one(list));
}

#[test]
fn a_dense_array_behaves_as_a_list() {
    assert_eq!(size_of::<Data>(), 16);
    let mut rng = fastrand::Rng::with_seed(1);
    for _ in 0..2000 {
        let shape: Vec<usize> = (0..rng.usize(1..=3))
            .map(|axis| rng.usize(1..=if axis == 1 { 40 } else { 5 }))
            .collect();
        let (len, shift) = (shape.iter().product(), rng.u32(..64));
        let numbers: Vec<i64> = (0..len).map(|_| rng.i64(..) >> shift).collect();
        let mut dense = Data::dense(numbers.iter().copied().collect(), &shape[1..]);
        let mut list = listed(&shape, &mut numbers.into_iter());
        assert_alike(&dense, &list);
        assert_alike(&dense.map(&mut |it| it / 300), &list.map(&mut |it| it / 300));
        let other = listed(&shape[rng.usize(..shape.len())..], &mut (0..).map(|_| rng.i64(-1..=1)));
        assert_eq!((dense.cmp(&other), dense == other), (list.cmp(&other), list == other));

        let path: Vec<usize> = (0..rng.usize(..=4)).map(|_| rng.usize(..4)).collect();
        match [&dense, &list].map(|it| it.element(path.clone())) {
            [Some(dense), Some(list)] => assert_alike(&dense, &list),
            [dense, list] => assert_eq!(dense, list),
        }
        let (index, wanted) = (rng.usize(..=shape[0]), rng.choice(list.flat()).unwrap());
        let look = |it: Elements| it.number(index);
        assert_eq!(dense.items().map(look), list.items().map(look));
        for builtin in [Builtin::Count, Builtin::FindAll, Builtin::Find, Builtin::Contains] {
            let call =
                |it: &Data| operations::builtin(builtin, &[it.clone(), Data::Number(wanted)]);
            assert_eq!(call(&dense), call(&list));
        }
        for builtin in [Builtin::Min, Builtin::Max, Builtin::DistinctRows] {
            let call = |it: &Data| operations::builtin(builtin, std::slice::from_ref(it));
            assert_eq!(call(&dense), call(&list));
        }
        let cuts = [0; 2].map(|_| rng.usize(..=shape[0]));
        let [one, two] = [&dense, &list].map(|it| {
            let items = it.items().unwrap();
            let [head, tail] = [items.slice(0..cuts[0]), items.slice(cuts[1]..shape[0])];
            head.join(tail).map_or(Data::concat(&[head, tail]), Elements::to_data).unwrap()
        });
        assert_alike(&one, &two);
        dense.items_mut().unwrap().reverse();
        list.items_mut().unwrap().reverse();
        assert_alike(&dense, &list);
    }
}

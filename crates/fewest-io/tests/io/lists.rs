//! Queries, scenarios, lists of cells and the judge's tokens.

use fewest::grid::{Direction, Distance, Stance};
use fewest_io::Input;
use fewest_io::map::MapView;

use crate::text::saved_forms;
use crate::{assert_refused, costs, read};

pub fn open_map() -> MapView {
    MapView::new(read("......\n".repeat(5), &costs()).unwrap())
}

#[test]
fn route_queries_come_in_many_dialects() {
    for text in [
        "1 2 3 4\n0 5 4 0\n",
        "Morning runs\n\n# comment\n1,2 3,4\n(0, 5) (4, 0)\n",
        ",0,1,2,3\n0,1,2,3,4\n1,0,5,4,0\n",
        "\t0\t1\t2\t3\n0\t1\t2\t3\t4\n1\t0\t5\t4\t0\n",
        ",a,b,c,d\n0,1.0,2.0,3.0,4.0\n1,\"0\",5,4,0\n",
        "sep=;\n1,0;2,0;3,0;4,0\n0;5;4;0\n;;;\n",
        "x=2,y=1 x=4,y=3\ny=0,x=5 4,0\n",
        "x1,y1,x2,y2\n2,1,4,3\n5,0,0,4\n",
        "x0 y0 x1 y1\n2 1 4 3\n5 0 0 4\n",
        "id;Goal row;Goal col;start_y;start_x;remark\n7;3;4;1;2;\n8;4;0;0;5;far away\n",
        "version 1\n0\tmy map.map\t6\t5\t2\t1\t4\t3\t2,83\n\n0 m.map 6 5 5 0 0 4 6.66\n",
    ] {
        for bytes in saved_forms(text) {
            let routes = Input::from_bytes("q", bytes)
                .parse(|text| open_map().route_queries(text, &mut Vec::new()));
            let routes = routes.unwrap_or_else(|error| panic!("{text}{error}"));
            assert_eq!(routes.pairs, [Some(((1, 2), (3, 4))), Some(((0, 5), (4, 0)))], "{text}");
        }
    }
}

#[test]
fn a_bad_query_is_never_skipped() {
    for (text, words) in [
        ("#DIV/0!,2,3,4\n1,2,3,4\n", "line 1: `#DIV/0!,2`"),
        ("a,b,c,d\n1,2,3,4\n#N/A,#N/A,#N/A,#N/A\n", "line 3"),
        ("O 2 3 4\n1 2 3 4\n", "line 1"),
        ("1 2 3 4\n1 2 3\n", "line 2: expected"),
        ("r1,c1,r2,c2,via\n1,2,3,4,5\n", "line 2: expected"),
        ("0,1,2,3\n1,2,3,4\n", "a header or a query"),
        ("5 0 1 1\n", "you mean 0,5"),
        ("version 1\n0 m.map 5 6 0 0 1 1 1.41\n", "5 wide and 6 high"),
    ] {
        assert_refused(open_map().route_queries(text, &mut Vec::new()), words);
    }
}

#[test]
fn headings_may_be_left_out() {
    let pair: (Stance, Stance) = ((1, 2).into(), ((3, 4), Direction::West).into());
    for text in ["1 2 3 4 W", "1,2,any 3,4,west", "h2,x2,y2,h1,x1,y1\nw,4,3,,2,1"] {
        assert_eq!(
            open_map().drive_queries(text, &mut Vec::new()).unwrap().pairs,
            [Some(pair)],
            "{text}"
        );
    }
    assert_refused(open_map().drive_queries("1 2 Q 3 4 W", &mut Vec::new()), "not a heading");
}

#[test]
fn a_scenario_agrees_to_the_digits_that_it_prints() {
    let agrees = |length: &str, cost: Option<f64>| {
        let routes = open_map()
            .route_queries(&format!("version 1\n0 m 6 5 0 0 1 1 {length}"), &mut Vec::new());
        routes.unwrap().published.unwrap()[0].agrees(cost.map(Distance::Real))
    };
    let root = Some(2f64.sqrt());
    assert!(agrees("1.41", root) && agrees("1.41421356", root) && agrees("0", None));
    assert!(!agrees("1.42", root) && !agrees("1.41421456", root) && !agrees("1.41", None));
}

#[test]
fn a_list_of_cells_follows_its_header() {
    let map = open_map();
    for text in ["1,2\n3,4+5\n", "x,y\n2,1\n4,3\n", "name,col,row\ndock,2,1\nlift,4,3\n"] {
        let cells = map.points(text, &mut Vec::new(), |words, _| Ok(map.source(words)?.cell));
        assert_eq!(
            cells.unwrap().iter().map(|it| it.entry).collect::<Vec<_>>(),
            [(1, 2), (3, 4)],
            "{text}"
        );
    }
}

#[test]
fn a_header_alone_lists_no_cells() {
    let error = open_map().points("name,x,y\n", &mut Vec::new(), |_, _| Ok(())).unwrap_err();
    assert!(error.to_string().contains("lists no cells"), "{error}");
}

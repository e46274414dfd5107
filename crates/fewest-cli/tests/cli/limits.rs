//! Limits hold in every phase, and a run that reaches one ends with status 3.

use std::fs::{self, File};
use std::process::{Output, Stdio};

use serde_json::json;

use crate::support::{Ended, Scratch, program, wait_until};

/// Runs `line` with `--memory`, and asserts that the process never took over 30 MiB more.
#[track_caller]
fn within_memory(scratch: &Scratch, line: &str, mebibytes: u64) -> Ended {
    let mut command = scratch.command(&format!("{line} --memory {mebibytes}M"));
    let file = |name| File::create(scratch.path(name)).unwrap();
    let mut child = command.stdout(file("out")).stderr(file("err")).spawn().unwrap();
    let mut peak = 0;
    // The peak that `wait4` gives would include this process's memory from before the `exec`.
    wait_until(|| {
        let status = fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap();
        if let Some(line) = status.lines().find_map(|line| line.strip_prefix("VmHWM:")) {
            peak = line.trim().trim_end_matches(" kB").parse::<u64>().unwrap() >> 10;
        }
        child.try_wait().unwrap().is_some()
    });
    assert!(peak < mebibytes + 30, "{line}: {peak} MiB");
    let status = child.wait().unwrap();
    Output { status, stdout: scratch.read("out"), stderr: scratch.read("err") }.into()
}

/// Runs `line` with a limit on its address space.
fn within_address_space(scratch: &Scratch, line: &str, mebibytes: u64) -> Ended {
    let script = format!("ulimit -v {}; exec \"$0\" --threads 2 {line}", mebibytes << 10);
    scratch.in_shell(&script)
}

/// A scratch folder with `edges.in`, an input of the largest size for problem 1753.
fn with_edges() -> Scratch {
    let scratch = Scratch::awkward();
    let edge = |number: u32| {
        format!("{} {} 1\n", number % 20_000 + 1, (number + 1 + number / 20_000) % 20_000 + 1)
    };
    let edges: String = (0..300_000).map(edge).collect();
    scratch.write("edges.in", format!("20000 300000\n1\n{edges}"));
    scratch
}

#[test]
fn searches_stay_within_the_memory_limit() {
    let scratch = Scratch::awkward();
    scratch.write("queries", "1 16\n".repeat(100_000));
    scratch.write("grid", format!("[{}0]", "0,".repeat(2_000_000)));
    scratch.write("grid.few", "param g\nstate n: 0..2\ngoal true");
    for line in [
        "solve many-ways.few --set n=30000 --count",
        "solve examples/dslr.few --queries queries",
        "explore line.few --set n=1000000 --json",
        "explore parts.few --time 3",
        "solve examples/hanoi.few --set discs=17 --time 5",
    ] {
        let ended = within_memory(&scratch, line, 16);
        assert!(matches!(ended.status, Some(0 | 3)), "{line}: {}", ended.err);
    }
    within_memory(&scratch, "solve grid.few --set g=@grid", 16).with_status(3);
    assert_eq!(within_memory(&scratch, "solve slide.few", 100).with_status(1).out, "no solution\n");
}

#[test]
fn inputs_and_outputs_stay_within_the_memory_limit() {
    let scratch = with_edges();
    scratch.write("long.in", format!("100\n{}", "20000\n".repeat(100)));
    scratch.write("knights.in", format!("100000\n{}", "8\n0 0\n1 2\n".repeat(100_000)));
    for (line, mebibytes) in
        [("long-output.few long.in", 16), ("7562 knights.in", 20), ("1753 edges.in", 4)]
    {
        let stopped = within_memory(&scratch, &format!("judge {line} --json"), mebibytes);
        assert_eq!(stopped.with_status(3).json(), json!({"status": "stopped", "reason": "memory"}));
    }
    let knights = within_memory(&scratch, "judge 7562 knights.in", 70).with_status(0);
    assert!(knights.out == "1\n".repeat(100_000));
}

#[test]
fn stress_skips_inputs_that_do_not_fit() {
    let scratch = Scratch::awkward();
    let judge = format!("{} judge huge-input.few", program().display());
    let line = format!("stress huge-input.few --memory 4M --time 3 --time-limit 60 -- {judge}");
    scratch.run(&line).with_status(0).telling(&["skipped", "memory"]);
}

#[test]
fn a_search_goes_on_without_the_abstractions_that_do_not_fit() {
    let scratch = Scratch::awkward();
    let line = "solve examples/sliding-tiles.few --set height=7 --set width=7 --time 100";
    let stopped = within_memory(&scratch, &format!("{line} --set tiles=@tiles-7x7.txt"), 20);
    assert!(stopped.with_status(3).out.contains("no plan costs less than"));
}

#[test]
fn moves_that_take_too_much_memory_to_compile_run_as_bytecode() {
    let scratch = Scratch::new();
    let moves = "move m(i in 0..3000) { x = (x * (i + 3) + i) % 100000 }";
    scratch.write("many.few", format!("state x: 0..100000\n{moves}\ngoal x == 7"));
    let line = "solve many.few --engine compiled --stats";
    within_memory(&scratch, line, 2).with_status(0).telling(&["as bytecode"]);
    within_memory(&scratch, line, 200).with_status(0).telling(&["compiled"]);
}

#[test]
fn an_address_space_that_is_too_small_is_a_limit() {
    let scratch = with_edges();
    scratch.write("map", format!("{}\n", ".".repeat(3000)).repeat(3000));
    scratch.write("queries", "0 0 1 1\n".repeat(2_000_000));
    within_address_space(&scratch, "explore deep.few --set n=1000000", 400).with_status(3);
    // A thread that has started may run out of memory before the next one is refused.
    let threads = "explore deep.few --set n=9 --threads 500";
    let err = within_address_space(&scratch, threads, 400).with_status(3).err;
    assert!(err.contains("lower `--threads`") || err.contains("out of memory"), "{err}");
    for line in [
        "generate huge-input.few --size max",
        "judge 1753 edges.in",
        "route map --queries queries",
        "field map --from 0,0 --flee 1.2 --nearest nearest.npy",
    ] {
        for mebibytes in [70, 100] {
            within_address_space(&scratch, line, mebibytes).with_status(3).telling(&["memory"]);
        }
    }
}

#[test]
fn a_checker_without_memory_gives_the_verdict_fail() {
    let scratch = with_edges();
    scratch.write("mine.out", "0\n");
    let line = "check 1753 edges.in mine.out mine.out report.xml -appes --json";
    let ended = within_address_space(&scratch, line, 70).with_status(3);
    assert!(ended.err.starts_with("FAIL the ") && ended.json()["verdict"] == "FAIL", "{ended:?}");
    assert!(String::from_utf8(scratch.read("report.xml")).unwrap().contains("\"fail\""));
}

#[test]
fn a_search_notices_the_time_while_it_chooses_tables() {
    let scratch = Scratch::awkward();
    let line = "solve examples/sliding-tiles.few --set height=7 --set width=7 --estimate derived";
    let line = format!("{line} --set tiles=@tiles-7x7.txt --time 3");
    // Only a search that stops by itself has a bound to give.
    scratch.run(&line).with_status(3).telling(&["allow more `--time`"]);
}

#[test]
fn time_ends_work_that_does_not_look_at_the_clock() {
    let scratch = Scratch::new();
    let line = "solve examples/dslr.few --queries - --time 100ms --json";
    let mut waiting = scratch.command(line).stdin(Stdio::piped()).spawn().unwrap();
    let _open_pipe = waiting.stdin.take();
    let stopped = Ended::from(waiting.wait_with_output().unwrap()).with_status(3).json();
    assert_eq!(stopped["reason"], "time");
}

#[test]
fn time_covers_reading() {
    let scratch = Scratch::new();
    let slow = "state n: 0..2\nstart(i in 0..1000000) { for j in 0..1000000 { n = 0 } }\ngoal true";
    scratch.write("slow.few", slow);
    let stopped = scratch.run("solve slow.few --time 200ms --json").with_status(3).json();
    assert!(stopped["reason"] == "time" && stopped["lower_bound"] == 0);

    let mut waiting =
        scratch.command("explore - --time 100ms").stdin(Stdio::piped()).spawn().unwrap();
    let _open_pipe = waiting.stdin.take();
    assert_eq!(waiting.wait().unwrap().code(), Some(3));
}

#[test]
fn the_layer_past_the_cost_limit_is_not_built() {
    let line = "explore examples/pancake.few --set n=14 --max-cost 3 --max-states 5000";
    assert_eq!(Scratch::new().json(line)["reason"], "max-cost");
}

#[test]
fn thin_layers_on_the_disk_give_the_counts_of_memory() {
    let scratch = Scratch::awkward();
    let line = "explore deep.few --set n=300";
    assert_eq!(scratch.json(&format!("{line} --work-dir work --memory 1M")), scratch.json(line));
}

#[test]
fn limits_hold_inside_compiled_loops_and_tiles() {
    let scratch = Scratch::new();
    scratch.write("in", "");
    let numbers = "state x: 0..1 << BITS; move a { x = (5 * x + 1) % (1 << BITS) }
        move b cost COST { x = (x + 77) % (1 << BITS) }; output { print(reached) }";
    for rules in [
        numbers.replace("BITS", "28").replace("COST", "1"),
        numbers.replace("BITS", "26").replace("COST", "x % 2"),
        numbers.replace("BITS", "26").replace("COST", "x % 1000"),
        "state at: [0..2000; 2]; state t: 0..250; goal t == 3 && at == [1999, 1999]
        move step(d in steps(4)) { at += d; t = (t + 2) % 250 }; move wait { t = (t + 4) % 250 }"
            .into(),
        "output { for i in 0..50_000_000 { print(i) } }".into(),
    ] {
        scratch.write("long.few", rules);
        let ended = scratch.run("judge long.few in --engine compiled --time 50ms");
        ended.with_status(3).telling(&["time"]);
        within_memory(&scratch, "judge long.few in --time 2", 1).with_status(3);
    }
}

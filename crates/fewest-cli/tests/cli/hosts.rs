//! `explore --hosts`, with real processes on loopback.

use std::net::TcpListener;
use std::sync::atomic::{AtomicU16, Ordering::Relaxed};

use crate::support::{Ended, Running, SPACES, Scratch, wait_until};

/// Lists free ports in the file `hosts`. They lie below those that the system hands out itself.
pub fn list_hosts(scratch: &Scratch, count: usize) {
    static TAKEN: AtomicU16 = AtomicU16::new(0);
    let port =
        || 12_000 + (std::process::id() % 60) as u16 * 300 + TAKEN.fetch_add(1, Relaxed) % 300;
    let free = std::iter::repeat_with(|| format!("127.0.0.1:{}", port()))
        .filter(|host| TcpListener::bind(host).is_ok());
    scratch.write("hosts", free.take(count).collect::<Vec<_>>().join("\n"));
}

fn start(scratch: &Scratch, line: &str, rank: usize) -> Running {
    scratch.start(&format!("{line} --hosts hosts --rank {rank}"))
}

/// What rank 0 prints; the others must succeed in silence.
#[track_caller]
pub fn together(scratch: &Scratch, line: &str, count: usize) -> String {
    list_hosts(scratch, count);
    let all: Vec<Running> = (0..count).map(|rank| start(scratch, line, rank)).collect();
    let mut ends: Vec<Ended> = all.into_iter().map(Running::wait).collect();
    assert!(ends.iter().all(|ended| ended.status == Some(0)), "{line}: {ends:?}");
    assert!(ends[1..].iter().all(|ended| ended.out.is_empty()));
    ends.remove(0).out
}

#[test]
fn one_to_four_processes_give_what_one_does() {
    let scratch = Scratch::with_spaces();
    for (number, space) in SPACES.into_iter().enumerate() {
        let line = format!("explore {space}");
        let expected = scratch.out(&line);
        for count in 1..=4 {
            assert_eq!(together(&scratch, &line, count), expected, "{space} on {count}");
        }
        let on_disk = format!("{line} --work-dir work{number} --memory 256K");
        assert_eq!(together(&scratch, &on_disk, 2 + number % 3), expected, "{on_disk}");
    }
}

#[test]
fn processes_with_other_parameters_refuse_each_other() {
    let scratch = Scratch::new();
    list_hosts(&scratch, 2);
    let both = [0, 1].map(|rank| {
        start(&scratch, &format!("explore examples/pancake.few --set n={}", 6 + rank), rank)
    });
    both.into_iter().for_each(|one| drop(one.wait().with_status(2).telling(&["n=6", "n=7"])));
}

#[test]
fn a_peer_that_never_starts_is_named() {
    let scratch = Scratch::new();
    list_hosts(&scratch, 2);
    for (rank, absent) in [(0, "rank 1"), (1, "rank 0")] {
        let alone = start(&scratch, "explore examples/pancake.few --peer-timeout 200ms", rank);
        alone.wait().with_status(3).telling(&[absent, "did not start"]);
    }
}

#[test]
fn a_lost_or_frozen_peer_stops_the_others_and_a_restart_goes_on() {
    let (scratch, mut rng) = (Scratch::new(), fastrand::Rng::with_seed(8));
    let line = "explore examples/pancake.few --set n=10 --json";
    let expected = scratch.out(line);
    let line = format!("{line} --work-dir work --peer-timeout 3s");
    for (signal, cause, bytes) in [
        ("KILL", "lost", rng.u64(1000..300_000)),
        ("STOP", "rank 1", rng.u64(1_500_000..2_000_000)),
    ] {
        list_hosts(&scratch, 3);
        let [first, mut victim, last] = [0, 1, 2].map(|rank| start(&scratch, &line, rank));
        wait_until(|| {
            scratch
                .path("work/rank-1/fewest.states")
                .metadata()
                .is_ok_and(|file| file.len() > bytes)
        });
        victim.signal(signal);
        let ends = [first, last].map(|other| other.wait().with_status(3));
        assert!(ends.iter().any(|ended| ended.err.contains(cause)), "{ends:?}");
        assert_eq!(ends[0].json()["reason"], "peer");
    }
    assert_eq!(together(&scratch, &line, 3), expected);
}

#[test]
fn a_bad_list_is_refused() {
    let scratch = Scratch::new();
    scratch.write("hosts", "127.0.0.1:7100\n127.0.0.1\n");
    scratch.refuses("explore examples/dslr.few --hosts hosts --rank 0", &["hosts:2", "host:port"]);
    list_hosts(&scratch, 1);
    scratch.refuses("explore examples/dslr.few --hosts hosts --rank 1", &["--rank"]);
}

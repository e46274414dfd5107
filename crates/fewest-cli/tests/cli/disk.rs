//! `explore --work-dir`.

use std::fs;
use std::process::Command;

use crate::support::{Ended, SPACES, Scratch, program, wait_until};

fn stored_bytes(scratch: &Scratch, folder: &str) -> u64 {
    scratch.path(&format!("{folder}/fewest.states")).metadata().map_or(0, |file| file.len())
}

#[test]
fn the_disk_gives_what_memory_does() {
    let scratch = Scratch::with_spaces();
    for (number, space) in SPACES.into_iter().chain(["examples/pancake.few --set n=9"]).enumerate()
    {
        let expected = scratch.out(&format!("explore {space}"));
        for memory in ["256K", "1G"] {
            let line = format!("explore {space} --work-dir work{number}{memory} --memory {memory}");
            assert_eq!(scratch.out(&line), expected, "{line}");
            assert_eq!(scratch.out(&line), expected, "{line}, once finished");
        }
    }
}

#[test]
fn a_run_resumes_after_a_kill_at_any_moment() {
    let (scratch, mut rng) = (Scratch::with_spaces(), fastrand::Rng::with_seed(6));
    for (folder, space) in [("ranked", "examples/hanoi.few --set discs=9"), ("hashed", "wide.few")]
    {
        let expected = scratch.out(&format!("explore {space} --work-dir whole-{folder}"));
        let (line, total) = (
            format!("explore {space} --work-dir {folder} --memory 256K"),
            stored_bytes(&scratch, &format!("whole-{folder}")),
        );
        let mut kills = 0;
        for eighth in 0..8 {
            let (mut running, moment) =
                (scratch.start(&line), rng.u64(total * eighth / 8..total * (eighth + 1) / 8));
            wait_until(|| stored_bytes(&scratch, folder) >= moment);
            std::thread::sleep(std::time::Duration::from_micros(rng.u64(0..5000)));
            running.child().kill().unwrap();
            kills += usize::from(running.wait().status.is_none());
        }
        assert!(kills > 0);
        assert_eq!(scratch.out(&line), expected);
    }
}

#[test]
fn a_full_disk_leaves_the_checkpoint_whole() {
    let (scratch, line) = (Scratch::new(), "explore examples/pancake.few --set n=8");
    // A cap on the size of files stands in for a small disk.
    let capped = format!("trap '' XFSZ; ulimit -f 100; exec \"$0\" {line} --work-dir work --json");
    let output = Command::new("sh")
        .args(["-c", &capped])
        .arg(program())
        .current_dir(scratch.path(""))
        .output();
    let stopped = Ended::from(output.unwrap()).with_status(3).json();
    assert_eq!((&stopped["reason"], &stopped["counts"][4]), (&"disk".into(), &1191.into()));
    assert_eq!(scratch.out(&format!("{line} --work-dir work")), scratch.out(line));
}

#[test]
fn a_damaged_or_foreign_checkpoint_is_refused_and_left_alone() {
    let (scratch, mut rng) = (Scratch::new(), fastrand::Rng::with_seed(7));
    let line = "explore examples/pancake.few --set n=7 --work-dir work";
    scratch.out(line);
    scratch.refuses(&line.replace("n=7", "n=6"), &["fewest.checkpoint", "n=7"]);
    scratch.refuses(&format!("{line} --from [1,0,2,3,4,5,6]"), &["another start"]);
    for name in ["work/fewest.checkpoint", "work/fewest.states"] {
        let whole = scratch.read(name);
        for trial in 0..12 {
            let (mut bytes, place) = (whole.clone(), rng.usize(0..whole.len()));
            if trial % 2 == 0 {
                bytes.truncate(place)
            } else {
                bytes[place] ^= 1 << rng.u8(0..8)
            }
            scratch.write(name, &bytes);
            scratch.refuses(line, &[name, "damaged"]);
            assert_eq!(scratch.read(name), bytes);
        }
        scratch.write(name, whole);
    }
}

#[test]
fn a_folder_serves_one_run_and_keeps_other_files() {
    let (scratch, line) =
        (Scratch::new(), "explore examples/pancake.few --set n=12 --work-dir work");
    fs::create_dir(scratch.path("work")).unwrap();
    scratch.write("work/notes.txt", "mine");
    let running = scratch.start(line);
    wait_until(|| stored_bytes(&scratch, "work") > 0);
    scratch.refuses(line, &["another run"]);
    drop(running);
    scratch.run(&format!("{line} --max-cost 3")).with_status(3);
    assert_eq!(scratch.read("work/notes.txt"), b"mine");
}

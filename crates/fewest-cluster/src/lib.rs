//! Shares an exploration among processes, on timely dataflow.
//!
//! This crate serves the `fewest` command, and is not a public interface: its items may change in
//! any release. Every connection is authenticated by a shared secret, and none is encrypted.

mod authentication;
mod dataflow;
mod liveness;
mod meeting;

use std::path::PathBuf;
use std::time::Duration;

use fewest::rules::{Exploration, Explore};
use fewest::{Error, Watch};

/// The processes of one run.
pub struct Cluster {
    /// Each one's `host:port`.
    pub hosts: Vec<String>,
    /// This one's place among them.
    pub rank: usize,
    /// How long another may take to start, or may stay silent.
    pub patience: Duration,
    /// What each process must prove that it knows.
    pub secret: Vec<u8>,
    /// The file that holds the secret, for messages.
    pub secret_file: PathBuf,
}

/// Why a shared exploration has no result, or stopped short of one.
#[derive(Debug)]
pub enum Failure {
    /// The exploration itself failed, or the processes disagree on what to explore.
    Error(Error),
    /// A process never came; the text says which.
    Absent(String),
}

/// What this process ends with.
pub struct Report {
    /// The same in every process.
    pub exploration: Exploration,
    /// Which process was lost, if that stopped it.
    pub lost: Option<String>,
    /// The bytes of successors that this process sent.
    pub bytes_sent: u64,
}

impl Cluster {
    /// Meets the other processes, and explores with them. Its connections and their threads last
    /// until this process ends.
    pub fn explore(&self, explore: &Explore, watch: &Watch) -> Result<Report, Failure> {
        let links = meeting::meet(self, &explore.fingerprint().map_err(Failure::Error)?, watch)?;
        let mut peers = dataflow::Dataflow::start(self, links)?;
        let exploration = explore.run_with(&mut peers);
        let (lost, bytes_sent) = peers.finish();
        let exploration = exploration.map_err(Failure::Error)?;
        let lost = lost.filter(|_| exploration.stopped == Some(fewest::StopReason::Peer));
        Ok(Report { exploration, lost, bytes_sent })
    }

    /// This process's part of the memory that a search takes by default, since those on one machine
    /// must share it.
    pub fn share_of_memory(&self) -> u64 {
        let machine = |host: &String| {
            let name = host.rsplit_once(':').map_or("", |(name, _)| name).to_lowercase();
            let is_local = name.starts_with("127.") || name == "localhost" || name == "[::1]";
            if is_local { String::new() } else { name }
        };
        let own = machine(&self.hosts[self.rank]);
        let sharers = self.hosts.iter().filter(|host| machine(host) == own).count();
        fewest::rules::cluster::default_memory() / sharers as u64
    }

    fn name(&self, rank: usize) -> String {
        format!("rank {rank} ({})", self.hosts[rank])
    }
}

impl Failure {
    fn invalid(why: String) -> Self {
        Self::Error(Error::Invalid(why))
    }
}

//! Connecting the processes, with a deadline and a handshake. Timely's own code for this has neither.

use std::io::{self, Read, Write};
use std::net::{SocketAddr, TcpStream, ToSocketAddrs, UdpSocket};
use std::time::{Duration, Instant};

use fewest::rules::cluster::difference;
use fewest::{StopReason, Watch};

use crate::authentication::{Listener, REPLY_TIMEOUT, authenticate};
use crate::{Cluster, Failure};

/// The pauses between tries: at the start or while others call, and while nothing happens.
const SHORT_PAUSE: Duration = Duration::from_millis(2);
const LONG_PAUSE: Duration = Duration::from_millis(50);

/// The connections to another process: one for timely, and one for signs of life.
pub type Link = [TcpStream; 2];

/// What each end of an authenticated connection sends first.
struct Hello {
    version: Vec<u8>,
    rank: usize,
    processes: usize,
    /// Which connection of the link this is.
    which: usize,
    /// Of the rules and the options.
    fingerprint: Vec<u8>,
}

impl Hello {
    fn write(&self, stream: &mut TcpStream) -> io::Result<()> {
        let numbers = [self.rank, self.processes, self.which];
        let numbers = numbers.map(|number| (number as u64).to_le_bytes()).concat();
        let mut bytes = Vec::new();
        for part in [&self.version, &numbers, &self.fingerprint] {
            bytes.extend((part.len() as u64).to_le_bytes());
            bytes.extend(part);
        }
        stream.write_all(&bytes)
    }

    fn read(stream: &mut TcpStream) -> io::Result<Self> {
        stream.set_read_timeout(Some(REPLY_TIMEOUT))?;
        let version = read_part(stream)?;
        let numbers = read_part(stream)?;
        let fingerprint = read_part(stream)?;
        stream.set_read_timeout(None)?;
        let number = |place: usize| match numbers.as_chunks().0.get(place) {
            Some(&word) => u64::from_le_bytes(word) as usize,
            None => usize::MAX,
        };
        Ok(Self { version, rank: number(0), processes: number(1), which: number(2), fingerprint })
    }

    /// Checks that the process that sent `self` can work with this one.
    fn check(&self, ours: &Self) -> Result<(), Failure> {
        let version = |hello: &Self| {
            String::from_utf8_lossy(&hello.version).escape_debug().take(40).collect::<String>()
        };
        let why = if self.version != ours.version {
            format!("is version {}, and this is {}", version(self), version(ours))
        } else if self.processes != ours.processes {
            format!("lists {} hosts, and this one {}", self.processes, ours.processes)
        } else if self.fingerprint != ours.fingerprint {
            format!("was started {}", difference(&self.fingerprint, &ours.fingerprint))
        } else {
            return Ok(());
        };
        Err(self.refusal(&why))
    }

    fn refusal(&self, why: &str) -> Failure {
        let help = "start every process with the same release, rules, options and hosts";
        Failure::invalid(format!("rank {} {why}\nhelp: {help}", self.rank))
    }
}

fn read_part(stream: &mut TcpStream) -> io::Result<Vec<u8>> {
    let mut len = [0; 8];
    stream.read_exact(&mut len)?;
    let len = u64::from_le_bytes(len);
    let mut bytes = Vec::new();
    if stream.take(len.min(1 << 30)).read_to_end(&mut bytes)? as u64 != len {
        return Err(io::ErrorKind::UnexpectedEof.into());
    }
    Ok(bytes)
}

/// Each process calls those before it in the list, and answers those after it.
pub fn meet(
    cluster: &Cluster,
    fingerprint: &[u8],
    watch: &Watch,
) -> Result<Vec<Option<Link>>, Failure> {
    let &Cluster { ref hosts, rank, patience, ref secret, .. } = cluster;
    let cannot_listen = |error| {
        let help = "its line must be an address of this machine, with a free port";
        Failure::invalid(format!("{} cannot listen: {error}\nhelp: {help}", cluster.name(rank)))
    };
    check_names(cluster)?;
    let mut listener = Listener::bind(&hosts[rank], secret).map_err(cannot_listen)?;
    let byte_order = if cfg!(target_endian = "big") { " big-endian" } else { "" };
    let hello = |which| Hello {
        version: [env!("CARGO_PKG_VERSION"), byte_order].concat().into(),
        rank,
        processes: hosts.len(),
        which,
        fingerprint: fingerprint.into(),
    };
    let mut streams: Vec<[Option<TcpStream>; 2]> = hosts.iter().map(|_| [None, None]).collect();
    let mut last_errors: Vec<Option<io::Error>> = hosts.iter().map(|_| None).collect();
    let mut was_refused = false;
    let started = Instant::now();
    loop {
        let missing: Vec<(usize, usize)> = (0..hosts.len())
            .flat_map(|peer| [(peer, 0), (peer, 1)])
            .filter(|&(peer, which)| peer != rank && streams[peer][which].is_none())
            .collect();
        let Some(&(absent, _)) = missing.first() else { break };
        if watch.is_interrupted() {
            return Err(Failure::Error(StopReason::Interrupted.into()));
        }
        if started.elapsed() > patience {
            let mut why = format!("{} did not start within {patience:?}", cluster.name(absent));
            if let Some(error) = &last_errors[absent] {
                why += &format!("; the last try to connect ended with: {error}");
            }
            why += "\nhelp: start it, or wait longer with `--peer-timeout`";
            if was_refused || listener.has_refused {
                why += &format!(
                    "; a connection failed the check of the secret, so give each process the same list of hosts and a copy of {}",
                    cluster.secret_file.display()
                );
            }
            return Err(Failure::Absent(why));
        }
        for (peer, which) in missing.into_iter().filter(|&(peer, _)| peer < rank) {
            let (stream, theirs) = match call(&hosts[peer], secret, &hello(which)) {
                Ok(answered) => answered,
                Err(error) => {
                    was_refused |= error.kind() == io::ErrorKind::InvalidData;
                    last_errors[peer] = Some(error);
                    break;
                }
            };
            theirs.check(&hello(which))?;
            if theirs.rank != peer {
                return Err(theirs.refusal(&format!("answers where rank {peer} should")));
            }
            streams[peer][which] = Some(stream);
        }
        let accepted = listener.accept();
        let is_busy = !accepted.is_empty() || listener.expects_reply();
        for mut stream in accepted {
            let Ok(theirs) = Hello::read(&mut stream) else { continue };
            if hello(0).write(&mut stream).is_err() {
                continue;
            }
            theirs.check(&hello(0))?;
            if theirs.rank <= rank || theirs.rank >= hosts.len() || theirs.which > 1 {
                return Err(theirs.refusal("has another list of hosts"));
            }
            streams[theirs.rank][theirs.which] = Some(stream);
        }
        let is_early = started.elapsed().as_secs() < 1;
        std::thread::sleep(if is_busy || is_early { SHORT_PAUSE } else { LONG_PAUSE });
    }
    Ok(streams.into_iter().map(|[data, life]| Some([data?, life?])).collect())
}

/// Refuses a name that has no address, and one that hides this process from other machines.
fn check_names(cluster: &Cluster) -> Result<(), Failure> {
    let mut addresses = Vec::new();
    for (rank, host) in cluster.hosts.iter().enumerate() {
        let found = host
            .to_socket_addrs()
            .and_then(|mut all| all.next().ok_or(io::ErrorKind::NotFound.into()));
        addresses.push(found.map_err(|error| {
            let help = "check its spelling, or write its address";
            Failure::invalid(format!(
                "the name of {} does not resolve: {error}\nhelp: {help}",
                cluster.name(rank)
            ))
        })?);
    }
    let own = addresses[cluster.rank];
    let is_elsewhere = |other: &SocketAddr| UdpSocket::bind((other.ip(), 0)).is_err();
    if own.ip().is_loopback() && addresses[cluster.rank..].iter().any(is_elsewhere) {
        let name = cluster.name(cluster.rank);
        let why =
            format!("{name} is {} on this machine, where other machines cannot reach it", own.ip());
        return Err(Failure::invalid(format!(
            "{why}\nhelp: write its address on the network in place of that"
        )));
    }
    Ok(())
}

fn call(host: &str, secret: &[u8], hello: &Hello) -> io::Result<(TcpStream, Hello)> {
    let mut connected = Err(io::ErrorKind::NotFound.into());
    for address in host.to_socket_addrs()? {
        connected =
            connected.or_else(|_: io::Error| TcpStream::connect_timeout(&address, REPLY_TIMEOUT));
    }
    let mut stream = connected?;
    authenticate(&mut stream, host, secret)?;
    hello.write(&mut stream)?;
    let theirs = Hello::read(&mut stream)?;
    Ok((stream, theirs))
}

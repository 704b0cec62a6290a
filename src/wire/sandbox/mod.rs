//! Runs a program under bubblewrap, with an empty home and no network of its own.
//!
//! Inside, a [`relay`] listens where the product would be and passes each connection out through a Unix socket.
//! Outside, a proxy reads the requests, HTTPS ones too, and hands them to the drive, which sends them through the gate.

mod bubblewrap;
mod proxy;
mod relay;
mod tls;

use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;
use std::process::Stdio;
use std::time::{Duration, Instant};

use tempfile::TempDir;
use tokio::io::{AsyncRead, AsyncReadExt};
use tokio::net::UnixListener;
use tokio::process::Child;
use tokio::sync::mpsc;
use tokio::task::JoinSet;
use url::Url;

pub(crate) use self::bubblewrap::locate;
pub(crate) use self::proxy::Asked;
use self::proxy::Traffic;
pub(crate) use self::relay::relay;
use super::Gate;
use crate::trace::{Body, Cause, Consent, Exchange, Outcome, ProgramRun, Role, Seq, Stop};

/// The hidden command of this program that calls [`relay`].
pub(crate) const RELAY_COMMAND: &str = "sandbox-relay";
const MOST_OUTPUT: usize = 1 << 20;
const MOST_REQUESTS: usize = 500;
const START_TIME: Duration = Duration::from_secs(30);

/// A program to run, and all that it gets.
#[derive(Clone, Default)]
pub(crate) struct Job {
    /// A name on the PATH, or a path. What it is installed in, such as a virtual environment, comes along.
    pub program: PathBuf,
    pub arguments: Vec<String>,
    /// If not empty, the program first runs with these, in the same home.
    pub setup: Vec<String>,
    pub env: Vec<(String, String)>,
    /// What it may read, each at its own path.
    pub files: Vec<PathBuf>,
    /// What it may read in its home, by name.
    pub home_files: Vec<(String, PathBuf)>,
    /// Where it may connect directly. Other hosts take the proxy variables, and the gate still checks them.
    pub origins: Vec<Url>,
    pub megabytes: u64,
}

/// A running program. Dropping it ends every process in its sandbox.
pub(crate) struct Process {
    /// Its three standard streams are pipes.
    pub child: Child,
    pub network: Network,
    _folder: TempDir,
}

/// The requests of a program, which wait until [`Network::answer`] takes them.
pub(crate) struct Network {
    traffic: mpsc::Receiver<Traffic>,
    calls: Vec<Seq>,
    held_back: Vec<Stop>,
    _proxy: JoinSet<()>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Input {
    /// It stays open and nothing comes, as when an agent runs a command.
    Silent,
    Closed,
}

impl Process {
    /// Needs `exec` consent and a sandbox that works. There is no way to run without one.
    pub async fn start(gate: &Gate, job: &Job) -> Result<Self, Stop> {
        gate.require(Consent::Exec)?;
        // A socket's path is limited to about 100 bytes, which TMPDIR may exceed.
        let folder = tempfile::Builder::new()
            .prefix("roadtest-")
            // It holds the drive's key, and a way through the gate.
            .permissions(std::fs::Permissions::from_mode(0o700))
            .tempdir_in("/tmp")
            .map_err(Stop::internal)?;
        let listen = |name| UnixListener::bind(folder.path().join(name)).map_err(Stop::internal);
        let (sockets, status) = (listen(relay::TRAFFIC_SOCKET)?, listen(relay::STATUS_SOCKET)?);
        let authority = tls::Authority::new(&job.origins).map_err(Stop::internal)?;

        let mut command = bubblewrap::command(job, folder.path(), &authority.certificate_pem())?;
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).kill_on_drop(true);
        let mut child = command.spawn().map_err(|error| no_sandbox(&error.to_string()))?;
        // Waiting for a child closes its standard input, if it still holds that.
        let stdin = child.stdin.take();
        let started = tokio::time::timeout(START_TIME, await_start(&mut child, &status)).await;
        child.stdin = stdin;
        started.map_err(|_| no_sandbox("it did not come up in time"))??;

        let (sender, traffic) = mpsc::channel(1);
        let mut proxy = JoinSet::new();
        proxy.spawn(proxy::serve(sockets, authority, sender, gate.limits().body_bytes));
        let network = Network { traffic, calls: Vec::new(), held_back: Vec::new(), _proxy: proxy };
        Ok(Self { child, network, _folder: folder })
    }

    /// Runs it to its end or to a limit. `send` takes each of its requests through the gate, or refuses it.
    pub async fn finish(
        mut self,
        role: Role,
        arguments: Vec<String>,
        (input, time): (Input, Duration),
        send: impl AsyncFn(Asked) -> Result<Exchange, Stop>,
    ) -> ProgramRun {
        let started = Instant::now();
        let _stdin = self.child.stdin.take().filter(|_| input == Input::Silent);
        let (too_much, mut overflow) = mpsc::channel(2);
        let stdout = tokio::spawn(read_bounded(self.child.stdout.take(), too_much.clone()));
        let stderr = tokio::spawn(read_bounded(self.child.stderr.take(), too_much));
        let mut deadline = tokio::time::Instant::now() + time;

        let outcome = loop {
            tokio::select! {
                biased;
                Some(()) = overflow.recv() => break Outcome::TooMuchOutput,
                status = self.child.wait() => break Outcome::Exited(status.ok().and_then(|it| it.code()).unwrap_or(-1)),
                () = tokio::time::sleep_until(deadline) => break Outcome::OutOfTime,
                Some(traffic) = self.network.traffic.recv() => {
                    // Our pacing and the product's slowness are not the program's time.
                    let asked = Instant::now();
                    self.network.take(traffic, &send).await;
                    deadline += asked.elapsed();
                }
            }
        };
        let elapsed_ms = started.elapsed().as_millis().try_into().unwrap_or(u64::MAX);
        // It may have ended already.
        self.child.kill().await.ok();
        while let Ok(Traffic::Broken(stop)) = self.network.traffic.try_recv() {
            self.network.hold_back(stop);
        }
        let (stdout, stderr) = (stdout.await.unwrap_or_default(), stderr.await.unwrap_or_default());
        let outcome = if overflow.try_recv().is_ok() { Outcome::TooMuchOutput } else { outcome };
        let Network { calls, held_back, .. } = self.network;
        ProgramRun { role, arguments, outcome, elapsed_ms, stdout, stderr, calls, held_back }
    }
}

impl Network {
    /// Answers requests for as long as the program lives. For a program that the caller talks to meanwhile.
    pub async fn answer(&mut self, send: impl AsyncFn(Asked) -> Result<Exchange, Stop>) {
        while let Some(traffic) = self.traffic.recv().await {
            self.take(traffic, &send).await;
        }
    }

    async fn take(&mut self, traffic: Traffic, send: &impl AsyncFn(Asked) -> Result<Exchange, Stop>) {
        let (asked, reply) = match traffic {
            Traffic::Request(asked, reply) => (asked, reply),
            Traffic::Broken(stop) => return self.hold_back(stop),
        };
        let answer = match self.calls.len() {
            ..MOST_REQUESTS => send(*asked).await,
            _ => Err(Stop::new(Cause::OverLimit, format!("The program made over {MOST_REQUESTS} requests."))),
        };
        match &answer {
            Ok(exchange) => self.calls.push(exchange.seq),
            Err(stop) => self.hold_back(stop.clone()),
        }
        // The program may have hung up.
        reply.send(answer).ok();
    }

    fn hold_back(&mut self, stop: Stop) {
        if self.held_back.len() < MOST_REQUESTS && !self.held_back.contains(&stop) {
            self.held_back.push(stop);
        }
    }
}

/// The relay reports once: nothing if the program started, else why not.
async fn await_start(child: &mut Child, status: &UnixListener) -> Result<(), Stop> {
    let mut report = String::new();
    tokio::select! {
        biased;
        Ok((socket, _)) = status.accept() => socket.take(4096).read_to_string(&mut report).await.map_err(Stop::internal)?,
        _ = child.wait() => {
            // A program can end before its report is noticed.
            let Ok(Ok((socket, _))) = tokio::time::timeout(Duration::from_millis(200), status.accept()).await else {
                let said = read_bounded(child.stderr.take(), mpsc::channel(1).0).await;
                return Err(no_sandbox(said.text().lines().next().unwrap_or("it ended at once")));
            };
            socket.take(4096).read_to_string(&mut report).await.map_err(Stop::internal)?
        }
    };
    if report.is_empty() {
        return Ok(());
    }
    Err(Stop::stuck(format!("The program did not start in the sandbox: {report}."))
        .with_remedy("List what it needs to read under `sandbox.files` in a drive file."))
}

fn no_sandbox(why: &str) -> Stop {
    Stop::new(
        Cause::NoSandbox,
        format!("The sandbox does not work here, so nothing was run: {}.", why.trim_end_matches('.')),
    )
    .with_remedy("Drive on Linux with bubblewrap installed and user namespaces allowed.")
}

async fn read_bounded(stream: Option<impl AsyncRead + Unpin>, too_much: mpsc::Sender<()>) -> Body {
    let mut bytes = Vec::new();
    if let Some(stream) = stream
        && let Ok(MOST_OUTPUT) = stream.take(MOST_OUTPUT as u64).read_to_end(&mut bytes).await
    {
        too_much.try_send(()).ok();
    }
    Body::new(bytes)
}

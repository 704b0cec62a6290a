//! The first program inside the sandbox. It sets the limits, listens in the product's place, and starts the job.

use std::collections::BTreeSet;
use std::net::SocketAddr;
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::Stdio;

use anyhow::{Context, Result};
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use serde::{Deserialize, Serialize};
use tokio::io::AsyncWriteExt;
use tokio::net::{TcpListener, UnixStream};
use tokio::process::{Child, Command};

/// Where the sandbox sees the folder with the next three.
pub(super) const FOLDER: &str = "/sandbox/link";
pub(super) const ORDERS_FILE: &str = "orders.json";
pub(super) const TRAFFIC_SOCKET: &str = "traffic";
pub(super) const STATUS_SOCKET: &str = "status";
const MOST_THREADS: u64 = 1024;

/// These travel in a file, since a key among the arguments of bubblewrap would show in the process list.
#[derive(Serialize, Deserialize)]
pub(super) struct Orders {
    pub program: PathBuf,
    pub setup: Vec<String>,
    pub arguments: Vec<String>,
    pub env: Vec<(String, String)>,
    pub listen: BTreeSet<SocketAddr>,
    pub bytes: u64,
}

/// Returns the exit status of the job, or that of its setup if this fails.
pub(crate) async fn relay() -> Result<i32> {
    let status = UnixStream::connect(Path::new(FOLDER).join(STATUS_SOCKET)).await;
    let mut status = status.context("this command runs only inside roadtest's sandbox")?;
    let orders: Orders = serde_json::from_slice(&std::fs::read(Path::new(FOLDER).join(ORDERS_FILE))?)?;
    let first = match orders.prepare().await.and_then(|()| orders.spawn(!orders.setup.is_empty())) {
        Ok(child) => child,
        Err(error) => {
            status.write_all(format!("{error:#}").as_bytes()).await?;
            return Err(error);
        }
    };
    drop(status);
    match exit_status(first).await? {
        0 if !orders.setup.is_empty() => exit_status(orders.spawn(false)?).await,
        code => Ok(code),
    }
}

impl Orders {
    async fn prepare(&self) -> Result<()> {
        for address in &self.listen {
            let listener =
                TcpListener::bind(address).await.with_context(|| format!("cannot listen on {address}"))?;
            tokio::spawn(pass_out(listener));
        }
        // A limit on the address space would stop runtimes that reserve far more than they use.
        for (resource, most) in
            [(Resource::Data, self.bytes), (Resource::Nproc, MOST_THREADS), (Resource::Core, 0)]
        {
            let most = Some(getrlimit(resource).maximum.map_or(most, |allowed| allowed.min(most)));
            setrlimit(resource, Rlimit { current: most, maximum: most }).context("cannot set the limits")?;
        }
        Ok(())
    }

    fn spawn(&self, is_setup: bool) -> Result<Child> {
        let mut command = Command::new(&self.program);
        command.args(if is_setup { &self.setup } else { &self.arguments }).env_clear().envs(self.env.clone());
        if is_setup {
            command.stdin(Stdio::null()).stdout(std::io::stderr());
        }
        command.spawn().with_context(|| self.program.display().to_string())
    }
}

async fn exit_status(mut child: Child) -> Result<i32> {
    let ending = child.wait().await?;
    Ok(ending.code().unwrap_or_else(|| 128 + ending.signal().unwrap_or_default()))
}

async fn pass_out(listener: TcpListener) {
    while let Ok((mut inner, _)) = listener.accept().await {
        tokio::spawn(async move {
            let mut outer = UnixStream::connect(Path::new(FOLDER).join(TRAFFIC_SOCKET)).await?;
            tokio::io::copy_bidirectional(&mut inner, &mut outer).await
        });
    }
}

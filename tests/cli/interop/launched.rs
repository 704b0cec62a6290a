//! A server that one of the launchers in `tests/interop` runs on a free loopback port.

use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process};
use serde_json::Value;
use tempfile::TempDir;

/// Serves until dropped.
pub struct Launched {
    pub origin: String,
    port: u16,
    process: Child,
    _scratch: TempDir,
}

impl Launched {
    /// The port follows `arguments`.
    pub fn start(launcher: &str, arguments: &[&str], env: &[(&str, &str)]) -> Self {
        let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
        let scratch = tempfile::tempdir().unwrap();
        // A launcher may run its server as another user, who has to reach the folder.
        std::fs::set_permissions(&scratch, std::os::unix::fs::PermissionsExt::from_mode(0o755)).unwrap();
        let mut command =
            Command::new(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/interop").join(launcher));
        command.args(arguments).arg(port.to_string()).envs(env.iter().copied()).env("TMPDIR", scratch.path());
        let process = command.stdout(Stdio::null()).spawn().unwrap();
        let mut server =
            Self { origin: format!("http://127.0.0.1:{port}"), port, process, _scratch: scratch };

        let deadline = Instant::now() + Duration::from_secs(120);
        while TcpStream::connect(("127.0.0.1", port)).is_err() {
            assert!(server.process.try_wait().unwrap().is_none(), "{launcher} ended; is it installed?");
            assert!(Instant::now() < deadline, "{launcher} did not start");
            std::thread::sleep(Duration::from_millis(200));
        }
        server
    }

    pub fn json(&self, path: &str) -> Value {
        let mut stream = TcpStream::connect(("127.0.0.1", self.port)).unwrap();
        write!(stream, "GET {path} HTTP/1.0\r\nHost: 127.0.0.1\r\n\r\n").unwrap();
        let mut answer = String::new();
        stream.read_to_string(&mut answer).unwrap();
        serde_json::from_str(answer.split_once("\r\n\r\n").unwrap().1).unwrap()
    }
}

impl Drop for Launched {
    /// Not a kill, so that it can end its own children.
    fn drop(&mut self) {
        let _ = kill_process(Pid::from_child(&self.process), Signal::TERM);
        let _ = self.process.wait();
    }
}

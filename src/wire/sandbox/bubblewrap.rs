//! The bubblewrap command line: what a sandboxed program can see.

use std::collections::BTreeSet;
use std::fs;
use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::path::{Path, PathBuf};

use tokio::process::Command;
use url::Host;

use super::relay::{self, Orders};
use super::{Job, RELAY_COMMAND};
use crate::trace::{Cause, Stop};

/// The program's home and working folder, inside.
const HOME: &str = "/sandbox/home";
const RELAY: &str = "/sandbox/relay";
const CERTIFICATES: &str = "/etc/ssl/certs/ca-certificates.crt";
const SYSTEM_PATH: &str = "/usr/local/bin:/usr/bin:/bin";
const SYSTEM: [&str; 8] =
    ["/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/etc/alternatives", "/etc/ld.so.cache"];
const FIRST_PROXY_PORT: u16 = 3128;

/// Finds a program as a shell would, but without following links: a virtual environment's python is one.
pub(crate) fn locate(program: &Path) -> Result<PathBuf, Stop> {
    which::which(program).ok().and_then(|path| std::path::absolute(path).ok()).ok_or_else(|| {
        Stop::new(Cause::NotMet, format!("{} is not installed here.", program.display()))
            .with_remedy("Install it yourself, and name it in a drive file; roadtest installs nothing.")
    })
}

/// Writes what the sandbox needs into `folder`, and gives the command that starts it.
pub(super) fn command(job: &Job, folder: &Path, certificate: &str) -> Result<Command, Stop> {
    let bubblewrap = which::which("bwrap")
        .map_err(|_| Stop::new(Cause::NoSandbox, "bubblewrap is not installed, so nothing was run."))?;
    let program = locate(&job.program)?;
    let interpreter = interpreter_of(&program);
    let programs: Vec<_> = std::iter::once(&program).chain(&interpreter).collect();
    let mut readable: BTreeSet<_> = programs.iter().flat_map(|program| installation(program)).collect();
    readable.extend(job.files.iter().filter_map(|file| std::path::absolute(file).ok()));
    readable.retain(|path| !SYSTEM.iter().any(|system| path.starts_with(system)));

    let mut command = Command::new(bubblewrap);
    // The first process inside shows bubblewrap's own environment.
    command.env_clear();
    command.args([
        "--unshare-all",
        "--unshare-user",
        "--die-with-parent",
        "--new-session",
        "--hostname",
        "sandbox",
    ]);
    // The relay has to listen on ports 80 and 443 of the sandbox's own network.
    command.args(["--uid", "0", "--gid", "0", "--cap-drop", "ALL", "--cap-add", "CAP_NET_BIND_SERVICE"]);
    command.args(["--proc", "/proc", "--dev", "/dev"]);
    let bytes = job.megabytes.saturating_mul(1 << 20);
    for scratch in ["/tmp", "/dev/shm", HOME] {
        command.args(["--size", &bytes.to_string(), "--tmpfs", scratch]);
    }
    for system in SYSTEM {
        command.args(["--ro-bind-try", system, system]);
    }

    let mut bind = |from: &Path, to: &Path| {
        check_readable(from)?;
        command.arg("--ro-bind").args([from, to]);
        Ok::<_, Stop>(())
    };
    readable.iter().try_for_each(|path| bind(path, path))?;
    job.home_files.iter().try_for_each(|(name, path)| bind(path, &Path::new(HOME).join(name)))?;
    bind(&std::env::current_exe().map_err(Stop::internal)?, RELAY.as_ref())?;
    bind(folder, relay::FOLDER.as_ref())?;
    let orders = serde_json::to_string(&orders(job, &programs, bytes)).map_err(Stop::internal)?;
    fs::write(folder.join(relay::ORDERS_FILE), orders).map_err(Stop::internal)?;
    let made_up = [
        ("/etc/hosts", hosts_file(job)),
        ("/etc/passwd", format!("sandbox:x:0:0::{HOME}:/bin/sh\n")),
        (CERTIFICATES, certificate.to_owned()),
    ];
    for (number, (inside, text)) in made_up.into_iter().enumerate() {
        let outside = folder.join(format!("etc-{number}"));
        fs::write(&outside, text).map_err(Stop::internal)?;
        bind(&outside, inside.as_ref())?;
    }
    command.args(["--remount-ro", "/dev", "--remount-ro", "/", "--chdir", HOME, "--", RELAY, RELAY_COMMAND]);
    Ok(command)
}

/// A whole home would hand the program the user's keys, even if the user asked for it by mistake.
fn check_readable(path: &Path) -> Result<(), Stop> {
    let remedy = "Name only the program's own files under `sandbox` in the drive file.";
    let refuse =
        |why: &str| Stop::new(Cause::Unsafe, format!("{} {why}.", path.display())).with_remedy(remedy);
    let real = path.canonicalize().map_err(|_| refuse("does not exist"))?;
    if holds_a_home(&real) {
        Err(refuse("holds the user's home, which no program gets to see"))
    } else {
        Ok(())
    }
}

fn holds_a_home(folder: &Path) -> bool {
    let home = std::env::home_dir().and_then(|home| home.canonicalize().ok()).unwrap_or_else(|| "/".into());
    home.starts_with(folder) || folder == home.join(".local")
}

/// The program that a script's first line has `env` look for, or names outright.
fn interpreter_of(script: &Path) -> Option<PathBuf> {
    let mut start = [0; 256];
    let read = std::io::Read::read(&mut fs::File::open(script).ok()?, &mut start).ok()?;
    let line = String::from_utf8_lossy(start[..read].strip_prefix(b"#!")?);
    let mut words = line.lines().next()?.split_whitespace();
    locate(words.find(|word| !word.ends_with("/env") && !word.starts_with('-'))?.as_ref()).ok()
}

/// The folders that `program` cannot run without, or else just its file.
fn installation(program: &Path) -> Vec<PathBuf> {
    let real = program.canonicalize().unwrap_or_else(|_| program.into());
    let mut roots = Vec::new();
    for path in [program, &real] {
        let modules = path.ancestors().filter(|folder| folder.ends_with("node_modules")).last();
        let prefix = path.ancestors().nth(2).filter(|prefix| is_environment(prefix) && !holds_a_home(prefix));
        roots.push(modules.or(prefix).unwrap_or(path).to_owned());
    }
    roots
}

/// A virtual environment, a conda one, or a Python installation.
fn is_environment(prefix: &Path) -> bool {
    let has_standard_library = || {
        let folders = fs::read_dir(prefix.join("lib")).into_iter().flatten().flatten();
        folders.into_iter().any(|folder| folder.path().join("os.py").exists())
    };
    prefix.join("pyvenv.cfg").exists() || prefix.join("conda-meta").exists() || has_standard_library()
}

/// `programs` are the job's own and, for a script, its interpreter.
fn orders(job: &Job, programs: &[&PathBuf], bytes: u64) -> Orders {
    let mut listen: BTreeSet<_> = job.origins.iter().filter_map(address_inside).collect();
    let is_free = |port: &u16| listen.iter().all(|taken| taken.port() != *port);
    let proxy =
        SocketAddr::from((Ipv4Addr::LOCALHOST, (FIRST_PROXY_PORT..).find(is_free).unwrap_or_default()));
    listen.insert(proxy);

    let folders =
        programs.iter().filter_map(|program| program.parent()).map(|folder| format!("{}:", folder.display()));
    let mut env = vec![("PATH".to_owned(), folders.collect::<String>() + SYSTEM_PATH)];
    let mut set = |names: &[&str], value: &str| {
        env.extend(names.iter().map(|name| (name.to_string(), value.to_owned())))
    };
    set(&["HOME"], HOME);
    set(&["USER"], "sandbox");
    set(&["LANG"], "C.UTF-8");
    set(&["HTTP_PROXY", "HTTPS_PROXY", "http_proxy", "https_proxy"], &format!("http://{proxy}"));
    set(&["SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "NODE_EXTRA_CA_CERTS"], CERTIFICATES);
    env.extend(job.env.iter().cloned());

    // A link that lies outside any installation is mounted as a plain file, from where a script finds nothing.
    let program = programs[0];
    let is_whole = installation(program)[0] != *program;
    let program =
        if is_whole { program.clone() } else { program.canonicalize().unwrap_or_else(|_| program.clone()) };
    Orders { program, setup: job.setup.clone(), arguments: job.arguments.clone(), env, listen, bytes }
}

/// Names lead to 127.0.0.1 inside. An address that is not on loopback can be reached only by the proxy variables.
fn address_inside(origin: &url::Url) -> Option<SocketAddr> {
    let address: IpAddr = match origin.host()? {
        Host::Domain(_) => Ipv4Addr::LOCALHOST.into(),
        Host::Ipv4(address) => address.into(),
        Host::Ipv6(address) => address.into(),
    };
    address.is_loopback().then_some(SocketAddr::new(address, origin.port_or_known_default()?))
}

fn hosts_file(job: &Job) -> String {
    let names: BTreeSet<_> =
        job.origins.iter().filter_map(url::Url::domain).chain(["localhost", "sandbox"]).collect();
    names.into_iter().map(|name| format!("127.0.0.1 {name}\n")).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_program_brings_its_environment_but_never_its_neighbours() {
        let folder = tempfile::tempdir().unwrap();
        let root = folder.path().canonicalize().unwrap();
        for file in ["venv/pyvenv.cfg", "venv/bin/tool", "node_modules/tool/bin/tool", "bin/tool"] {
            fs::create_dir_all(root.join(file).parent().unwrap()).unwrap();
            fs::write(root.join(file), "").unwrap();
        }
        let brought = |program| installation(&root.join(program)).remove(0);
        assert_eq!(brought("venv/bin/tool"), root.join("venv"));
        assert_eq!(brought("node_modules/tool/bin/tool"), root.join("node_modules"));
        assert_eq!(brought("bin/tool"), root.join("bin/tool"));
    }

    #[test]
    fn no_folder_that_holds_the_home_is_mounted() {
        for folder in [PathBuf::from("/"), std::env::home_dir().unwrap()] {
            assert_eq!(check_readable(&folder).unwrap_err().cause, Cause::Unsafe);
        }
    }
}

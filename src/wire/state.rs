//! The private folder for what must never be in a run folder: the signing key and the ledgers.

use std::fs::{DirBuilder, File, OpenOptions};
use std::path::{Path, PathBuf};
use std::{env, io};

/// `$XDG_STATE_HOME/roadtest`, or its default under the home folder.
pub(crate) fn folder() -> io::Result<PathBuf> {
    let stated = env::var_os("XDG_STATE_HOME").filter(|path| !path.is_empty()).map(PathBuf::from);
    let base = stated.or_else(|| Some(env::home_dir()?.join(".local/state")));
    let base = base.ok_or_else(|| io::Error::other("there is no home folder; set XDG_STATE_HOME"))?;
    Ok(base.join("roadtest"))
}

/// Makes `folder` and its parents, for this user alone.
pub(crate) fn make_private(folder: &Path) -> io::Result<()> {
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(folder).map_err(|error| {
        io::Error::new(
            error.kind(),
            format!("{}: {error}; set XDG_STATE_HOME to a writable folder", folder.display()),
        )
    })
}

/// Opens a file that only this user can read, for appending.
pub(crate) fn append_private(path: &Path) -> io::Result<File> {
    path.parent().map_or(Ok(()), make_private)?;
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.create(true).append(true).open(path)
}

pub(crate) fn ledger_file(run_id: &str) -> io::Result<PathBuf> {
    Ok(folder()?.join("ledgers").join(format!("{run_id}.jsonl")))
}

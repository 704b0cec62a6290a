//! The sample product. It imports nothing else from this crate, so it cannot share a bug with the drive.

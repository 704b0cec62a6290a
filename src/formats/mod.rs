//! Pure, tolerant readers for what products publish and answer. Nothing here does I/O.

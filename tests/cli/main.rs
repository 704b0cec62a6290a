//! Runs the real command line against servers on loopback.

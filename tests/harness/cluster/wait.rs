//! Waiting for something to happen, with a limit that suits a busy machine.

use std::fmt::Display;
use std::time::{Duration, Instant};

pub const PATIENCE: Duration = Duration::from_secs(180);
pub const TICK: Duration = Duration::from_millis(200);

/// Tries until it works. The error says what is still missing.
#[track_caller]
pub fn eventually<T, E: Display>(mut attempt: impl FnMut() -> Result<T, E>) -> T {
    let start = Instant::now();
    loop {
        match attempt() {
            Ok(value) => return value,
            Err(error) if start.elapsed() > PATIENCE => panic!("after {PATIENCE:?}: {error}"),
            Err(_) => std::thread::sleep(TICK),
        }
    }
}

//! Running programs, git, downloads, temporary files and the cache. Each is done in one place.

pub mod cache;
pub mod cleanup;
pub mod environment;
pub mod git;
pub mod http;
pub mod mirror;
pub mod panics;
pub mod paths;
pub mod program;
pub mod replace;

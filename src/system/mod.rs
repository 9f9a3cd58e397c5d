//! Running programs, git, temporary files and the cache. Each is done in one place.

pub mod cache;
pub mod cleanup;
pub mod git;
pub mod mirror;
pub mod paths;
pub mod program;

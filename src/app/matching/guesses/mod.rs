//! Providers that are likely, but not certain. Each file finds those of one sort of need.

pub mod grants;
pub mod hosts;
pub mod makers;

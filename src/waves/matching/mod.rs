//! Finds, for each need of each object, what in the app provides it. No edge is added here.

mod controllers;
mod finder;
mod guesses;
mod matcher;
mod matches;
mod services;
mod webhooks;

pub use finder::{Candidate, Finder, Found, KindEvidence, Policy};
pub use matcher::{OpenNeed, open_needs, run};
pub use matches::{Match, Matches, Providers, ServiceMatch, SetId, Unmet};

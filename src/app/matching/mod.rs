//! Finds, for each need of each object, what in the app provides it. No edge is added here.

mod backends;
mod controllers;
mod finder;
mod gates;
mod guards;
mod guesser;
mod guesses;
mod matcher;
mod matches;
mod mutual;
mod open;
mod packages;
mod rights;
mod services;
mod webhooks;

pub use finder::{Candidate, Finder, Found, KindEvidence, Policy};
pub use matcher::run;
pub use matches::{Match, Matches, Providers, ServiceMatch, SetId, Unmet};
pub use open::{OpenNeed, open_needs};

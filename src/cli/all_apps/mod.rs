//! `--all-apps`, which turns a command from one app to all the apps that it leads to.

mod against;
mod arguments;
mod migrate;
mod progress;
mod run;
mod views;

pub use arguments::AllAppsArgs;
pub use migrate::migrate;
pub use run::Run;
pub use views::{explain, graph, plan};

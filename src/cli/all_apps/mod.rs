//! `--all-apps`, which turns a command from one app to all the apps that it leads to.

mod against;
mod arguments;
mod listed;
mod migrate;
mod run;
mod views;

pub use arguments::AllAppsArgs;
pub use migrate::{between_children, migrate};
pub use run::Run;
pub use views::{check, explain, graph, plan};

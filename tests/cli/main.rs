//! Tests of the real binary. `scripts/test` installs the programs that they compare it with.

#[path = "../harness/support/mod.rs"]
mod support;

mod architecture;
mod bad_input;

mod declarations;
mod directory;
mod docs;
mod fastest;
mod gates;
mod generated_names;
mod go_reader;
mod guesses;
mod hazards;
mod install;
mod limits;
mod manual;
mod order_apps;
mod order_properties;
mod plugin;
mod rows;
mod rules;
mod safety;
mod saved_files;
mod settings;
mod splice;

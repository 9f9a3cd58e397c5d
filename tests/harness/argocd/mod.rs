//! One Argo CD, shared by all scenarios, and the words in which they are written.

mod api_server;
mod app;
pub mod health;
mod instance;
mod isolate;
mod operation;
pub mod operators;
mod repository;
mod server;

pub use std::time::{Duration, SystemTime};

pub use serde_json::{Value, json};

pub use self::api_server::{ApiServer, User};
pub use self::app::*;
pub use self::instance::Instance;
pub use self::operation::Operation;
pub use self::repository::Repository;
pub use self::server::{
    SLOW_RENDER, alone, cluster, controller, is_older_than, lone_set_controller,
};
pub use crate::assert_in_order;
pub use crate::cluster::api::{has_condition, items};
pub use crate::cluster::objects::*;
pub use crate::support::objects::*;
pub use crate::support::*;

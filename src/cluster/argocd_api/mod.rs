//! A connection through Argo CD's API, with a token of Argo CD.

mod applications;
mod http;
mod login;
mod objects;

pub use applications::ArgoCdApi;
pub use login::ServerOptions;

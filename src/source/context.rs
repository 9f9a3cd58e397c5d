//! What every renderer is given.

use std::path::{Path, PathBuf};

use super::checkout::Checkout;
use crate::settings::{OperatorSettings, SourceSettings};

#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub checkout: &'a Checkout,
    pub settings: &'a SourceSettings,
    pub operator: &'a OperatorSettings,
}

impl Context<'_> {
    pub fn repository_root(&self, app: &Path) -> PathBuf {
        let source_path = self.settings.environment.source_path.as_deref();
        self.checkout.repository_root(app, source_path)
    }

    /// Expands the app's variables in the value of a setting.
    pub fn substitute(&self, text: &str) -> String {
        self.settings.environment.substitute(text)
    }
}

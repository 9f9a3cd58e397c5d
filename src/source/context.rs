//! What every renderer is given.

use std::path::{Path, PathBuf};

use super::checkout::Checkout;
use crate::finding::{Code, Fallible, Finding};
use crate::settings::{OperatorSettings, SourceSettings};
use crate::system::paths;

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

    /// Makes a path that counts from the repository's root count from [`Self::repository_root`].
    ///
    /// One that was not uploaded is an error even where a file may be missing, since nothing here
    /// can tell whether it is.
    pub fn below_root(&self, path: &str) -> Fallible<String> {
        let relative = path.trim_start_matches('/');
        let prefix = self.checkout.upload_prefix();
        if prefix.as_os_str().is_empty() {
            return Ok(relative.to_owned());
        }
        if let Ok(rest) = paths::clean(Path::new(relative)).strip_prefix(prefix) {
            return Ok(rest.display().to_string());
        }
        let message = format!(
            "`{path}` lies outside `{}`, which is all that Argo CD gave the plugin",
            prefix.display()
        );
        let help =
            "add its directory to the Application's `argocd.argoproj.io/manifest-generate-paths`";
        Err(Finding::error(Code::OutsideRepository, message)
            .help(help)
            .into())
    }

    /// Expands the app's variables in the value of a setting.
    pub fn substitute(&self, text: &str) -> String {
        self.settings.environment.substitute(text)
    }
}

//! The charts that went into a render of `--all-apps`, whether or not they could be read.

use std::collections::BTreeSet;
use std::path::Path;

use super::chart_files;

#[derive(Clone, Default)]
pub struct Charts {
    pub used: BTreeSet<UsedChart>,
    /// Whether a template looks at the API versions that the cluster serves.
    pub ask_for_apis: bool,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct UsedChart {
    pub name: String,
    pub version: String,
    /// A digest of its values, which tells whether a chart that was not read has changed.
    pub values: String,
}

impl Charts {
    pub fn add(&mut self, name: &str, version: &str, values: String) {
        self.used.insert(UsedChart {
            name: name.to_owned(),
            version: version.to_owned(),
            values,
        });
    }

    /// Looks through the templates in a chart's directory, with those of its subcharts.
    pub fn scan(&mut self, directory: &Path) {
        self.ask_for_apis = self.ask_for_apis || chart_files::mention(directory, "APIVersions");
    }

    pub fn extend(&mut self, other: Self) {
        self.used.extend(other.used);
        self.ask_for_apis |= other.ask_for_apis;
    }
}

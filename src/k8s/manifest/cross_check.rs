//! Gives `yaml`'s check of its own shortcuts the keys and the changes that manifests use.

use super::object::Change;
use super::read::MANIFEST_DETAIL;
use crate::yaml::{self, Edit};

pub fn cross_check(body: &str) {
    let changes = [
        Change::annotate("b", "é\n".to_owned()),
        Change::rename("n".to_owned()),
        Change::remove_from_spec("dependsOn"),
    ];
    let edit = Edit::Root(changes.map(Change::into_key_change).into());
    yaml::cross_check(body, MANIFEST_DETAIL, &edit);
}

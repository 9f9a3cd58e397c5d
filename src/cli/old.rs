//! Renders the old side of `plan --against` for one app: another path, or a git revision.

use std::ffi::OsStr;
use std::path::Path;

use super::load::{Loaded, load};
use crate::diff::{OldSide, RevisionError};
use crate::finding::{Code, Fallible, Finding};
use crate::settings::Setting;
use crate::settings::shape::SettingValue;
use crate::source::RenderRequest;

/// Loads the old side with the flags of the new. `None` if the app was not there yet.
///
/// A path that exists beats a revision of the same name. If the new side `has_revision`, an old
/// commit gets its own.
pub fn load_old(old: &OsStr, new: &RenderRequest, has_revision: bool) -> Fallible<Option<Loaded>> {
    let _span = tracing::info_span!("against", old = %old.display()).entered();
    if Path::new(old).exists() {
        let mut request = new.clone();
        request.source.paths = vec![old.into()];
        // Warnings about the old side must not fail the comparison.
        let flags = &mut request.source.overrides.flags;
        flags.insert(Setting::Strict, SettingValue::Switch(false), None);
        return Ok(Some(load(&request)));
    }
    load_revision(old, new, has_revision).map_err(|error| {
        let message = format!(
            "`{}` is no path, and can't be read as a git revision: {error}",
            old.display()
        );
        let help = "give a file, a directory, or a revision such as `origin/main`";
        Finding::error(Code::Unreadable, message).help(help).into()
    })
}

fn load_revision(
    revision: &OsStr,
    new: &RenderRequest,
    has_revision: bool,
) -> Result<Option<Loaded>, RevisionError> {
    let old = OldSide::export(revision, new)?;
    let Some(mut request) = old.request()? else {
        return Ok(None);
    };
    if has_revision {
        let commit = SettingValue::Text(old.commit.clone());
        request
            .source
            .overrides
            .flags
            .insert(Setting::Revision, commit, None);
    }
    let mut loaded = load(&request);
    // A new Application may share an old chart, and bring value files of its own.
    if lacks_files(&loaded) && (loaded.paths.is_empty() || old.lacks_application()) {
        return Ok(None);
    }
    // There is nothing to watch: a revision's files don't change, and are about to be deleted.
    loaded.touched.clear();
    Ok(Some(loaded))
}

/// Whether a render failed, and only because files are not there.
fn lacks_files(loaded: &Loaded) -> bool {
    let findings = &loaded.outcome.findings;
    let mut errors = findings.iter().filter(|finding| finding.is_error());
    loaded.outcome.failed() && errors.all(|error| error.code == Code::Unreadable)
}

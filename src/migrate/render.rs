//! Renders the app as it is, or as it would be after some edits.

use std::collections::BTreeSet;
use std::path::PathBuf;

use super::edit::{EditedCopy, FileChange};
use super::refusal::Refusal;
use crate::app::{Loaded, Outcome};
use crate::source::{Definition, RenderRequest};

/// Renders a copy of the app with the changes applied. `touched` lists the files that the unchanged
/// app was rendered from.
pub(super) fn render_changed(
    request: &RenderRequest,
    touched: &BTreeSet<PathBuf>,
    changes: &[FileChange],
) -> Result<Outcome, Refusal> {
    let copy = EditedCopy::new(
        &request.checkout,
        touched,
        changes,
        &request.operator.temp_dir,
    )?;
    let render = Loaded::new(&in_copy(request, &copy));
    if !render.outcome.failed() {
        copy.check_read(&render.touched, changes)?;
    }
    Ok(render.outcome)
}

/// The same request, with its paths leading into the copy.
pub fn in_copy(request: &RenderRequest, copy: &EditedCopy) -> RenderRequest {
    let mut request = request.clone();
    request.checkout = copy.checkout();
    let source = &mut request.source;
    let mut paths: Vec<&mut PathBuf> = source.paths.iter_mut().collect();
    paths.extend(&mut source.overrides.settings_file);
    if let Definition::ApplicationFile { path, .. } = &mut source.definition {
        paths.push(path);
    }
    for path in paths {
        *path = copy.relative(path);
    }
    request
}

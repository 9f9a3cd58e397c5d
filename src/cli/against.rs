//! `--against` for one app: loads both sides, and finds what is new.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use super::process::{clean_up_on_termination, load};
use crate::diff::{self, Change, ChangedPaths, NewFindings, OldSide, RevisionError, Sides};
use crate::finding::{Code, Fallible, Finding};
use crate::render::{self, RenderRequest};
use crate::repo::{self, Tree};
use crate::settings::Setting;
use crate::settings::shape::SettingValue;
use crate::view::plan::{Estimate, View};
use crate::waves::revision::Revision;
use crate::waves::{Loaded, Outcome};

pub struct Comparison {
    pub new: Outcome,
    pub findings: NewFindings,
    pub is_strict: bool,
    /// `None` if the app was not there yet.
    pub old_estimate: Option<Estimate>,
    old_tree: Tree,
    new_tree: Tree,
}

impl Comparison {
    pub fn changes(&self) -> Vec<Change<'_>> {
        static NOTHING: Revision = Revision::new();
        let [old, new] = [&self.old_tree, &self.new_tree].map(|tree| {
            let revision = tree
                .apps
                .first()
                .and_then(|app| app.contents().revision.as_ref());
            revision.unwrap_or(&NOTHING)
        });
        diff::between(old, new)
    }
}

/// What a command needs of both sides.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Wanted {
    Plans,
    /// An error about the order of the objects is then a finding like any other.
    Objects,
}

impl Wanted {
    fn is_met_by(self, outcome: &Outcome) -> bool {
        let mut errors = outcome.findings.iter().filter(|it| it.is_error());
        !outcome.failed() || (self == Self::Objects && errors.all(|it| !it.objects.is_empty()))
    }
}

/// Fails with the findings of a side that lacks what is wanted. The files that were read are added to
/// `touched`.
pub fn compare(
    request: &RenderRequest,
    old_name: &OsStr,
    wanted: Wanted,
    touched: &mut BTreeSet<PathBuf>,
) -> Result<Comparison, Vec<Finding>> {
    clean_up_on_termination();
    let mut rendered = render::render(&request.checkout, &request.source, &request.operator);
    // `strict` is to apply to the new findings alone.
    let is_strict = std::mem::take(&mut rendered.settings.order.strict);
    let mut new = Loaded::of(rendered);
    touched.append(&mut new.touched);
    if !wanted.is_met_by(&new.outcome) {
        return Err(new.all_findings());
    }

    let name = app_name(&new, request);
    let has_revision = new.outcome.app.settings.context.revision.is_some();
    let (mut old_tree, mut old_findings, mut old_estimate) = (Tree::default(), Vec::new(), None);
    if let Some(mut old) =
        load_old(old_name, request, has_revision).map_err(|error| vec![*error])?
    {
        touched.append(&mut old.touched);
        if !wanted.is_met_by(&old.outcome) {
            return Err(old_side_errors(old_name, &old.outcome.findings));
        }
        old_findings = old.all_findings();
        old_estimate = View::of(&old.outcome).map(|view| view.estimate());
        // Two outcomes and both their outputs at once would take the memory of four renders.
        (old_tree, _) = into_tree(&name, old)?;
    }
    let new_findings = new.all_findings();
    let (mut new_tree, new) = into_tree(&name, new)?;
    new_tree.settings.strict = is_strict;

    let unknown = ChangedPaths::default();
    let sides = Sides::new(&old_tree, &new_tree, &unknown);
    Ok(Comparison {
        findings: diff::of_one_app(&old_findings, new_findings, &sides),
        new,
        is_strict,
        old_estimate,
        old_tree,
        new_tree,
    })
}

fn app_name(loaded: &Loaded, request: &RenderRequest) -> String {
    let first = loaded.paths.first().map(|path| request.checkout.real(path));
    let of_path = first
        .as_deref()
        .and_then(Path::file_stem)
        .map(|stem| stem.to_string_lossy().into_owned());
    let given = loaded.outcome.app.settings.context.name.clone();
    given.or(of_path).unwrap_or_default()
}

fn into_tree(name: &str, loaded: Loaded) -> Result<(Tree, Outcome), Vec<Finding>> {
    let too_large = |error: std::io::Error| vec![Finding::error(Code::Limit, error.to_string())];
    let revision = match loaded.outcome.failed() {
        true => Revision::of_input(&loaded.outcome.app),
        false => Revision::of_output(&loaded.outcome).map_err(too_large)?,
    };
    let tree = repo::of_one_app(name, &loaded.outcome, loaded.source_map, revision);
    Ok((tree, loaded.outcome))
}

/// The errors among the findings of the old side, after one that says what they are.
pub fn old_side_errors(old_name: &OsStr, findings: &[Finding]) -> Vec<Finding> {
    let name = old_name.display();
    let message = format!("can't compare with `{name}`, which has the errors below");
    let help = "compare with a version that renders, or leave out `--against`";
    let mut errors = vec![Finding::error(Code::Unreadable, message).help(help)];
    errors.extend(findings.iter().filter(|it| it.is_error()).cloned());
    errors
}

/// Loads the old side with the flags of the new. `None` if the app was not there yet.
///
/// A path that exists beats a revision of the same name. If the new side `has_revision`, an old
/// commit gets its own.
fn load_old(old: &OsStr, new: &RenderRequest, has_revision: bool) -> Fallible<Option<Loaded>> {
    let _span = tracing::info_span!("against", old = %old.display()).entered();
    if Path::new(old).exists() {
        let mut request = new.clone();
        request.source.paths = vec![old.into()];
        return Ok(Some(load_leniently(request)));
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
    let mut loaded = load_leniently(request);
    // A new Application may share an old chart, and bring value files of its own.
    if lacks_files(&loaded) && (loaded.paths.is_empty() || old.lacks_application(&new.source)) {
        return Ok(None);
    }
    // There is nothing to watch: a revision's files don't change, and are about to be deleted.
    loaded.touched.clear();
    Ok(Some(loaded))
}

/// Warnings about the old side must not fail the comparison.
fn load_leniently(mut request: RenderRequest) -> Loaded {
    let flags = &mut request.source.overrides.flags;
    flags.insert(Setting::Strict, SettingValue::Switch(false), None);
    load(&request)
}

/// Whether a render failed, and only because files are not there.
fn lacks_files(loaded: &Loaded) -> bool {
    let findings = &loaded.outcome.findings;
    let mut errors = findings.iter().filter(|finding| finding.is_error());
    loaded.outcome.failed() && errors.all(|error| error.code == Code::Unreadable)
}

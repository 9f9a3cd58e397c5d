//! Tries the edits, from the most thorough to the most modest, until the render of one passes.

use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::path::PathBuf;

use super::edit::copy::render_changed;
use super::edit::{Cuts, Definitions, Draft, FileChange, SettingsFile, shared};
use super::editor::{Editor, Placement, Removal, Switches};
use super::order::{self, ChildNeed, Foreign, Granularity, Input, Proposal};
use super::summary::{Basis, Declaration, Note, Plugin, Refusal, Summary};
use super::verify::{self, Promise, Syncs};
use crate::argocd::kinds::APPLICATION;
use crate::declare::key::{DEPENDS_ON, Key};
use crate::finding::{Code, Finding};
use crate::graph::ItemId;
use crate::limits;
use crate::render::RenderRequest;
use crate::settings::{ExistingWaves, Schedule};
use crate::waves::plan::Plan;
use crate::waves::{App, Loaded, Outcome};

/// These warnings compare an object with a number that is left in a file, and no longer means
/// anything.
const STALE_WARNINGS: [Code; 3] = [Code::WaveDropped, Code::WaveMoved, Code::OrderReversed];

#[derive(Clone, Copy)]
pub struct Options {
    pub only_evidence: bool,
    /// Finds the needs between the children of a root, which takes a render of each.
    pub between_children: fn(&RenderRequest) -> Vec<ChildNeed>,
}

pub struct Migration {
    pub before: Outcome,
    /// `None` if there is nothing to change.
    pub after: Option<Outcome>,
    pub changes: Vec<FileChange>,
    pub summary: Summary,
}

/// Works out the migration of one app. It writes nothing.
pub fn migrate(request: &RenderRequest, options: Options) -> Result<Migration, Vec<Finding>> {
    let render = Loaded::new(request);
    let before = &render.outcome;
    let Some(plan) = before.plan.as_ref().filter(|_| !before.failed()) else {
        return Err(render.outcome.findings);
    };
    let app = &before.app;
    let relocated = |Refusal(mut findings)| {
        render.source_map.relocate(&mut findings);
        findings
    };
    check_size(app).map_err(relocated)?;
    let checkout = &request.checkout;
    let roots: Vec<PathBuf> = render.paths.iter().map(|it| checkout.real(it)).collect();
    let shared = shared::of_app(request, &roots, &render.touched);
    let mut definitions = Definitions::find(app, checkout, &render.source_map, roots, shared);
    let settings_file = request.source.overrides.settings_file.as_deref();
    let children = app.catalog.iter().filter(|(_, it)| it.is_app_or_set());
    let child_tiers: BTreeSet<i64> = children.map(|(_, it)| it.tier).collect();
    let mut migrator = Migrator {
        child_needs: match child_tiers.len() {
            0 | 1 => Vec::new(),
            _ => (options.between_children)(request),
        },
        request,
        options,
        before,
        plan,
        touched: &render.touched,
        foreign: Foreign::read(app).map_err(relocated)?,
        own_applications: order::own_applications(app, &definitions.finder.roots),
        editor: Editor {
            app,
            switches: Switches::find(request, app, &mut definitions).map_err(relocated)?,
            settings_file: SettingsFile::of(&request.checkout, settings_file, &render.paths),
            definitions,
        },
        again: OnceCell::new(),
    };
    let Trial {
        mut after,
        changes,
        summary,
    } = migrator.run().map_err(|Refusal(findings)| findings)?;
    if let Some(after) = after.as_mut().filter(|_| !options.only_evidence) {
        after.findings.extend(hidden_hazards(before, after));
    }
    Ok(Migration {
        before: render.outcome,
        after,
        changes,
        summary,
    })
}

/// The hazards of the hand-written waves that the migrated app has no finding for. It keeps their
/// order as declarations, to which a guess gives way in silence.
fn hidden_hazards(before: &Outcome, after: &Outcome) -> Vec<Finding> {
    let is_hidden = |hazard: &&Finding| {
        let mut findings = after.findings.iter();
        !findings.any(|other| other.objects == hazard.objects)
    };
    let hazards = before.findings.iter();
    hazards
        .filter(|finding| finding.code == Code::WaveHazard)
        .filter(is_hidden)
        .map(|hazard| {
            let note = "the migration keeps this order, and `check` won't report it afterwards";
            hazard.clone().note(note)
        })
        .collect()
}

fn check_size(app: &App) -> Result<(), Refusal> {
    let limit = limits::MIGRATED_OBJECTS;
    if app.catalog.len() <= limit {
        return Ok(());
    }
    let message = format!("the app has more than the {limit} objects that `migrate` takes");
    Err(Finding::error(Code::Limit, message)
        .help("split the app")
        .into())
}

struct Migrator<'a> {
    request: &'a RenderRequest,
    options: Options,
    before: &'a Outcome,
    plan: &'a Plan,
    touched: &'a BTreeSet<PathBuf>,
    foreign: Foreign,
    child_needs: Vec<ChildNeed>,
    own_applications: Vec<ItemId>,
    editor: Editor<'a>,
    /// A second render of the app as it is, made only if an object seems to change.
    again: OnceCell<Outcome>,
}

struct Trial {
    after: Option<Outcome>,
    changes: Vec<FileChange>,
    summary: Summary,
}

impl Migrator<'_> {
    fn run(&mut self) -> Result<Trial, Refusal> {
        let removal = self.remove_numbers()?;
        let mut first_refusal = None;
        let grains = [Granularity::Tiers, Granularity::Waves];
        let has_finer_grain = self.before.app.is_ordered() && self.promise() == Promise::SameWaves;
        for placement in [Placement::OnObjects, Placement::InSettings] {
            for &granularity in &grains[..1 + usize::from(has_finer_grain)] {
                match self.try_with(&removal, granularity, placement) {
                    Ok(trial) => return Ok(trial),
                    Err(refusal) => {
                        tracing::info!("an attempt failed: {}", refusal.0[0].message);
                        first_refusal.get_or_insert(refusal);
                    }
                }
            }
        }
        Err(first_refusal.expect("there was an attempt"))
    }

    fn promise(&self) -> Promise {
        let is_earliest = self.before.app.settings.order.schedule == Schedule::Earliest;
        if self.options.only_evidence {
            Promise::Chosen
        } else if is_earliest && self.foreign.is_empty() {
            Promise::SameWaves
        } else {
            Promise::SameTiers
        }
    }

    /// Only a render shows which numbers can go without changing anything else.
    fn remove_numbers(&mut self) -> Result<Removal, Refusal> {
        let app = &self.before.app;
        if app.settings.order.existing_waves == ExistingWaves::Keep {
            for cuts in Cuts::choices(app, &mut self.editor.definitions.finder) {
                let mut draft = Draft::default();
                cuts.apply(&mut draft);
                let left = render_changed(self.request, self.touched, &draft.into_changes())?;
                if self.same_objects(&left.app, None).is_ok() {
                    return Ok(Removal::new(cuts, app, &left.app));
                }
            }
        }
        Ok(Removal::new(Cuts::default(), app, app))
    }

    fn try_with(
        &mut self,
        removal: &Removal,
        granularity: Granularity,
        placement: Placement,
    ) -> Result<Trial, Refusal> {
        let app = &self.before.app;
        let mut proposal = order::propose(Input {
            app,
            graph: &self.before.graph,
            plan: self.plan,
            foreign: &self.foreign,
            child_needs: &self.child_needs,
            own_applications: &self.own_applications,
            new_tiers: &removal.new_tiers,
            is_editable: &|id| self.editor.definition(id, placement).is_some(),
            granularity,
            only_evidence: self.options.only_evidence,
        })?;
        let mut changes = self.editor.edit(removal, &proposal, placement)?;
        let mut after = None;
        if !changes.is_empty() {
            let mut outcome = render_changed(self.request, self.touched, &changes)?;
            if allow_stale_warnings(self.before, &outcome, &mut proposal) {
                changes = self.editor.edit(removal, &proposal, placement)?;
                outcome = render_changed(self.request, self.touched, &changes)?;
            }
            self.verify(&outcome, &proposal)?;
            after = Some(outcome);
        }
        let summary = self.summary(removal, proposal, after.as_ref());
        Ok(Trial {
            after,
            changes,
            summary,
        })
    }

    fn same_objects(&self, after: &App, switched: Option<ItemId>) -> Result<(), Refusal> {
        let before = &self.before.app;
        verify::same_objects(before, before, after, switched).or_else(|_| {
            let again = self.again.get_or_init(|| Loaded::new(self.request).outcome);
            verify::same_objects(before, &again.app, after, switched)
        })
    }

    fn verify(&self, after: &Outcome, proposal: &Proposal) -> Result<(), Refusal> {
        let Some(plan) = after.plan.as_ref().filter(|_| !after.failed()) else {
            let message = "the migrated app would have the errors below";
            let refusal = Refusal::new(message, "their lines are those of the edited files");
            return Err(refusal.because_of(&after.findings));
        };
        let app = &self.before.app;
        self.same_objects(&after.app, self.editor.switches.own_application)?;
        let syncs = Syncs {
            app,
            before: self.plan,
            new_app: &after.app,
            after: plan,
        };
        syncs.keep_order(self.promise(), &proposal.kept, &self.own_applications)
    }

    fn summary(&self, removal: &Removal, proposal: Proposal, after: Option<&Outcome>) -> Summary {
        let app = &self.before.app;
        let mut summary = Summary::default();
        if self.editor.needs_plugin(removal, &proposal) {
            summary.plugin = self.editor.switches.result();
        }
        summary.notes = [self.foreign.notes.clone(), proposal.notes].concat();
        let Some(after) = after else {
            if app.settings.order.existing_waves == ExistingWaves::Replace {
                summary.notes.push(Note::AlreadyReplaced);
            }
            summary.notes.extend(self.editor.note_on_sharing());
            summary.plugin = Plugin::NotNeeded;
            return summary;
        };
        summary.given_up = proposal.given_up;
        summary.count_numbers(app, &after.app);
        summary.count_declarations(proposal.declarations.values().flatten());

        let has_applications = app.catalog.of_kind(&APPLICATION).next().is_some();
        let is_unnamed = app.settings.context.name.is_none() && self.own_applications.is_empty();
        if self.options.only_evidence && has_applications && is_unnamed {
            summary.notes.push(Note::MayHoldItself);
        }
        let is_seen = |&id: &ItemId| {
            let annotation = after.app[id].object.annotation(DEPENDS_ON);
            annotation != app[id].object.annotation(DEPENDS_ON)
        };
        if app.catalog.of_kind(&APPLICATION).any(|id| is_seen(&id)) {
            summary.notes.push(Note::SeenByController);
        }
        if after.app.settings.order.objects.len() > app.settings.order.objects.len() {
            summary.notes.extend(self.editor.notes_on_settings());
        }
        summary
    }
}

/// Adds the stale warnings of the migrated app to its `allow`, and returns whether there were any.
fn allow_stale_warnings(before: &Outcome, after: &Outcome, proposal: &mut Proposal) -> bool {
    let stale = |outcome: &Outcome| -> Vec<_> {
        let ids = before.app.ids_by_key();
        let findings = outcome
            .findings
            .iter()
            .filter(|it| STALE_WARNINGS.contains(&it.code));
        let pairs = findings.flat_map(|it| it.objects.iter().map(|object| (it.code, &object.key)));
        pairs
            .filter_map(|(code, key)| Some((*ids.get(key)?, code)))
            .collect()
    };
    let known = stale(before);
    let new: BTreeSet<_> = stale(after)
        .into_iter()
        .filter(|it| !known.contains(it))
        .collect();
    for &(id, code) in &new {
        proposal.declare(
            id,
            Declaration::of_one(Key::Allow, code.name(), Basis::Plain),
        );
    }
    !new.is_empty()
}

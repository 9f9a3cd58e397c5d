//! Tries the edits, from the most thorough to the most modest, until the render of one passes.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::PathBuf;

use super::declaration::{Basis, Declaration};
use super::edit::{
    self, Addition, Annotations, Choice, Cuts, Draft, FileChange, Homes, SettingsFile,
};
use super::order::{self, Foreign, Grain, Input, Names, Proposal};
use super::refusal::Refusal;
use super::render::Job;
use super::summary::{Note, Plugin, Summary};
use super::switches::Switches;
use super::verify::{self, Promise, Syncs};
use crate::app::plan::Plan;
use crate::app::{App, Outcome, Resource};
use crate::argocd::kinds::APPLICATION;
use crate::argocd::phase::Phase;
use crate::declare::generated::DEPENDS_ON;
use crate::declare::key::{Key, PREFIX};
use crate::finding::{Code, Finding};
use crate::graph::{ByItem, ItemId};
use crate::settings::{ExistingWaves, Schedule};
use crate::{limits, source};

/// These compare an object with a number that is left in a file, and no longer means anything.
const STALE_WARNINGS: [Code; 3] = [Code::WaveDropped, Code::WaveMoved, Code::OrderReversed];

const REPLACE: Choice = Choice {
    key: "existing-waves",
    value: "replace",
    comment: "The waves that are left in the manifests no longer count, except on hooks.",
};

#[derive(Clone, Copy)]
pub struct Options {
    pub only_evidence: bool,
}

pub struct Migration {
    pub before: Outcome,
    /// `None` if there is nothing to change.
    pub after: Option<Outcome>,
    pub changes: Vec<FileChange>,
    pub summary: Summary,
}

/// It writes nothing. The error is a list of findings.
pub fn migrate(job: Job, options: Options) -> Result<Migration, Vec<Finding>> {
    let render = job.render();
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
    let mut homes = Homes::find(
        app,
        job.checkout,
        &render.source_map,
        &render.paths,
        &render.touched,
    );
    let settings_file = job.source.overrides.settings_file.as_deref();
    let mut migrator = Migrator {
        job,
        options,
        before,
        plan,
        touched: &render.touched,
        foreign: Foreign::read(app).map_err(relocated)?,
        own_applications: order::own_applications(app, &homes.finder.roots),
        switches: Switches::find(job, app, &mut homes).map_err(relocated)?,
        settings_file: SettingsFile::of(job.checkout, settings_file, &render.paths),
        homes,
        again: OnceCell::new(),
    };
    let Trial {
        after,
        changes,
        summary,
    } = migrator.run().map_err(|Refusal(findings)| findings)?;
    Ok(Migration {
        before: render.outcome,
        after,
        changes,
        summary,
    })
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
    job: Job<'a>,
    options: Options,
    before: &'a Outcome,
    plan: &'a Plan,
    touched: &'a BTreeSet<PathBuf>,
    foreign: Foreign,
    own_applications: Vec<ItemId>,
    homes: Homes<'a>,
    switches: Switches,
    settings_file: SettingsFile,
    /// A second render of the app as it is, made only if an object seems to change.
    again: OnceCell<Outcome>,
}

/// The numbers that can go, and what is left without them.
struct Removal {
    cuts: Cuts,
    /// Whether it takes `existing-waves: replace` to be rid of the rest.
    replaces_waves: bool,
    new_tiers: ByItem<i64>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Placement {
    OnObjects,
    /// For when a patch or the like overwrites an object's annotations.
    InSettings,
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
        let grains = [Grain::Tiers, Grain::Waves];
        let has_finer_grain = self.before.app.is_ordered() && self.promise() == Promise::SameWaves;
        for placement in [Placement::OnObjects, Placement::InSettings] {
            for &grain in &grains[..1 + usize::from(has_finer_grain)] {
                match self.try_with(&removal, grain, placement) {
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
            for cuts in Cuts::choices(app, &mut self.homes.finder) {
                let mut draft = Draft::default();
                cuts.apply(&mut draft);
                let left = self
                    .job
                    .render_changed(self.touched, &draft.into_changes())?;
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
        grain: Grain,
        placement: Placement,
    ) -> Result<Trial, Refusal> {
        let app = &self.before.app;
        let mut proposal = order::propose(Input {
            app,
            graph: &self.before.graph,
            plan: self.plan,
            foreign: &self.foreign,
            own_applications: &self.own_applications,
            new_tiers: &removal.new_tiers,
            is_editable: &|id| self.can_annotate(id, placement),
            grain,
            only_evidence: self.options.only_evidence,
        })?;
        let mut changes = self.edit(removal, &proposal, placement)?;
        let mut after = None;
        if !changes.is_empty() {
            let mut outcome = self.job.render_changed(self.touched, &changes)?;
            if allow_stale_warnings(self.before, &outcome, &mut proposal) {
                changes = self.edit(removal, &proposal, placement)?;
                outcome = self.job.render_changed(self.touched, &changes)?;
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

    /// What a patch gives an annotation would hide what is added to the object's own.
    fn can_annotate(&self, id: ItemId, placement: Placement) -> bool {
        let Some(home) = self
            .homes
            .of(id)
            .filter(|_| placement == Placement::OnObjects)
        else {
            return false;
        };
        let written = home.join(edit::OBJECT);
        let rendered = self.before.app[id].object.annotations();
        let mut declared = rendered.iter().filter(|it| it.name().starts_with(PREFIX));
        declared.all(|entry| {
            let own = written.value().and_then(|map| map.get(&entry.name()));
            own.is_some_and(|own| own.text() == entry.value.text())
        })
    }

    fn edit(
        &mut self,
        removal: &Removal,
        proposal: &Proposal,
        placement: Placement,
    ) -> Result<Vec<FileChange>, Refusal> {
        let mut by_document: BTreeMap<_, Vec<ItemId>> = BTreeMap::new();
        let mut elsewhere = Vec::new();
        for &id in proposal.declarations.keys() {
            match self
                .homes
                .of(id)
                .filter(|_| self.can_annotate(id, placement))
            {
                Some(home) => by_document.entry(home.document_key()).or_default().push(id),
                None => elsewhere.push(id),
            }
        }
        // The new keys go in first, so that the annotations are never empty on the way.
        let mut draft = Draft::default();
        for ids in by_document.into_values() {
            let homes: Vec<_> = ids.iter().filter_map(|&id| self.homes.of(id)).collect();
            let mut objects = Vec::new();
            for (id, home) in ids.iter().zip(&homes) {
                objects.push(Annotations {
                    object: &home.path,
                    map: edit::OBJECT,
                    declarations: &proposal.declarations[id],
                });
            }
            if draft
                .edit(homes[0], |text| edit::annotate(text, &objects))
                .is_err()
            {
                elsewhere.extend(ids);
            }
        }
        removal.cuts.apply(&mut draft);
        if self.needs_plugin(removal, proposal) {
            self.switches.apply(&mut draft)?;
        }
        let mut changes = draft.into_changes();

        let app = &self.before.app;
        let mut names = Names::new(app);
        let mut addition = Addition {
            choice: removal.replaces_waves.then_some(REPLACE),
            objects: Vec::new(),
        };
        elsewhere.sort_by_key(|&id| (app[id].phases.first(), app[id].wave, id));
        for id in elsewhere {
            let declarations = proposal.declarations[&id].iter().collect();
            addition.objects.push((names.key(id)?, declarations));
        }
        if !addition.is_empty() {
            changes.extend(
                self.settings_file
                    .add(&addition, &mut self.homes.finder.sources)?,
            );
        }
        Ok(changes)
    }

    fn needs_plugin(&self, removal: &Removal, proposal: &Proposal) -> bool {
        self.before.app.is_ordered() || removal.replaces_waves || !proposal.declarations.is_empty()
    }

    fn same_objects(&self, after: &App, switched: Option<ItemId>) -> Result<(), Refusal> {
        let before = &self.before.app;
        verify::same_objects(before, before, after, switched).or_else(|_| {
            let again = self.again.get_or_init(|| self.job.render().outcome);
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
        self.same_objects(&after.app, self.switches.own_application)?;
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
        if self.needs_plugin(removal, &proposal) {
            summary.plugin = self.switches.result();
        }
        summary.notes = [self.foreign.notes.clone(), proposal.notes].concat();
        let Some(after) = after else {
            if app.settings.order.existing_waves == ExistingWaves::Replace {
                summary.notes.push(Note::AlreadyReplaced);
            }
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
            if self
                .homes
                .finder
                .roots
                .iter()
                .any(|root| root.join("Chart.yaml").is_file())
            {
                summary.notes.push(Note::FitsTheseValues);
            }
            let user = self.homes.finder.shared.first().map(|it| &it.user);
            let user = user.map(|it| source::relative_path(self.job.checkout.directory(), it));
            summary
                .notes
                .extend(user.map(|it| Note::SharedWith(it.display().to_string())));
        }
        summary
    }
}

impl Removal {
    /// `left` is the app without those numbers.
    fn new(cuts: Cuts, app: &App, left: &App) -> Self {
        let is_ordinary = |it: &Resource| it.is_applied() && !it.is_hook;
        let pairs = || app.catalog.iter().map(|(id, old)| (old, &left[id]));
        let in_sync = pairs().filter(|(old, _)| old.phases.contains(Phase::Sync));
        let old_tiers: HashSet<i64> = in_sync.map(|(old, _)| old.tier).collect();
        let some_go = pairs().any(|(old, new)| is_ordinary(old) && old.tier != new.tier);
        let some_stay = pairs().any(|(_, new)| is_ordinary(new) && new.tier != 0);
        // A number that a patch hid. With `replace`, a second run leaves it alone.
        let some_appear = pairs().any(|(old, new)| new.tier != old.tier && new.tier != 0);
        let replaces_waves = some_stay && (some_go || old_tiers.len() > 1) || some_appear;
        let new_tier = |(_, new): (_, &Resource)| {
            if replaces_waves && is_ordinary(new) {
                0
            } else {
                new.tier
            }
        };
        Self {
            cuts,
            replaces_waves,
            new_tiers: pairs().map(new_tier).collect(),
        }
    }
}

/// Returns whether there were any.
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

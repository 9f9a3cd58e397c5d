//! What Applications declare, as the controller and their parents' waves will read it.

use std::collections::{BTreeMap, HashMap};

use serde_json::{Value as Json, json};

use super::index::Index;
use crate::apps::contents::ObjectId;
use crate::apps::model::{DECLARED, Demand, Evidence};
use crate::apps::tree::{AppId, ByApp, RepoApp, Spec, Tree};
use crate::argocd::kinds::APPLICATION_SET;
use crate::declare::generated::DEPENDS_ON;
use crate::finding::{Code, Finding, Span};
use crate::graph::{ItemId, Origin, Reason};
use crate::limits;
use crate::links::{AppKey, Linkable, Profile, Scope, is_automated};

#[derive(Default)]
pub struct Declared {
    /// Each has one choice.
    pub demands: Vec<Demand>,
    /// What the controller sees, with those of `infer-apps`: a dependency, and its dependent.
    pub links: Vec<(AppId, AppId)>,
    /// Whether the controller can hold an app.
    pub can_hold: ByApp<bool>,
    /// The faults of each app's annotations, but for cycles.
    pub findings: Vec<(AppId, Finding)>,
}

pub fn read(tree: &Tree, index: &Index) -> Declared {
    let mut declared = Declared {
        can_hold: tree.apps.iter().map(can_hold).collect(),
        ..Declared::default()
    };
    let mut by_home: BTreeMap<&str, Vec<(AppId, &Spec, Profile)>> = BTreeMap::new();
    for (id, app) in tree.apps.iter_enumerated() {
        if let Some(spec) = &app.spec {
            let profile = profile(id, app, spec, index);
            by_home
                .entry(&spec.home)
                .or_default()
                .push((id, spec, profile));
        }
    }
    for apps in by_home.values() {
        if apps
            .iter()
            .any(|(.., profile)| !profile.annotations.is_empty())
        {
            declared.read_links(tree, apps);
        }
    }
    declared.read_parents(tree);
    declared
}

fn can_hold(app: &RepoApp) -> bool {
    app.spec.as_ref().is_some_and(|spec| {
        let policy = spec.object.root().at("spec.syncPolicy");
        let policy = json!({"syncPolicy": policy.map(|policy| policy.to_json())});
        is_automated(&policy) && !spec.declared.never_held && spec.rollout_steps().is_empty()
    })
}

/// The Application as the controller will find it once Argo CD has compared it.
fn profile(id: AppId, app: &RepoApp, spec: &Spec, index: &Index) -> Profile {
    let mut manifest = spec.to_json();
    let mut resources = Vec::new();
    for object in &app.contents().objects {
        resources.push(json!({
            "group": object.kind.group,
            "kind": object.kind.kind,
            "namespace": object.namespace,
            "name": object.name,
        }));
    }
    if let Some(fields) = manifest.as_object_mut() {
        fields.insert("status".to_owned(), json!({"resources": resources}));
    }
    if let (Some(set), Json::Object(metadata)) = (app.set_name(), &mut manifest["metadata"]) {
        let owners = json!([{"kind": APPLICATION_SET.kind(), "name": set}]);
        metadata.insert("ownerReferences".to_owned(), owners);
    }
    let mut profile = Profile::read(&manifest);
    if let Some(items) = spec
        .declared
        .in_spec
        .as_ref()
        .filter(|_| spec.through_plugin)
    {
        add_dependencies(&mut profile, items);
    }
    // The status will list the CRDs of a chart that we couldn't read.
    if !app.render.gaps.is_empty() {
        for group in index.groups_of.get(&id).into_iter().flatten() {
            profile.brings.crds.insert(format!("*.{group}"));
        }
    }
    profile
}

fn add_dependencies(profile: &mut Profile, items: &[String]) {
    let (key, items) = (DEPENDS_ON.to_owned(), items.join(", "));
    match profile.annotations.iter_mut().find(|(own, _)| *own == key) {
        Some((_, value)) => *value = format!("{value}, {items}"),
        None => profile.annotations.push((key, items)),
    }
}

impl Declared {
    /// The apps of one Argo CD. Its operator may have allowed references across namespaces.
    fn read_links(&mut self, tree: &Tree, apps: &[(AppId, &Spec, Profile)]) {
        let mut by_key: HashMap<&AppKey, (AppId, &Spec)> = HashMap::new();
        let mut linkables = Vec::new();
        for (id, spec, profile) in apps {
            let key = &spec.key;
            by_key.insert(key, (*id, spec));
            linkables.push(Linkable { key, profile });
        }
        let Scope { members, graph, .. } = Scope::new(&linkables, true);
        let app_of = |item: ItemId| members[item].as_ref().map(|member| by_key[&member.key]);

        for link in graph.links() {
            let (Some(origin), Some((app, spec))) = (
                link.reason.origin(),
                graph.item(link.later).and_then(app_of),
            ) else {
                continue;
            };
            for (on, _) in graph.members(link.earlier).into_iter().filter_map(app_of) {
                if self.links.len() > limits::APP_NEEDS {
                    return;
                }
                self.links.push((on, app));
                if matches!(link.reason, Reason::Declared(_)) {
                    let span = written_span(spec, Some(&origin.text));
                    self.add(tree, app, on, origin, span);
                }
            }
        }
        for member in members.iter().flatten() {
            let (id, spec) = by_key[&member.key];
            for finding in &member.findings {
                if !(finding.code == Code::Cycle && finding.is_error()) {
                    self.findings.push((id, relabelled(finding.clone(), spec)));
                }
            }
        }
    }

    /// What the plugin made waves of. That includes its settings file, and its own objects.
    fn read_parents(&mut self, tree: &Tree) {
        let mut children: HashMap<(AppId, ObjectId), Vec<AppId>> = HashMap::new();
        for (id, app) in tree.apps.iter_enumerated() {
            if let Some(place) = app.parent {
                children.entry(place).or_default().push(id);
            }
        }
        for (parent, app) in tree.apps.iter_enumerated() {
            let apps_of = |object| {
                children
                    .get(&(parent, object))
                    .map_or(&[][..], Vec::as_slice)
            };
            for (later, earlier, origin) in &app.contents().declared {
                // The controller has a narrower idea of a set: its apps for one destination.
                let is_linked = |dependent: AppId| {
                    let spec = tree.apps[dependent].spec.as_ref();
                    spec.is_some_and(|spec| spec.object.root().span().contains(&origin.span))
                        && self.can_hold[dependent]
                };
                let dependents: Vec<AppId> = apps_of(*later)
                    .iter()
                    .copied()
                    .filter(|&it| !is_linked(it))
                    .collect();
                for &on in apps_of(*earlier) {
                    if self.demands.len() > limits::APP_NEEDS {
                        return;
                    }
                    for &dependent in &dependents {
                        self.add(tree, dependent, on, origin, origin.span.clone());
                    }
                    if apps_of(*later).is_empty() {
                        let object = &app.contents().objects[*later];
                        let evidence = self.add(tree, parent, on, origin, origin.span.clone());
                        evidence.object = object.title();
                        evidence.object_wave = Some(object.wave);
                    }
                }
            }
        }
    }

    fn add(
        &mut self,
        tree: &Tree,
        app: AppId,
        on: AppId,
        origin: &Origin,
        span: Span,
    ) -> &mut Evidence {
        let evidence = Evidence {
            rule: DECLARED.to_owned(),
            object: format!("Application/{}", tree.apps[app].name),
            provider: format!("Application/{}", tree.apps[on].name),
            because: format!("of `{}: {}`", origin.key, origin.text),
            span: Some(span),
            object_wave: None,
            provider_wave: None,
        };
        let position = self.demands.len();
        let choices = vec![(on, evidence)];
        self.demands.push(Demand { app, choices });
        &mut self.demands[position].choices[0].1
    }
}

/// The annotation that holds an item, or else the name of the Application.
fn written_span(spec: &Spec, item: Option<&str>) -> Span {
    let declared = &spec.declared;
    let references = declared.depends_on.iter().map(|it| (&it.text, &it.span));
    let selectors = declared.selectors.iter().map(|it| (&it.text, &it.span));
    let found = references
        .chain(selectors)
        .find(|(text, _)| Some(text.as_str()) == item);
    let span = found.map_or_else(|| spec.object.span(), |(_, span)| span.clone());
    spec.in_users_files(&span)
}

/// Its labels pointed into the stubs, where each quotes an annotation that the Application has too.
fn relabelled(mut finding: Finding, spec: &Spec) -> Finding {
    let annotations = spec.object.annotations();
    for label in &mut finding.labels {
        let quoted = label.span.quote();
        let starts_quote = |name: &str| {
            quoted
                .trim_start_matches('"')
                .starts_with(&format!("{name}\""))
        };
        label.span = match annotations.iter().find(|entry| starts_quote(&entry.name())) {
            Some(entry) => spec.in_users_files(&entry.span()),
            None => written_span(spec, label.focus.as_deref()),
        };
    }
    finding
}

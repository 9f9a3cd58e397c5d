//! The dependencies that apps declare, as the controller and their parents' waves will read them.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::files;
use crate::app_deps::{AppGraph, AppNode, AppsFile, Edge, Member, graph_name};
use crate::argocd::application::{AppKey, NotHeld};
use crate::declare::dialect::{self, Annotation};
use crate::declare::key::DEPENDS_ON;
use crate::declare::rollout::Hold;
use crate::finding::{Code, Finding};
use crate::graph::Origin;
use crate::limits;
use crate::repo::contents::{ObjectId, ObjectSummary};
use crate::repo::tree::{AppDefinition, AppId, ByApp, DECLARED, Demand, Evidence, Tree};
use crate::rules::Brought;
use crate::yaml::Entry;

#[derive(Default)]
pub struct Declared {
    /// The declared dependencies. Each has exactly one provider.
    pub demands: Vec<Demand>,
    /// The edges that the controller sees, including those of `infer-apps`: a dependency, and its
    /// dependent.
    pub controller_edges: Vec<(AppId, AppId)>,
    pub terms: ByApp<Terms>,
    /// The faults of each app's declarations, but for cycles.
    pub findings: Vec<(AppId, Finding)>,
    /// The faults of entries that are for no app.
    pub stray_entries: Vec<Finding>,
}

/// Whether and how the controller would hold an app.
#[derive(Clone, Default)]
pub struct Terms {
    pub hold: Option<Hold>,
    pub why_not_held: Option<NotHeld>,
    /// It is not held whatever it declares, as when it installs the controller.
    pub is_exempt: bool,
    /// It declares something to wait for.
    pub is_ordered: bool,
    pub is_ordered_by_annotation: bool,
    /// It requires an object that is no Application, for which only its parent's waves can wait.
    pub relies_on_parent: bool,
}

impl Terms {
    pub fn can_be_held(&self) -> bool {
        self.why_not_held.is_none() && !self.is_exempt
    }

    fn add(&mut self, member: &Member) {
        let opted_out = (member.hold == Some(Hold::Never)).then_some(NotHeld::OptedOut);
        *self = Self {
            hold: member.hold,
            why_not_held: opted_out.or(self.why_not_held),
            is_exempt: member.is_exempt,
            is_ordered: member.is_ordered,
            is_ordered_by_annotation: member.is_ordered_by_annotation,
            relies_on_parent: member.relies_on_parent,
        };
    }
}

pub fn read(tree: &Tree) -> Declared {
    let mut declared = Declared::default();
    let mut by_argocd: BTreeMap<&str, Vec<(AppId, &AppDefinition)>> = BTreeMap::new();
    for (id, app) in tree.apps.iter_enumerated() {
        declared.terms.push(Terms {
            why_not_held: app.application().and_then(|it| it.why_not_held()),
            ..Terms::default()
        });
        if let Some(spec) = &app.spec {
            by_argocd
                .entry(&spec.argocd_cluster)
                .or_default()
                .push((id, spec));
        }
    }
    for (cluster, apps) in &by_argocd {
        declared.read_argocd(tree, apps, &files::of_argocd(tree, cluster));
    }
    declared.findings.extend(files::misplaced(tree));
    declared.read_parents(tree);
    declared
}

/// The app as the controller will find it once Argo CD has compared it.
fn node(tree: &Tree, id: AppId, spec: &AppDefinition) -> AppNode {
    let app = &tree.apps[id];
    let objects = &app.contents().objects;
    let mut node = AppNode::new(&spec.application, objects.iter().map(ObjectSummary::key));
    node.annotations = annotations(spec);
    node.may_have_parent |= app.parent.is_some() && spec.application.set_name().is_none();
    // The status will list the CRDs of a chart that we couldn't read.
    for (_, package) in app.unread_packages() {
        for brought in package.brings(&tree.settings.brings).unwrap_or_default() {
            if let Brought::Group(group) = brought {
                node.provides.crds.insert(format!("*.{group}"));
            }
        }
    }
    node
}

/// The declarations that reach the cluster, each with the line that the user edits.
fn annotations(spec: &AppDefinition) -> Vec<Annotation> {
    let annotation = |key: &str, value: String, entry: Entry| Annotation {
        key: key.to_owned(),
        value,
        span: Some(spec.in_users_files(&entry.span())),
    };
    let mut annotations = Vec::new();
    for entry in spec.object.annotations() {
        if dialect::is_declaration(&entry.name()) {
            let value = entry.value.as_str().unwrap_or_default().to_owned();
            annotations.push(annotation(&entry.name(), value, entry));
        }
    }
    // The plugin moves `spec.dependsOn` into an annotation. Without it, Argo CD drops the field.
    if let Some(items) = spec
        .declared
        .in_spec
        .as_ref()
        .filter(|_| spec.through_plugin)
        && let Some(entry) = spec.depends_on_field()
    {
        annotations.push(annotation(DEPENDS_ON, items.join(", "), entry));
    }
    annotations
}

/// The warning for a dependency that only a controller with `--cross-namespace` would find.
fn in_other_namespace(edge: &Edge) -> Finding {
    let (app, on) = (&edge.dependent.key, &edge.dependency.key);
    let message = format!(
        "Application/{} depends on `{}`, which is in the namespace {}, and the controller looks only in {}",
        app.name, edge.origin.text, on.namespace, app.namespace
    );
    Finding::warning(Code::BadReference, message)
        .at_item(edge.origin.span.clone(), &edge.origin.text)
        .note("the controller would hold the app forever, unless the dependency is optional")
        .help("run it with `--all-namespaces --cross-namespace`, and set `cross-namespace: true` here")
}

impl Declared {
    /// Reads the apps of one Argo CD, in the same graphs as its controller would.
    fn read_argocd(&mut self, tree: &Tree, apps: &[(AppId, &AppDefinition)], files: &[AppsFile]) {
        let cross_namespace = tree.settings.cross_namespace;
        let ids: HashMap<&AppKey, AppId> =
            apps.iter().map(|&(id, spec)| (spec.key(), id)).collect();
        let nodes: Vec<AppNode> = apps
            .iter()
            .map(|&(id, spec)| node(tree, id, spec))
            .collect();
        let mut groups: BTreeMap<&str, Vec<&AppNode>> = BTreeMap::new();
        for node in &nodes {
            groups
                .entry(graph_name(&node.key.namespace, cross_namespace))
                .or_default()
                .push(node);
        }
        // Each app with an item of its declarations that has been followed or reported.
        let mut resolved = HashSet::new();
        for (name, group) in &groups {
            let is_own = |file: &&AppsFile| graph_name(&file.namespace, cross_namespace) == *name;
            let own_files = Vec::from_iter(files.iter().filter(is_own));
            let graph = AppGraph::new(group, &own_files, cross_namespace);
            self.stray_entries
                .extend(graph.stray_entries.iter().cloned());
            for edge in graph.edges() {
                if self.controller_edges.len() > limits::APP_NEEDS {
                    return;
                }
                let (on, app) = (ids[&edge.dependency.key], ids[&edge.dependent.key]);
                self.controller_edges.push((on, app));
                if !edge.is_inferred {
                    self.add(tree, app, on, edge.origin);
                    resolved.insert((app, edge.origin.text.clone()));
                }
            }
            for member in graph.members() {
                self.terms[ids[&member.key]].add(member);
                // Cycles are reported once for all their apps, together with those through gates.
                let faults = member
                    .findings
                    .iter()
                    .filter(|it| !(it.code == Code::Cycle && it.is_error()));
                self.findings
                    .extend(faults.map(|finding| (ids[&member.key], finding.clone())));
            }
        }
        if groups.len() > 1 {
            self.report_other_namespaces(&nodes, files, &ids, resolved);
        }
    }

    /// Warns of each item that means an app only if references may cross namespaces. The warning
    /// takes the place of the error that the item matches nothing.
    fn report_other_namespaces(
        &mut self,
        nodes: &[AppNode],
        files: &[AppsFile],
        ids: &HashMap<&AppKey, AppId>,
        mut resolved: HashSet<(AppId, String)>,
    ) {
        let graph = AppGraph::new(&Vec::from_iter(nodes), &Vec::from_iter(files), true);
        let mut warnings = BTreeMap::new();
        for edge in graph
            .edges()
            .take(limits::APP_NEEDS)
            .filter(|edge| !edge.is_inferred)
        {
            let item = (ids[&edge.dependent.key], edge.origin.text.clone());
            if edge.dependency.key.namespace != edge.dependent.key.namespace
                && resolved.insert(item.clone())
            {
                warnings.insert(item, in_other_namespace(&edge));
            }
        }
        self.findings.retain(|(app, finding)| {
            let item = finding.labels.first().and_then(|label| label.focus.clone());
            item.is_none_or(|item| !warnings.contains_key(&(*app, item)))
        });
        self.findings.extend(
            warnings
                .into_iter()
                .map(|((app, _), warning)| (app, warning)),
        );
    }

    /// Reads the declarations that the plugin turned into a parent's waves, including those of its
    /// settings file and of its own objects.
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
                // Skip the edges that the controller's graph has given already. There a set means
                // fewer apps: those for the dependent's own destination.
                let is_linked = |dependent: AppId, on: AppId| {
                    let [Some(spec), Some(other)] =
                        [dependent, on].map(|id| tree.apps[id].spec.as_ref())
                    else {
                        return false;
                    };
                    let is_in_reach = tree.settings.cross_namespace
                        || spec.key().namespace == other.key().namespace;
                    is_in_reach
                        && spec.application.can_be_held()
                        && spec.object.root().span().contains(&origin.span)
                };
                for &on in apps_of(*earlier) {
                    if self.demands.len() > limits::APP_NEEDS {
                        return;
                    }
                    for &dependent in apps_of(*later).iter().filter(|&&it| !is_linked(it, on)) {
                        self.add(tree, dependent, on, origin);
                    }
                    if apps_of(*later).is_empty() {
                        let object = &app.contents().objects[*later];
                        let evidence = self.add(tree, parent, on, origin);
                        evidence.object = object.title();
                        evidence.object_wave = Some(object.wave);
                    }
                }
            }
        }
    }

    fn add(&mut self, tree: &Tree, app: AppId, on: AppId, origin: &Origin) -> &mut Evidence {
        let evidence = Evidence {
            rule: DECLARED.to_owned(),
            object: format!("Application/{}", tree.apps[app].name),
            provider: format!("Application/{}", tree.apps[on].name),
            because: format!("of `{}: {}`", origin.key, origin.text),
            is_hard: true,
            is_guess: false,
            span: Some(origin.span.clone()),
            object_wave: None,
            provider_wave: None,
        };
        let position = self.demands.len();
        let choices = vec![(on, evidence)];
        self.demands.push(Demand { app, choices });
        &mut self.demands[position].choices[0].1
    }
}

//! An app has the same objects, findings and changes by itself as through `--all-apps`.

use std::collections::BTreeSet;
use std::process::Command;

use serde_json::{Value, json};

use crate::expectations::header;
use crate::support::objects::{Build, object, stream};
use crate::support::{Run, Tree, dag, project, run};

const NAME: &str = "subject";

/// A git repository with one app, whose files are in `app`, and its Application.
struct Repo {
    tree: Tree,
    /// Settings that the case gives as flags.
    flags: Vec<String>,
}

pub fn check_case(text: &str) {
    let mut flags = header(text, "# run: ").concat();
    let namespace = match flags.iter().position(|flag| flag == "-n") {
        Some(at) => flags.drain(at..at + 2).next_back().unwrap(),
        None => "default".to_owned(),
    };
    let repo = Repo::new("app", &namespace, flags);
    repo.check(&[("case.yaml".to_owned(), text.into())]);
}

pub fn check_example(example: &str, path: &str) {
    let directory = project("examples").join(example);
    let mut files = Vec::new();
    for file in crate::files_below(&directory) {
        let name = file.strip_prefix(&directory).unwrap().to_str().unwrap();
        files.push((name.to_owned(), std::fs::read(&file).unwrap()));
    }
    Repo::new(&format!("app/{path}"), "shop", Vec::new()).check(&files);
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().unwrap().iter()
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

#[track_caller]
fn json_of(run: &Run) -> Value {
    serde_json::from_str(&run.stdout).unwrap_or_else(|_| panic!("{run:?}"))
}

impl Repo {
    fn new(path: &str, namespace: &str, flags: Vec<String>) -> Self {
        let source = json!({
            "repoURL": "https://git.example.com/platform.git",
            "path": path,
            "plugin": {"name": "argocd-dag"},
        });
        let destination = json!({"name": "in-cluster", "namespace": namespace});
        let application = object(&format!("Application/argocd/{NAME}"))
            .with("spec.source", source)
            .with("spec.destination", destination);
        let tree = Tree::new(&[("root.yaml", &stream(&[application]))]);
        let repo = Self { tree, flags };
        repo.git(&["init", "--quiet"]);
        repo
    }

    fn git(&self, args: &[&str]) {
        let mut git = Command::new("git");
        git.args(["-c", "user.name=test", "-c", "user.email=test@example.com"])
            .args(args)
            .env("GIT_CONFIG_GLOBAL", "/dev/null")
            .current_dir(self.tree.path(""));
        run(&mut git, None).ok();
    }

    fn commit(&self) {
        self.git(&["add", "--all"]);
        self.git(&["commit", "--quiet", "--allow-empty", "--message", "Before"]);
    }

    /// Runs a command on the app alone, and then on all the apps.
    fn both_ways(&self, args: &[&str]) -> [Run; 2] {
        [&[][..], &["--all-apps", "--offline"]].map(|way| {
            let mut command = dag(args);
            command
                .args([
                    "--application",
                    "root.yaml",
                    "--revision",
                    "1",
                    "-o",
                    "json",
                ])
                .args(way)
                .args(&self.flags)
                .env("ARGOCD_DAG_CACHE", self.tree.path(".git/cache"))
                .current_dir(self.tree.path(""));
            run(&mut command, None)
        })
    }

    /// Takes the app through its life: it is added, its order is changed, and it is emptied.
    fn check(&self, files: &[(String, Vec<u8>)]) {
        let application: Value =
            serde_yaml::from_slice(&std::fs::read(self.tree.path("root.yaml")).unwrap()).unwrap();
        let directory = text(&application["spec"]["source"]["path"]);
        let placeholder = format!("{directory}/placeholder.yaml");
        let only_a_placeholder = stream(&[object("ConfigMap/placeholder")]);
        self.tree.write(&placeholder, &only_a_placeholder);
        self.commit();

        std::fs::remove_file(self.tree.path(&placeholder)).unwrap();
        for (name, content) in files {
            self.tree.write(&format!("app/{name}"), content);
        }
        if !self.has_equal_findings_and_renders() {
            return;
        }
        self.has_equal_objects();
        assert!(
            self.equal_changes()
                .contains("pruned ConfigMap/placeholder")
        );

        self.commit();
        assert_eq!(self.equal_changes(), BTreeSet::new());
        let settings = format!("{directory}/.argocd-dag.yaml");
        self.tree
            .write(&settings, "annotate-reasons: true\nbystanders: last\n");
        self.equal_changes();

        std::fs::remove_dir_all(self.tree.path("app")).unwrap();
        self.tree.write(&placeholder, &only_a_placeholder);
        assert!(
            self.equal_changes()
                .contains("created ConfigMap/placeholder")
        );
    }

    /// Returns whether the app renders.
    fn has_equal_findings_and_renders(&self) -> bool {
        let [alone, among_all] = self.both_ways(&["check"]);
        let essence = |finding: &Value, message: &str| {
            json!([
                finding["severity"],
                finding["code"],
                message,
                finding["places"],
                finding["help"]
            ])
            .to_string()
        };
        let (report, report_of_all) = (json_of(&alone), json_of(&among_all));
        let renders = alone.code == Some(0);
        // Among all apps, a broken one has a single error: its first, which counts the rest.
        let (errors, others): (Vec<&Value>, Vec<&Value>) =
            items(&report["findings"]).partition(|finding| finding["severity"] == "error");
        let expected: BTreeSet<String> = errors
            .into_iter()
            .take(1)
            .chain(others)
            .map(|finding| essence(finding, text(&finding["message"])))
            .collect();
        let mut found = BTreeSet::new();
        for finding in items(&report_of_all["findings"]) {
            // The rest are about the app's children, or about the order between apps.
            if let Some(message) = text(&finding["message"]).strip_prefix(&format!("{NAME}: ")) {
                found.insert(essence(finding, message));
            }
        }
        assert_eq!(found, expected, "{}", among_all.stdout);
        renders
    }

    fn has_equal_objects(&self) {
        let [alone, among_all] = self.both_ways(&["plan"]).map(|run| json_of(&run));
        let key = |object: &Value| {
            json!(["group", "kind", "namespace", "name"].map(|key| &object[key])).to_string()
        };
        let expected = items(&alone["waves"]).flat_map(|wave| items(&wave["objects"]));
        let expected: BTreeSet<String> = expected.map(key).collect();
        let found: BTreeSet<String> = items(&among_all["apps"][0]["objects"]).map(key).collect();
        assert!(!expected.is_empty());
        assert_eq!(found, expected);
    }

    /// The changes since the last commit, each as `created Kind/name`.
    fn equal_changes(&self) -> BTreeSet<String> {
        let runs = self.both_ways(&["plan", "--against", "HEAD"]);
        let [alone, among_all] = runs.map(|run| json_of(&run));
        let mut expected = BTreeSet::new();
        let mut hooks = BTreeSet::new();
        for change in items(&alone["changes"]) {
            let title = format!("{}/{}", text(&change["kind"]), text(&change["name"]));
            let list = match text(&change["action"]) {
                "create" => "created",
                "update" | "move" => "updated",
                "prune" => "pruned",
                "keep" => "kept",
                "run" if items(&change["fields"]).next().is_some() => "updated",
                "run" => {
                    hooks.insert(title);
                    continue;
                }
                other => panic!("unknown action {other}"),
            };
            expected.insert(format!("{list} {title}"));
        }
        let mut found = BTreeSet::new();
        for change in items(&among_all["changes"]).filter(|change| change["app"] == NAME) {
            for list in ["created", "updated", "pruned", "kept"] {
                found.extend(items(&change[list]).map(|it| format!("{list} {}", text(it))));
            }
        }
        // One app lists every hook as `run`. Among all apps, a hook is listed if it is new or moved.
        for hook in hooks {
            found.remove(&format!("created {hook}"));
            found.remove(&format!("updated {hook}"));
        }
        assert_eq!(found, expected);
        found
    }
}

//! An Application manifest, turned into what Argo CD would hand the sidecar for it.

use std::path::{Path, PathBuf};

use serde_json::Value as Json;

use super::{Files, Request, name, paths, repository, yaml};
use crate::argocd::environment::{self, Environment};
use crate::finding::{Code, Fallible, Finding, words};
use crate::settings::{self, Layer};
use crate::yaml::{Document, Value};

const BLOCKS: [&str; 3] = ["helm", "kustomize", "directory"];

pub struct Application {
    file: PathBuf,
    document: Document,
    /// Which of its sources is to be rendered.
    source: usize,
}

fn unsupported(message: impl Into<String>, at: Value) -> Finding {
    Finding::error(Code::Unsupported, message).at(at.span().start())
}

fn sources(application: Value) -> Vec<Value> {
    let fields = [
        "spec.sourceHydrator.drySource",
        "spec.sources",
        "spec.source",
    ];
    let lists = fields.iter().map(|field| yaml::find(application, field));
    lists
        .into_iter()
        .find(|sources| !sources.is_empty())
        .unwrap_or_default()
}

impl Application {
    pub fn read(file: &Path, request: &Request, files: &mut Files) -> Fallible<Self> {
        let mut documents = files.read_yaml(file)?;
        documents.retain(|document| document.root().text_at("kind") == Some("Application"));
        let Ok([document]) = <[Document; 1]>::try_from(documents) else {
            let finding = Finding::error(
                Code::BadSetting,
                format!("{} must hold one Application", name(file)),
            );
            return Err(finding
                .help("give each its own file; `argocd app get NAME -o yaml` prints one")
                .into());
        };
        if document.root().text_at("metadata.name").is_none() {
            let finding = Finding::error(
                Code::BadSetting,
                "the Application has no name, which the render depends on",
            );
            return Err(finding
                .at(document.root().span().start())
                .help("give it a `metadata.name`")
                .into());
        }
        let all = sources(document.root());
        // Argo CD renders each source on its own, so there is no order between them.
        let having = |keys: &[&str]| -> Vec<usize> {
            (0..all.len())
                .filter(|&at| keys.iter().any(|key| !yaml::find(all[at], key).is_empty()))
                .collect()
        };
        let source = match (
            request.source_position,
            &having(&["plugin"])[..],
            &having(&["path", "chart"])[..],
        ) {
            (Some(position), ..) => Some(position.get() - 1).filter(|&at| at < all.len()),
            (None, &[only], _) | (None, _, &[only]) => Some(only),
            _ => (all.len() == 1).then_some(0),
        };
        let source = source.ok_or_else(|| {
            let message = format!(
                "the Application has {}, and one is rendered",
                words::count(all.len(), "source")
            );
            unsupported(message, document.root())
                .help("choose it with `--source-position`, counted from 1")
        })?;
        Ok(Self {
            file: file.to_owned(),
            document,
            source,
        })
    }

    /// Sets Argo CD's variables, and returns the paths to render with the settings of a native source.
    pub fn apply(
        &self,
        given: &[PathBuf],
        environment: &mut Environment,
        files: &mut Files,
        findings: &mut Vec<Finding>,
    ) -> Fallible<(Vec<PathBuf>, Layer)> {
        let source = sources(self.document.root())[self.source];
        self.describe(source, environment);
        let paths = if given.is_empty() {
            vec![self.directory(source)?]
        } else {
            given.to_vec()
        };
        let overridden = self.overridden(source, &paths[0], files)?;
        let source = overridden.first().map_or(source, Document::root);
        let mut native = Layer::default();
        for (key, block) in BLOCKS
            .iter()
            .filter_map(|key| Some((key, source.get(key)?)))
        {
            if source.get("plugin").is_some_and(Value::is_map) && !block.entries().is_empty() {
                let help = format!(
                    "move its settings to parameters called `{key}.…`, or to {}",
                    settings::file::NAME
                );
                findings.push(
                    unsupported(format!("Argo CD refuses `{key}` beside `plugin`"), block)
                        .help(help),
                );
            }
            settings::file::block(&mut native, &format!("{key}."), block, findings);
        }
        plugin(source, environment)?;
        Ok((paths, native))
    }

    fn describe(&self, source: Value, environment: &mut Environment) {
        let root = self.document.root();
        let target = source.text_at("targetRevision");
        let variables = [
            ("NAME", root.text_at("metadata.name")),
            ("NAMESPACE", root.text_at("spec.destination.namespace")),
            ("PROJECT_NAME", root.text_at("spec.project")),
            ("SOURCE_REPO_URL", source.text_at("repoURL")),
            ("SOURCE_PATH", source.text_at("path")),
            ("SOURCE_TARGET_REVISION", target),
        ];
        for (name, value) in variables {
            environment.set(&format!("ARGOCD_APP_{name}"), value.unwrap_or_default());
        }
        if let Some(commit) =
            target.filter(|text| text.len() == 40 && text.chars().all(|c| c.is_ascii_hexdigit()))
        {
            environment.set("ARGOCD_APP_REVISION", commit);
        }
    }

    /// The source's path in the checkout that we are in, or else in the one that holds the manifest.
    fn directory(&self, source: Value) -> Fallible<PathBuf> {
        if source.text_at("chart").is_some()
            || source
                .text_at("repoURL")
                .is_some_and(|url| url.starts_with("oci://"))
        {
            let help = "unpack it, as with `helm pull --untar`, and give its directory as PATH";
            return Err(unsupported(
                "Argo CD downloads this source, and a preview doesn't",
                source,
            )
            .help(help)
            .into());
        }
        let (here, file) = (paths::real(Path::new(".")), paths::real(&self.file));
        let path = source.text_at("path").unwrap_or(".");
        // A directory of that name above the manifest's checkout is not the repository's.
        let top = repository::checkout(&file);
        let above = file
            .ancestors()
            .skip(1)
            .take_while(|up| top.is_none_or(|top| up.starts_with(top)));
        let roots = repository::checkout(&here)
            .into_iter()
            .chain([&*here])
            .chain(above);
        let found = roots
            .map(|root| paths::join(root, path))
            .find(|directory| directory.is_dir());
        found
            .map(|directory| paths::short(&directory).into())
            .ok_or_else(|| {
                let finding = Finding::error(
                    Code::Unreadable,
                    format!("can't find the Application's path `{path}`"),
                );
                finding
                    .at(source.span().start())
                    .help("run in its repository, or give the directory as PATH")
                    .into()
            })
    }

    /// The source with the app directory's `.argocd-source*.yaml` merged over it, if there are any.
    fn overridden(&self, source: Value, app: &Path, files: &mut Files) -> Fallible<Vec<Document>> {
        let own = self
            .document
            .root()
            .text_at("metadata.name")
            .map(|name| format!(".argocd-source-{name}.yaml"));
        let overrides = [".argocd-source.yaml"]
            .into_iter()
            .chain(own.as_deref())
            .map(|file| app.join(file));
        let (mut merged, mut names) = (source.to_json(), vec![name(&self.file)]);
        for path in overrides.filter(|path| path.is_file()) {
            files
                .read_yaml(&path)?
                .iter()
                .take(1)
                .for_each(|patch| merge(&mut merged, patch.root().to_json()));
            names.push(name(&path));
        }
        if names.len() == 1 {
            return Ok(Vec::new());
        }
        let text = yaml::write(&merged).into_bytes();
        crate::yaml::read_whole(names.join(" + "), text)
            .map_err(|mut faults| faults.swap_remove(0).into())
    }
}

fn plugin(source: Value, environment: &mut Environment) -> Fallible<()> {
    if let Some(other) = source
        .text_at("plugin.name")
        .filter(|name| !name.contains("argocd-dag"))
    {
        let finding = unsupported(
            format!("the Application is rendered by another plugin, `{other}`"),
            source,
        );
        return Err(finding
            .help("pipe that plugin's output into `argocd-dag render -`")
            .into());
    }
    let known = environment.clone();
    for variable in source.all("plugin.env") {
        let value = environment::expand(variable.text_at("value").unwrap_or_default(), |name| {
            known
                .get(name)
                .filter(|_| name.starts_with("ARGOCD_APP_") || name.starts_with("KUBE_"))
        });
        environment.set(
            &format!(
                "ARGOCD_ENV_{}",
                variable.text_at("name").unwrap_or_default()
            ),
            &value,
        );
    }
    let parameters = source
        .at("plugin.parameters")
        .map_or(Json::Null, Value::to_json);
    environment.set("ARGOCD_APP_PARAMETERS", &parameters.to_string());
    Ok(())
}

/// A JSON merge patch: mappings merge, null removes, and all else replaces.
fn merge(target: &mut Json, patch: Json) {
    let Json::Object(patch) = patch else {
        return *target = patch;
    };
    let mut map = if let Json::Object(map) = target.take() {
        map
    } else {
        serde_json::Map::new()
    };
    for (key, value) in patch {
        if value.is_null() {
            drop(map.remove(&key))
        } else {
            merge(map.entry(key).or_insert(Json::Null), value)
        }
    }
    *target = map.into();
}

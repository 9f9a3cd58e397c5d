//! The flags of `--all-apps`, and the run that they and the repository's settings file ask for.

use std::path::{Path, PathBuf};

use clap::{Args, ValueHint};

use super::listed;
use super::run::Run;
use crate::cli::arguments::AppArgs;
use crate::finding::Fallible;
use crate::render::RenderRequest;
use crate::repo::{self, Candidates, Environment, Query, Roots};
use crate::settings;
use crate::system::git;

#[derive(Args)]
pub struct AllAppsArgs {
    /// Follow every Application and ApplicationSet, and show the order between them
    #[arg(long = "all-apps", help_heading = "All apps")]
    #[arg(overrides_with = "is_on", conflicts_with = "source_position")]
    pub is_on: bool,

    /// Take only this root, out of those that .argocd-dag.yaml lists or that were found
    #[arg(long, value_name = "NAME", overrides_with = "root")]
    #[arg(requires = "is_on", conflicts_with_all = ["paths", "application"], help_heading = "All apps")]
    root: Option<String>,

    /// Read this repository from a local checkout. The current checkout is used for its git remotes,
    /// and for the root Application's repository
    #[arg(long = "repo", value_name = "URL=PATH", value_parser = parse_repo)]
    #[arg(requires = "is_on", help_heading = "All apps")]
    repos: Vec<(String, PathBuf)>,

    /// Argo CD's cluster Secrets, for the clusters generator
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    #[arg(requires = "is_on", help_heading = "All apps")]
    clusters: Vec<PathBuf>,

    /// A file with the ConfigMap argocd-dag-apps, to use instead of the one that an app renders.
    /// `migrate` writes to it
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    #[arg(
        overrides_with = "declarations",
        requires = "is_on",
        help_heading = "All apps"
    )]
    declarations: Option<PathBuf>,

    /// Use only local and cached charts and repositories
    #[arg(
        long,
        overrides_with = "offline",
        requires = "is_on",
        help_heading = "All apps"
    )]
    offline: bool,
}

impl AllAppsArgs {
    /// `may_read_stdin` says whether a pipe may stand for the root, if the user names none.
    pub fn run(&self, app: &AppArgs, may_read_stdin: bool) -> Run {
        let mut requests = app.root_requests();
        let sources = Vec::from_iter(requests.iter().map(|it| it.source.clone()));
        let mut run = Run::new(requests.remove(0), self.offline);
        run.declarations.clone_from(&self.declarations);
        run.roots = Roots::Given(vec![Environment {
            roots: sources,
            cluster_files: self.clusters.clone(),
            ..Environment::default()
        }]);
        let has_stdin = run.request.source.reads_stdin() && may_read_stdin && self.root.is_none();
        if let Err(error) = self.complete(&mut run, !app.is_empty(), has_stdin) {
            run.error = Some(*error);
        }
        run
    }

    /// Adds what the settings file at the top says, and the roots if the user gave none.
    fn complete(&self, run: &mut Run, has_roots: bool, has_stdin: bool) -> Fallible<()> {
        let checkout = run.request.checkout.clone();
        let top = top_of(&run.request);
        let chosen = run.request.source.overrides.settings_file.as_deref();
        let file = chosen.map_or_else(
            || top.join(settings::file::NAME),
            |it| checkout.absolute(it),
        );
        run.settings_file = Some(file.clone());
        let settings = listed::read_settings(&file, &checkout)?;

        for (url, path) in &self.repos {
            run.checkouts.push((url.clone(), checkout.real(path)));
        }
        for (url, path) in &settings.repos {
            if self.repos.iter().all(|(given, _)| given != url) {
                run.checkouts
                    .push((url.clone(), listed::other_checkout(path, &top)?));
            }
        }
        run.skip_apps.clone_from(&settings.skip_apps);

        let takes_stdin = has_stdin && settings.roots.is_empty();
        if !has_roots && !takes_stdin {
            run.needs_an_app = true;
            run.request.source.paths = vec![PathBuf::from(".")];
            let given = run.request.source.clone();
            run.roots = if settings.roots.is_empty() {
                Roots::Unknown(Box::new(Query {
                    candidates: Candidates::below(checkout.directory(), &checkout),
                    given,
                    cluster_files: self.clusters.clone(),
                    only: self.root.clone(),
                }))
            } else {
                run.has_listed_roots = true;
                let all = listed::environments(&settings, &top, &checkout, &given, &self.clusters)?;
                Roots::Given(repo::pick_environment(all, self.root.as_deref())?)
            };
        }
        run.add_own_checkouts();
        if let Some(mut layer) = settings.others {
            let flags = &mut run.request.source.overrides.flags;
            layer.overlay(std::mem::take(flags));
            *flags = layer;
        }
        Ok(())
    }
}

/// The top of the work tree that holds the first root. Outside git it is the working directory.
fn top_of(request: &RenderRequest) -> PathBuf {
    let (checkout, source) = (&request.checkout, &request.source);
    let path = source.paths.first().filter(|_| !source.reads_stdin());
    let first = path.map(PathBuf::as_path).or(source.application_file());
    let real = checkout.real(first.unwrap_or(Path::new(".")));
    git::work_tree(&real)
        .unwrap_or(checkout.directory())
        .to_owned()
}

fn parse_repo(text: &str) -> Result<(String, PathBuf), String> {
    match text.split_once('=') {
        Some((url, path)) if !url.is_empty() && !path.is_empty() => {
            if !PathBuf::from(path).is_dir() {
                return Err(format!("`{path}` is no directory"));
            }
            Ok((url.to_owned(), path.into()))
        }
        _ => Err("write URL=PATH, as in https://example.com/platform.git=../platform".to_owned()),
    }
}

//! The flags of `--all-apps`.

use std::path::PathBuf;

use clap::{Arg, ArgAction, ArgMatches, ValueHint, value_parser};

const ALL_APPS: &str = "all-apps";

pub fn arguments() -> Vec<Arg> {
    let flag = |name| Arg::new(name).long(name).help_heading("All apps");
    vec![
        flag(ALL_APPS)
            .action(ArgAction::SetTrue)
            .overrides_with(ALL_APPS)
            .conflicts_with("source-position")
            .help("Follow every Application and ApplicationSet, and show the order between them"),
        flag("repo")
            .value_name("URL=PATH")
            .action(ArgAction::Append)
            .value_parser(parse_repo)
            .requires(ALL_APPS)
            .help(
                "A checkout that stands for a repository. The current one stands for its git \
                 remotes, and for the root Application's",
            ),
        flag("clusters")
            .value_name("FILE")
            .action(ArgAction::Append)
            .value_parser(value_parser!(PathBuf))
            .value_hint(ValueHint::FilePath)
            .requires(ALL_APPS)
            .help("Argo CD's cluster Secrets, for the clusters generator"),
        flag("offline")
            .action(ArgAction::SetTrue)
            .overrides_with("offline")
            .requires(ALL_APPS)
            .help("Fetch no chart and no repository; use what is local or cached"),
    ]
}

pub fn is_asked(matches: &ArgMatches) -> bool {
    matches.get_flag(ALL_APPS)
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

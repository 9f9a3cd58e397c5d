//! Holds `expand` to what Argo CD's controller made of the sets in `tests/data/sets`.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::{Value as Json, json};

use crate::appset::{Checkouts, Cluster, expand};
use crate::finding::has_errors;
use crate::gotemplate::functions;
use crate::k8s::json;
use crate::yaml::{Document, read_whole};

fn own_suite() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/data/sets")
}

macro_rules! recorded {
    ($($name:ident),+) => {
        $(
            #[test]
            fn $name() {
                assert_eq!(differences(&own_suite(), stringify!($name)), 0);
            }
        )+

        #[test]
        fn each_file_has_a_test() {
            assert_eq!(files(&own_suite()), [$(stringify!($name)),+]);
        }
    };
}

recorded!(clusters, functions, git, list, matrix, merge, template);

#[test]
fn each_function_is_recorded_and_in_the_manual() {
    let has_word = |text: &str, word: &str| {
        text.split(|c: char| !c.is_alphanumeric())
            .any(|it| it == word)
    };
    let sets = fs::read_to_string(own_suite().join("functions.sets.yaml")).unwrap();
    let manual =
        fs::read_to_string(own_suite().join("../../../docs/reference/applicationsets.md")).unwrap();
    for name in functions::names() {
        assert!(has_word(&sets, name), "no set calls `{name}`");
        let is_gos_own = "html index js len print printf println urlquery";
        assert!(
            has_word(&manual, name) || has_word(is_gos_own, name),
            "the manual lacks `{name}`"
        );
    }
}

fn documents(file: &Path) -> Vec<Document> {
    read_whole(file.display().to_string(), fs::read(file).unwrap()).unwrap()
}

/// The names of the files of sets in a directory, without their ending, and sorted.
pub fn files(suite: &Path) -> Vec<String> {
    let mut names = Vec::new();
    for entry in fs::read_dir(suite).unwrap() {
        let name = entry.unwrap().file_name().into_string().unwrap();
        names.extend(name.strip_suffix(".sets.yaml").map(str::to_owned));
    }
    names.sort();
    names
}

/// Counts the sets of one file whose apps differ from the record. It prints each difference, and
/// how much was compared.
pub fn differences(suite: &Path, stem: &str) -> usize {
    let secrets = documents(&suite.join("clusters.yaml"));
    let secrets = secrets.iter().map(Document::root);
    let clusters: Vec<Cluster> = secrets.filter_map(Cluster::from_secret).collect();
    let checkout = |url: &str, _: &str| match url {
        "https://example.test/platform.git" => Ok(suite.join("repository")),
        _ => Err(format!("there is no checkout of {url}")),
    };

    let (mut sets, mut refused, mut apps, mut different) = (0, 0, 0, 0);
    let file = suite.join(format!("{stem}.sets.yaml"));
    let record = fs::read(suite.join(format!("{stem}.apps.yaml"))).unwrap();
    let record: Json = serde_yaml::from_slice(&record).unwrap();
    for entry in documents(&file)[0].root().entries() {
        let name = entry.name();
        if name.starts_with('.') {
            continue;
        }
        let metadata = json!({"name": name, "namespace": "home"});
        let set = json!({"metadata": metadata, "spec": entry.value.to_json()});
        let set = read_whole(String::new(), set.to_string().into()).unwrap();
        let expansion = expand(set[0].root(), &clusters, &Checkouts::new(checkout));

        let found: Vec<Json> = expansion.applications.iter().map(essence).collect();
        let found = json!({"apps": found, "error": has_errors(&expansion.findings)});
        let wanted = &record[&*name];
        sets += 1;
        refused += usize::from(wanted["error"] == true);
        apps += json::items(&wanted["apps"]).len();
        if found != *wanted {
            different += 1;
            print_difference(&format!("{stem}: {name}"), wanted, &found);
            for finding in &expansion.findings {
                println!("  {}", finding.message);
            }
        }
    }
    let file = file.display();
    println!("{file}: {sets} sets, {refused} with errors, {apps} apps; {different} sets differ");
    assert!(sets > 0);
    different
}

/// An app without the fields that are the same in all.
fn essence(app: &Json) -> Json {
    let mut app = app.as_object().unwrap().clone();
    assert_eq!(app.remove("apiVersion").unwrap(), "argoproj.io/v1alpha1");
    assert_eq!(app.remove("kind").unwrap(), "Application");
    let metadata = app["metadata"].as_object_mut().unwrap();
    assert_eq!(metadata.remove("namespace").unwrap(), "home");
    app.into()
}

fn print_difference(path: &str, wanted: &Json, found: &Json) {
    match (wanted, found) {
        _ if wanted == found => {}
        (Json::Object(a), Json::Object(b)) => {
            for key in a.keys().chain(b.keys().filter(|key| !a.contains_key(*key))) {
                print_difference(&format!("{path}.{key}"), &wanted[key], &found[key]);
            }
        }
        (Json::Array(a), Json::Array(b)) if a.len() == b.len() => {
            for (index, (a, b)) in a.iter().zip(b).enumerate() {
                print_difference(&format!("{path}.{index}"), a, b);
            }
        }
        _ => println!("{path}\n  Argo CD: {wanted}\n  here:    {found}"),
    }
}

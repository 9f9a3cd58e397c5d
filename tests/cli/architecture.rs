//! The source keeps the shape that docs/architecture.md gives it.

use std::collections::BTreeMap;

use petgraph::graphmap::DiGraphMap;
use syn::{Item, UseTree};

use crate::support::project;

/// A module imports only from those before it.
const LAYERS: [&str; 26] = [
    "limits",
    "finding",
    "yaml",
    "k8s",
    "argocd",
    "settings",
    "system",
    "render",
    "gotemplate",
    "appset",
    "declare",
    "rules",
    "graph",
    "waves",
    "app_deps",
    "repo",
    "diff",
    "cluster",
    "controller",
    "status",
    "sync",
    "migrate",
    "view",
    "picture",
    "report",
    "cli",
];

/// The text of each file of a layer, by its module's path, such as `waves::gates::target`.
fn modules() -> BTreeMap<String, String> {
    let root = project("src");
    let mut modules = BTreeMap::new();
    for entry in walkdir::WalkDir::new(&root) {
        let path = entry.unwrap().into_path();
        let relative = path.strip_prefix(&root).unwrap().to_str().unwrap();
        let Some(stem) = relative.strip_suffix(".rs") else {
            continue;
        };
        if !["lib", "main", "fuzz"].contains(&stem) {
            let name = stem.trim_end_matches("/mod").replace('/', "::");
            modules.insert(name, std::fs::read_to_string(&path).unwrap());
        }
    }
    modules
}

fn flatten(tree: &UseTree, prefix: &[String], paths: &mut Vec<Vec<String>>) {
    let extended = |name: &syn::Ident| [prefix, &[name.to_string()]].concat();
    match tree {
        UseTree::Path(path) => flatten(&path.tree, &extended(&path.ident), paths),
        UseTree::Name(name) => paths.push(extended(&name.ident)),
        UseTree::Rename(rename) => paths.push(extended(&rename.ident)),
        UseTree::Glob(_) => paths.push(prefix.to_vec()),
        UseTree::Group(group) => {
            for tree in &group.items {
                flatten(tree, prefix, paths);
            }
        }
    }
}

/// The modules that one imports from, outside its tests.
fn imports<'a>(module: &str, modules: &'a BTreeMap<String, String>) -> Vec<&'a str> {
    let mut paths = Vec::new();
    for item in syn::parse_file(&modules[module]).unwrap().items {
        match item {
            Item::Use(import) => flatten(&import.tree, &[], &mut paths),
            // A file may call into its children without importing them.
            Item::Mod(child) if child.attrs.is_empty() => paths.push(vec![child.ident.to_string()]),
            _ => {}
        }
    }
    let mut imported = Vec::new();
    for path in paths {
        let mut absolute: Vec<&str> = module.split("::").collect();
        for segment in &path {
            match segment.as_str() {
                "crate" => absolute.clear(),
                "super" => absolute.truncate(absolute.len() - 1),
                "self" => {}
                name => absolute.push(name),
            }
        }
        let mut prefixes = (1..=absolute.len())
            .rev()
            .map(|length| absolute[..length].join("::"));
        let found = prefixes.find_map(|prefix| modules.get_key_value(&prefix));
        // The path of another crate ends up at the module itself.
        imported.extend(
            found
                .map(|(name, _)| name.as_str())
                .filter(|&name| name != module),
        );
    }
    imported
}

fn layer(module: &str) -> usize {
    let top = module.split("::").next().unwrap();
    LAYERS.iter().position(|&layer| layer == top).expect(module)
}

#[test]
fn a_module_imports_only_from_the_layers_before_it() {
    let modules = modules();
    for module in modules.keys() {
        for imported in imports(module, &modules) {
            assert!(
                layer(imported) <= layer(module),
                "{module} imports {imported}"
            );
        }
    }
}

#[test]
fn no_files_import_each_other() {
    let modules = modules();
    let mut graph: DiGraphMap<&str, ()> = DiGraphMap::new();
    for module in modules.keys() {
        for imported in imports(module, &modules) {
            graph.add_edge(module, imported, ());
        }
    }
    assert!(graph.contains_edge("waves::pipeline", "waves::app"));
    let mut cycles = petgraph::algo::kosaraju_scc(&graph);
    cycles.retain(|component| component.len() > 1);
    assert_eq!(cycles, Vec::<Vec<&str>>::new());
}

#[test]
fn only_the_command_line_reads_the_process() {
    for (module, text) in modules() {
        assert!(
            !text.contains("set_current_dir"),
            "{module} changes directory"
        );
        if !module.starts_with("cli") && !module.ends_with("tests") {
            for call in ["std::env", "io::stdin"] {
                assert!(!text.contains(call), "{module} has {call}");
            }
        }
    }
}

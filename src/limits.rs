//! Bounds on input, so that one app can't exhaust a repo-server that others share.
//! `docs/reference/performance.md` lists those that real input may reach.

use std::time::Duration;

/// Bytes of manifests in one run. Argo CD refuses a larger response from a plugin.
pub const INPUT_BYTES: usize = 100 << 20;
/// Objects in one run.
pub const OBJECTS: usize = 200_000;
/// Keys, values and collections held in memory, over the whole run. Schemas and ConfigMap data are
/// skimmed, and don't count.
pub const VALUES: usize = 15_000_000;
/// Gates in one app.
pub const GATES: usize = 2_000;
/// Levels of nesting, with aliases followed. Every recursive walk of a document relies on this.
pub const DEPTH: usize = 200;
/// Bytes that aliases may stand for, over the whole run.
pub const ALIAS_BYTES: usize = 32 << 20;
/// Levels of evaluation in Jsonnet, and of nesting in a file's text. Argo CD's own Jsonnet stops at
/// 500 calls.
pub const JSONNET_DEPTH: usize = 5_000;
/// Times that kustomizations may be included in one build.
pub const KUSTOMIZATIONS: usize = 10_000;
/// Bytes in one declaration. Kubernetes allows no more for all annotations of an object.
pub const DECLARATION_BYTES: usize = 256 << 10;
/// References, selectors and other items, over all objects.
pub const DECLARED_ITEMS: usize = 1_000_000;
/// Objects that references, globs and selectors may be compared with, over the whole run.
pub const COMPARISONS: usize = 10_000_000;
/// Kinds that the rows of one `rules` name, under `of`, `needs` and `provides`.
pub const ROW_ENTRIES: usize = 5_000;
/// Times that an item of a row's `needs` or `provides` is tested against an object, over the whole
/// run.
pub const ROW_LOOKUPS: usize = 10_000_000;
/// Items of lists that rows go through, and names that they find, over the whole run.
pub const ROW_VALUES: usize = 2_000_000;
/// Edges in the graph.
pub const EDGES: usize = 5_000_000;
/// Objects in an app, or apps, that `migrate` takes. It compares every pair of them.
pub const MIGRATED_OBJECTS: usize = 10_000;
/// Apps that `--all-apps` follows.
pub const APPS: usize = 50_000;
/// How often one source may appear in a chain of parents and children. A chart may generate an
/// Application for itself.
pub const NESTED_ALIKE: usize = 8;
/// Pairs of apps that declarations may stand for.
pub const APP_NEEDS: usize = 500_000;
/// Findings printed as text; the rest are counted.
pub const FINDINGS_SHOWN: usize = 40;
/// How long a server may take over a question with a short answer.
pub const QUERY_TIME: Duration = Duration::from_secs(30);
/// How long the download of a repository, a chart or a file may take.
pub const DOWNLOAD_TIME: Duration = Duration::from_secs(180);
/// How long Helm or Kustomize may render one source under `--all-apps`.
pub const RENDER_TIME: Duration = Duration::from_secs(300);
/// How long Argo CD may take to refresh an app for `sync`.
pub const REFRESH_TIME: Duration = Duration::from_secs(180);
/// Bytes of a chart, or of the index of a chart repository.
pub const CHART_BYTES: u64 = 256 << 20;
/// Bytes on disk of a git repository that is fetched, with its submodules.
pub const REPOSITORY_BYTES: u64 = 2 << 30;
/// Bytes of all the files that `status --from` reads.
pub const SAVED_BYTES: usize = 512 << 20;
/// Apps and objects on one HTML page, which a browser must hold at once.
pub const PAGE_BOXES: usize = 50_000;

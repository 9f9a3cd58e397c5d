//! Which columns a picture may have, and which objects belong in each.

use super::model::Column;
use crate::app::App;
use crate::app::plan::time;
use crate::argocd::phase::Phase;
use crate::graph::ItemId;
use crate::report::names::wave_title;
use crate::report::view::View;

pub struct ColumnContents {
    pub column: Column,
    pub items: Vec<ItemId>,
}

impl ColumnContents {
    fn new(title: &str) -> Self {
        let column = Column {
            title: title.to_owned(),
            seconds: None,
            lanes: 0..0,
        };
        let items = Vec::new();
        Self { column, items }
    }
}

/// The columns from left to right. Some may be empty.
pub fn columns(app: &App, view: Option<&View>, focus: &[ItemId]) -> Vec<ColumnContents> {
    let mut columns = match view {
        Some(view) => waves(view),
        None => phases(app),
    };
    columns.push(not_applied(app, focus));
    columns
}

fn waves(view: &View) -> Vec<ColumnContents> {
    let mut columns = Vec::new();
    for step in &view.plan.steps {
        let mut contents = ColumnContents::new(&wave_title(step.phase, step.wave));
        contents.column.seconds = Some(time::of_step(step, &view.durations));
        contents.items = step.tasks.iter().map(|task| task.id).collect();
        columns.push(contents);
    }
    columns
}

fn phases(app: &App) -> Vec<ColumnContents> {
    let mut columns = Vec::new();
    for phase in Phase::ALL {
        let mut contents = ColumnContents::new(phase.name());
        for (id, resource) in app.items() {
            if resource.phases.contains(phase) {
                contents.items.push(id);
            }
        }
        columns.push(contents);
    }
    columns
}

/// What a sync doesn't apply is drawn only on request.
fn not_applied(app: &App, focus: &[ItemId]) -> ColumnContents {
    let mut contents = ColumnContents::new("Not applied");
    for &id in focus {
        if !app[id].is_applied() {
            contents.items.push(id);
        }
    }
    contents
}

//! The totals of a plan, beside those that it is measured against.

use std::time::Duration;

use crate::finding::words;
use crate::report::view::{Estimate, View};

/// Objects of the critical path beyond which its middle is left out.
const MAX_PATH_SHOWN: usize = 12;

pub struct Figure {
    pub name: &'static str,
    /// A number of waves or objects.
    pub size: String,
    pub time: String,
}

impl Figure {
    pub fn of_schedule(name: &'static str, estimate: Estimate) -> Self {
        Self {
            name,
            size: words::count(estimate.waves, "wave"),
            time: format_seconds(estimate.seconds),
        }
    }
}

/// The plan's own figure comes first.
pub fn figures(view: &View) -> Vec<Figure> {
    let mut figures = vec![Figure::of_schedule("This plan", view.estimate())];
    if let Some(estimate) = view.hand_written_estimate() {
        figures.push(Figure::of_schedule("Hand-written waves", estimate));
    }
    figures.push(Figure {
        name: "Critical path",
        size: words::count(view.critical_path.ids.len(), "object"),
        time: format_seconds(view.critical_path.seconds),
    });
    figures
}

pub fn critical_path(view: &View) -> Vec<String> {
    shortened(view.critical_path_titles())
}

/// The titles along a path, or along both ends of a long one.
pub fn shortened(mut titles: Vec<String>) -> Vec<String> {
    if titles.len() > MAX_PATH_SHOWN {
        let middle = MAX_PATH_SHOWN / 2..titles.len() - MAX_PATH_SHOWN / 2;
        let placeholder = format!("({} more)", middle.len());
        titles.splice(middle, [placeholder]);
    }
    titles
}

/// `45 s`, `688 s (11m 28s)`
pub fn format_seconds(seconds: u64) -> String {
    if seconds < 120 {
        return format!("{seconds} s");
    }
    let in_units = humantime::format_duration(Duration::from_secs(seconds));
    format!("{seconds} s ({in_units})")
}

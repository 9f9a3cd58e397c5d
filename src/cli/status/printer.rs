//! The diagnosis in the format that was asked for.

use clap::ValueEnum;
use std::time::SystemTime;

use crate::cli::output::{Output, Status};
use crate::cluster::status::diagnose::{Arrow, Diagnosis, Extent, arrows, diagnose};
use crate::cluster::status::live::{self, Reader};
use crate::cluster::status::snapshot::{Snapshot, Wanted};
use crate::cluster::status::{Selection, SelectionError};
use crate::report::status::{self as view, Wording};

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum StatusFormat {
    Text,
    Json,
    Html,
}

#[derive(PartialEq, Eq)]
pub struct Report {
    pub diagnosis: Diagnosis,
    /// The arrows between apps. Empty unless the format is HTML.
    arrows: Vec<Arrow>,
}

pub struct Printer {
    pub format: StatusFormat,
    pub context: Option<String>,
    pub must_settle: bool,
}

impl Printer {
    pub fn judge(
        &self,
        snapshot: &Snapshot,
        selection: &Selection,
    ) -> Result<(Report, Wanted), SelectionError> {
        let is_page = self.format == StatusFormat::Html;
        let extent = if is_page { Extent::All } else { Extent::Chosen };
        let (diagnosis, wanted) = diagnose(snapshot, selection, extent)?;
        let arrows = match is_page {
            true => arrows(snapshot, &diagnosis),
            false => Vec::new(),
        };
        Ok((Report { diagnosis, arrows }, wanted))
    }

    pub async fn judge_live(&self, reader: &mut Reader) -> Result<Report, live::Error> {
        let judge = |snapshot: &_, selection: &_| self.judge(snapshot, selection);
        reader.judge(judge).await
    }

    pub async fn judge_after_pause(&self, reader: &mut Reader) -> Result<Report, live::Error> {
        reader.pause().await;
        self.judge_live(reader).await
    }

    pub fn wording<'a>(&'a self, report: &'a Report) -> Wording<'a> {
        let context = self.context.as_deref();
        Wording::new(&report.diagnosis, SystemTime::now(), context)
    }

    pub fn output(&self, report: &Report) -> Output {
        let wording = self.wording(report);
        let has_failed = self.must_settle && !report.diagnosis.is_settled();
        Output {
            stdout: match self.format {
                StatusFormat::Text => view::text::write(&wording),
                StatusFormat::Json => view::json::write(&wording),
                StatusFormat::Html => view::page::write(&wording, &report.arrows),
            },
            stderr: String::new(),
            status: match has_failed {
                true => Status::InputAtFault,
                false => Status::Done,
            },
        }
    }
}

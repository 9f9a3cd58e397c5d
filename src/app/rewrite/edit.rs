//! The changes to one object, without those that it already has.

use crate::argocd::{self, SYNC_WAVE};
use crate::k8s::manifest::{Change, Object};

pub struct Edit<'a> {
    pub object: &'a Object,
    pub changes: Vec<Change>,
    /// Whether it gets another wave.
    pub moves: bool,
}

impl<'a> Edit<'a> {
    /// Starts an edit that sets the wave. With `None`, the object keeps its own.
    pub fn new(object: &'a Object, wave: Option<i64>) -> Self {
        let written = argocd::written_wave(object).map_or(0, |(wave, _)| wave);
        let new_wave = wave.filter(|&wave| wave != written);
        let mut edit = Self {
            object,
            changes: Vec::new(),
            moves: new_wave.is_some(),
        };
        if let Some(wave) = new_wave {
            edit.set(SYNC_WAVE, wave.to_string());
        } else if let Some(digits) = unquoted_wave(object) {
            edit.set(SYNC_WAVE, digits.to_owned());
        }
        edit
    }

    pub fn set(&mut self, key: &'static str, value: String) {
        let current = self
            .object
            .annotation_entry(key)
            .and_then(|entry| entry.value.as_str());
        if current != Some(&value) {
            self.changes.push(Change::annotate(key, value));
        }
    }

    /// Sets or removes a reason or a warning. A second render no longer sees why an object moved,
    /// so what the first wrote stays until it moves again.
    pub fn remark(&mut self, key: &'static str, text: Option<String>) {
        let has_remark = self.object.annotation_entry(key).is_some();
        if has_remark && !self.moves {
            return;
        }
        match text {
            Some(text) => self.set(key, text),
            None if has_remark => self.changes.push(Change::annotate(key, None)),
            None => {}
        }
    }
}

/// Argo CD refuses a wave that is a number. The same digits in quotes are what was meant.
fn unquoted_wave(object: &Object) -> Option<&str> {
    let value = object.annotation_entry(SYNC_WAVE)?.value;
    let text = value.text()?;
    (value.as_str().is_none() && text.parse::<i64>().is_ok()).then_some(text)
}

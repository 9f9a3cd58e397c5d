//! Why a template or a generator gave no result, and the bounds on what one set may cost.
//! Those are the constants below.

use serde_json::Value as Json;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Cause {
    /// Argo CD would fail too.
    Refused,
    /// Argo CD would fail for want of a parameter, which a later stage may yet supply.
    MissingKey,
    /// Argo CD can evaluate it, but we can't.
    Unevaluated,
    Limit,
}

/// The part of a set that is at fault.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Place {
    /// The first scalar with this text.
    Text(String),
    /// Keys and positions, from the value that was checked.
    Path(Vec<String>),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, thiserror::Error)]
#[error("{message}")]
pub struct Fault {
    pub cause: Cause,
    pub message: String,
    pub place: Option<Place>,
}

pub type Outcome<T> = Result<T, Fault>;

impl Fault {
    pub fn new(cause: Cause, message: impl Into<String>) -> Self {
        Self {
            cause,
            message: message.into(),
            place: None,
        }
    }

    pub fn refused(message: impl Into<String>) -> Self {
        Self::new(Cause::Refused, message)
    }

    pub fn unevaluated(message: impl Into<String>) -> Self {
        Self::new(Cause::Unevaluated, message)
    }

    pub fn at_text(mut self, text: &str) -> Self {
        self.place = Some(Place::Text(text.to_owned()));
        self
    }

    /// Says in what it lies, as in "`templatePatch`: ...".
    pub fn within(mut self, part: &str) -> Self {
        self.message = format!("{part}: {}", self.message);
        self
    }
}

/// How many Applications one set may generate.
pub const APPS: usize = 10_000;
/// Sets of parameters of a generator whose result is yet to be selected from or merged.
pub const CANDIDATES: usize = 100_000;
/// Bytes of one value in a template, and of one rendered string.
pub const VALUE_BYTES: usize = 16 << 20;
/// What a list item, a mapping's entry or a call counts for, beside the bytes of its text.
pub const ITEM_BYTES: usize = 32;
/// Even a small mapping takes room for many entries.
pub const MAP_BYTES: usize = 256;
/// Bytes that the generators and templates of one set may read and write.
const WORK_BYTES: usize = 512 << 20;

#[derive(Default)]
pub struct Budget {
    spent: usize,
}

impl Budget {
    pub fn spend(&mut self, bytes: usize) -> Outcome<()> {
        self.spent = self.spent.saturating_add(bytes);
        if self.spent > WORK_BYTES {
            let most = WORK_BYTES >> 20;
            let message = format!("its templates go through more than {most} MiB of values");
            return Err(Fault::new(Cause::Limit, message));
        }
        Ok(())
    }
}

/// To be called before a value of this size is made.
pub fn check_size(bytes: usize) -> Outcome<()> {
    if bytes > VALUE_BYTES {
        return Err(too_large());
    }
    Ok(())
}

pub fn too_large() -> Fault {
    let message = format!("a value is larger than {} MiB", VALUE_BYTES >> 20);
    Fault::new(Cause::Limit, message)
}

pub fn too_deep() -> Fault {
    Fault::new(Cause::Limit, "a value or a template nests too deeply")
}

pub fn check_count(count: usize, most: usize) -> Outcome<()> {
    if count <= most {
        return Ok(());
    }
    let message = if most == CANDIDATES {
        format!("a generator gives more than {CANDIDATES} sets of parameters")
    } else {
        format!("it would generate more than {APPS} apps")
    };
    Err(Fault::new(Cause::Limit, message))
}

pub fn json_size(value: &Json) -> usize {
    let inside = match value {
        Json::String(text) => text.len(),
        Json::Array(items) => items.iter().map(json_size).sum(),
        Json::Object(map) => map
            .iter()
            .map(|(key, item)| key.len() + json_size(item))
            .sum(),
        _ => 0,
    };
    ITEM_BYTES + inside
}

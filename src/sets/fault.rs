//! Why a generator or a template gave no result.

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

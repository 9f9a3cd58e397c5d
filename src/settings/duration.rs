//! Durations, as settings and annotations write them.

const LONGEST_SECONDS: u64 = 30 * 24 * 60 * 60;

/// A duration such as `90s` or `1h30m`, rounded up to whole seconds, and of a month at most.
pub fn seconds(text: &str) -> Option<u64> {
    let duration = humantime::parse_duration(text.trim()).ok()?;
    let mut seconds = duration.as_secs();
    if duration.subsec_nanos() > 0 {
        seconds = seconds.saturating_add(1);
    }
    if seconds > LONGEST_SECONDS {
        return None;
    }
    Some(seconds)
}

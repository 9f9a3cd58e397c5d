//! Ends the renderers and removes their files when the process is told to stop.

/// From now on, SIGTERM and SIGINT clean up before they end the process in their usual way.
#[cfg(unix)]
pub fn clean_up_on_termination() {
    use std::sync::Once;

    use signal_hook::consts::{SIGINT, SIGTERM};
    use signal_hook::iterator::Signals;
    use signal_hook::low_level::emulate_default_handler;

    static STARTED: Once = Once::new();
    STARTED.call_once(|| {
        let Ok(mut signals) = Signals::new::<_, i32>([]) else {
            return;
        };
        let handle = signals.handle();
        let listener = std::thread::Builder::new().spawn(move || {
            if let Some(signal) = signals.forever().next() {
                crate::system::cleanup::clean_up_and(|| drop(emulate_default_handler(signal)));
            }
        });
        // Without a listener, a signal that is caught would be lost.
        if listener.is_ok() {
            handle.add_signal(SIGTERM).ok();
            handle.add_signal(SIGINT).ok();
        }
    });
}

#[cfg(not(unix))]
pub fn clean_up_on_termination() {}

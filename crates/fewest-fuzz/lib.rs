//! What the fuzz targets share.

/// The value, after checking that any message is safe to show on a terminal.
pub fn checked<T>(result: Result<T, impl std::fmt::Display>) -> Option<T> {
    let printable = |error: &_| {
        let message = format!("{error}");
        assert!(message.chars().all(|c| c == '\n' || !c.is_control()), "{message:?}");
    };
    result.inspect_err(printable).ok()
}

//! What the shared commands say, in both of the languages that a product may speak.

/// Formats the English or the Chinese text. The compiler checks the values of both.
macro_rules! phrase {
    ($language:expr, $english:literal, $chinese:literal $(,)?) => {
        match $language {
            $crate::Language::English => format!($english),
            $crate::Language::Chinese => format!($chinese),
        }
    };
}
pub(crate) use phrase;

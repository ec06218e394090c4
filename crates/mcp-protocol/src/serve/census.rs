//! Sizing a message up before it is parsed.

/// A parsed value takes some hundred bytes, however short its text.
pub(super) const MAX_VALUES: usize = 250_000;

/// Whether the lists and objects in `json` hold more than [`MAX_VALUES`] in all.
pub(super) fn has_too_many_values(json: &[u8]) -> bool {
    if json.len() <= MAX_VALUES {
        return false;
    }
    let (mut values, mut in_string, mut bytes) = (0, false, json.iter());
    while let Some(byte) = bytes.next() {
        match byte {
            b'"' => in_string = !in_string,
            b'\\' => _ = bytes.next(),
            b',' | b'[' | b'{' if !in_string => values += 1,
            _ => {}
        }
    }
    values > MAX_VALUES
}

//! How much of a request is shown and kept.

use gitward_core_git::change::Preview;

/// Of a longer patch only the start is shown. The list of files is always complete.
const LONGEST_PATCH: usize = 2 << 20;
/// How much of a preview outlasts the decision.
const KEPT_LINES: usize = 50;
const KEPT_MESSAGE_BYTES: usize = 4000;

/// A preview whose patch says so if it is cut.
pub(super) fn for_showing(preview: &Preview) -> Preview {
    let mut shown = preview.clone();
    if let Some(hidden @ 1..) = preview.patch.len().checked_sub(LONGEST_PATCH) {
        let start = clipped(&preview.patch, LONGEST_PATCH);
        shown.patch = format!("{start}\n[{hidden} more bytes of this patch are not shown]\n");
    }
    shown
}

/// A preview of bounded size, without the files' content.
pub(super) fn outline(preview: &Preview) -> Preview {
    let first = |lines: &[String]| {
        if lines.len() <= KEPT_LINES {
            return lines.to_vec();
        }
        let (kept, rest) = lines.split_at(KEPT_LINES - 1);
        [kept, &[format!("and {} more", rest.len())]].concat()
    };
    Preview {
        summary: preview.summary.clone(),
        message: (preview.message.as_deref()).map(|text| clipped(text, KEPT_MESSAGE_BYTES)),
        files: first(&preview.files),
        losses: first(&preview.losses),
        programs: first(&preview.programs),
        destructive: preview.destructive,
        ..Preview::default()
    }
}

/// At most `bytes` of `text`, marked if that is not all.
pub(super) fn clipped(text: &str, bytes: usize) -> String {
    if text.len() <= bytes {
        return text.to_owned();
    }
    format!(
        "{}…",
        &text[..text.floor_char_boundary(bytes - '…'.len_utf8())]
    )
}

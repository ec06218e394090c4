//! Merging three versions of a text, with the algorithm that git itself uses.

use git2::{MergeFileInput, MergeFileOptions};

/// Merges base, ours and theirs in the `diff3` style. Binary versions give nothing.
pub(crate) fn merge_with_base_sections(versions: [&[u8]; 3], marker_size: u16) -> Option<Vec<u8>> {
    let [base, ours, theirs] = versions.map(|content| {
        let mut input = MergeFileInput::new();
        input.content(content);
        input
    });
    let mut options = MergeFileOptions::new();
    options.style_diff3(true).marker_size(marker_size);
    let merged = git2::merge_file(&base, &ours, &theirs, Some(&mut options)).ok()?;
    Some(merged.content().to_vec())
}

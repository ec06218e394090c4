//! What `doctor --json` finds.

use std::process::Command;

use serde_json::Value;

/// The findings of one run of a product's `doctor`.
#[derive(Debug)]
pub struct Diagnosis {
    /// Everything that it printed.
    pub printed: String,
    findings: Vec<Value>,
}

impl Diagnosis {
    /// Runs `doctor --json` of `product`, and asserts that it fails exactly if something is broken.
    #[track_caller]
    pub fn of(product: &mut Command) -> Self {
        let output = product.args(["doctor", "--json"]).output().unwrap();
        let findings = serde_json::from_slice(&output.stdout);
        let found = Self {
            findings: findings.unwrap_or_else(|_| panic!("{output:?}")),
            printed: String::from_utf8([output.stdout, output.stderr].concat()).unwrap(),
        };
        let code = i32::from(!found.broken().is_empty());
        assert_eq!(output.status.code(), Some(code), "{found:?}");
        found
    }

    /// The checks that found something broken.
    pub fn broken(&self) -> Vec<&str> {
        let broken = self.findings.iter().filter(|it| it["status"] == "broken");
        broken.map(|it| it["check"].as_str().unwrap()).collect()
    }

    /// Asserts that a finding of `check` has `status`, and each of `words` in its message or hint.
    #[track_caller]
    pub fn assert(&self, check: &str, status: &str, words: &[&str]) {
        let matches = |it: &Value| {
            let text = format!("{} {}", it["message"], it["hint"]);
            it["check"] == check
                && it["status"] == status
                && words.iter().all(|it| text.contains(it))
        };
        assert!(self.findings.iter().any(matches), "{}", self.printed);
    }
}

use gitward_testkit::{McpClient, Opening, TestRepo, sdk};
use serde_json::json;

use crate::server;

/// Every client puts the whole listing into its model's context.
const LISTING_BYTES: usize = 16_000;

#[test]
fn the_listing_is_as_reviewed_and_small() {
    let repo = TestRepo::empty();
    let tools = McpClient::stdio(server(&repo), Opening::Handshake).tools();
    insta::assert_json_snapshot!(tools);
    let bytes = json!(tools).to_string().len();
    assert!(bytes < LISTING_BYTES, "{bytes} bytes");
}

#[test]
#[ignore = "needs the SDKs: cargo xtask test"]
fn the_official_client_lists_and_calls() {
    let repo = TestRepo::base();
    for sdk in sdk::clients() {
        let client = sdk.stdio(server(&repo));
        assert!(client.tool_names().contains(&"ffgit_log".to_owned()));
        let log = client.call("ffgit_log", json!({})).unwrap();
        assert_eq!(log["commits"][0]["id"], repo.git(&["rev-parse", "HEAD"]));
        let refused = client.call("ffgit_log", json!({"repo_path": repo.sandbox().home()}));
        assert_eq!(refused.unwrap_err().code, "not_allowed");
        assert!(client.close().success());
        let shook_hands = client.stderr().contains("initialize");
        assert_eq!(shook_hands, sdk.opening == Opening::Handshake);
    }
}

use gitward_testkit::TestRepo;
use ureq::Agent;

use super::token;
use crate::call_in;
use crate::http::Served;

#[test]
fn neither_the_token_nor_another_origin_changes_anything() {
    let repo = TestRepo::base();
    let served = Served::start(&repo, &["--port", "0"]);
    let config = Agent::config_builder().proxy(None).max_redirects(0);
    let web: Agent = config.http_status_as_error(false).build().into();
    let (origin, _) = served.console.split_once("/?").unwrap();
    let token = token(&repo);
    let with_token = web.get(format!("{origin}/?secret={token}")).call();
    assert_eq!(with_token.unwrap().status(), 401);

    let welcome = web.get(&served.console).call().unwrap();
    let header = |name| welcome.headers()[name].to_str().unwrap();
    let cookie = ("Cookie", header("set-cookie").split(';').next().unwrap());
    let permit = |(name, value): (&str, &str), from: &str| {
        let request = web.post(format!("{origin}{}permit", header("location")));
        let request = request.header(name, value).header("Origin", from);
        let status = request.send("name=worktrees").unwrap().status().as_u16();
        let info = call_in(&repo, repo.path(), "get_workspace_info");
        (status, info["permissions"]["worktrees"] == true)
    };
    let (bearer, forged) = (
        format!("Bearer {token}"),
        format!("gitward_console={token}"),
    );
    assert_eq!(permit(("Authorization", &bearer), origin), (401, false));
    assert_eq!(permit(("Cookie", &forged), origin), (401, false));
    let endpoint = served.url.strip_suffix("/mcp").unwrap();
    assert_eq!(permit(cookie, endpoint), (403, false));
    assert_eq!(permit(cookie, origin), (200, true));
}

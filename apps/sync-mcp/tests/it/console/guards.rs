use gitward_testkit::TestRepo;
use ureq::Agent;

use super::start_app;
use crate::stdout;

#[test]
fn neither_the_api_key_nor_another_origin_gets_in() {
    let source = TestRepo::base();
    let key = stdout(&source, &["key"]);
    let (_app, url) = start_app(&source, ("GIT_REPO_SYNC_LANG", "en"));
    let config = Agent::config_builder().proxy(None).max_redirects(0);
    let agent: Agent = config.http_status_as_error(false).build().into();
    let (origin, _) = url.split_once("/?").unwrap();
    let with_key = agent.get(format!("{origin}/?secret={key}")).call().unwrap();
    assert_eq!(with_key.status(), 401);

    let entered = agent.get(&url).call().unwrap();
    let header = |name| entered.headers()[name].to_str().unwrap();
    let cookie = ("Cookie", header("set-cookie").split(';').next().unwrap());
    let regenerate = |headers: [(&str, &str); 2]| {
        let request = agent.post(format!("{origin}{}regenerate", header("location")));
        let request =
            (headers.into_iter()).fold(request, |it, (name, value)| it.header(name, value));
        request.send("").unwrap().status()
    };
    let ours = ("Origin", origin);
    assert_eq!(
        regenerate([ours, ("Authorization", &format!("Bearer {key}"))]),
        401
    );
    assert_eq!(
        regenerate([ours, ("Cookie", &format!("gitward_console={key}"))]),
        401
    );
    assert_eq!(regenerate([cookie, ("Origin", "http://example.com")]), 403);
    assert_eq!(stdout(&source, &["key"]), key);
    assert_eq!(regenerate([cookie, ours]), 200);
    assert_ne!(stdout(&source, &["key"]), key);
}

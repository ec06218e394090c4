use gitward_console::Console;
use gitward_testkit::Sandbox;
use ureq::Agent;

use crate::{Counter, state};

fn agent() -> Agent {
    let config = Agent::config_builder().proxy(None).max_redirects(0);
    config.http_status_as_error(false).build().into()
}

/// The address of the first page and the cookie, if `url` lets us in.
fn enter(url: &str) -> Option<(String, String)> {
    let response = agent().get(url).call().unwrap();
    let header = |name| Some(response.headers().get(name)?.to_str().unwrap());
    let (cookie, base) = (header("set-cookie")?, header("location")?);
    assert!(cookie.ends_with(&format!("; Path={base}; HttpOnly; SameSite=Strict")));
    let (origin, _) = url.split_once("/?").unwrap();
    Some((
        format!("{origin}{base}"),
        cookie.split(';').next()?.to_owned(),
    ))
}

#[test]
fn only_the_cookie_from_our_own_origin_changes_anything() {
    let (sandbox, counter) = (Sandbox::new(), Counter::default());
    let console = counter.serve(&sandbox);
    let (base, cookie) = enter(console.url()).unwrap();
    let (origin, secret) = console.url().split_once("/?secret=").unwrap();
    let post = |headers: &[(&str, &str)]| {
        let mut request = agent().post(format!("{base}add"));
        for (name, value) in headers {
            request = request.header(*name, *value);
        }
        request.send("amount=1").unwrap().status().as_u16()
    };
    let ours = ("Cookie", cookie.as_str());
    assert_eq!(post(&[("Origin", origin)]), 401);
    assert_eq!(
        post(&[("Cookie", &format!("gitward_console={secret}"))]),
        401
    );
    assert_eq!(post(&[ours, ("Origin", "http://127.0.0.1:1")]), 403);
    assert_eq!(post(&[ours, ("Origin", "null")]), 403);
    assert_eq!(post(&[ours, ("Host", "example.com")]), 403);
    let get = agent().get(format!("{base}add?amount=1"));
    get.header("Cookie", &cookie).call().unwrap();
    assert_eq!(counter.count(), 0);

    assert_eq!(
        post(&[
            ("Cookie", &format!("other=1; {cookie}")),
            ("Origin", origin)
        ]),
        200
    );
    assert_eq!(counter.count(), 1);
}

#[test]
fn a_stranger_learns_neither_the_content_nor_the_path() {
    let sandbox = Sandbox::new();
    let console = Counter::default().serve(&sandbox);
    let (base, _) = enter(console.url()).unwrap();
    let path = base.trim_end_matches('/').rsplit('/').next().unwrap();
    for url in [base.clone(), format!("{}0", console.url())] {
        let mut response = agent().get(url).call().unwrap();
        assert_eq!(response.status(), 401);
        let policy = response.headers()["content-security-policy"].to_str();
        assert!(policy.unwrap().starts_with("default-src 'none'"));
        let page = response.body_mut().read_to_string().unwrap();
        assert!(
            page.contains("counter open") && !page.contains("The count") && !page.contains(path)
        );
    }
}

#[test]
fn a_found_address_works_once_and_only_while_the_console_runs() {
    let sandbox = Sandbox::new();
    let find = || Console::find(&state(&sandbox), "counter").unwrap();
    assert_eq!(find(), None);
    let console = Counter::default().serve(&sandbox);
    let url = find().unwrap();
    assert!(enter(&url).is_some());
    assert!(enter(&url).is_none());
    assert!(enter(&find().unwrap()).is_some());
    drop(console);
    assert_eq!(find(), None);
}

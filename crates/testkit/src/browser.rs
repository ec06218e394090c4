//! Headless Chromium, driven through WebDriver.

use std::io::{BufRead, BufReader};
use std::path::PathBuf;
use std::process::{Child, Stdio};
use std::time::{Duration, Instant};
use std::{fs, thread};

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::{Value, json};
use ureq::Agent;

use crate::Sandbox;

const PATIENCE: Duration = Duration::from_secs(60);
const RETRY: Duration = Duration::from_millis(50);
const WIDE: u32 = 1100;
const NARROW: u32 = 390;

const FLAGS: [&str; 10] = [
    "--headless",
    "--hide-scrollbars",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--no-proxy-server",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
];

/// Finds the innermost match for `selector` and `label` that a person could use, among those
/// closest to the text `near`.
const FIND: &str = r#"
const [selector, label, near] = arguments;
const root = document.querySelector(':popover-open') ?? document.body;
const distance = (it) => it ? (it.innerText.includes(near) ? it.innerText.length : distance(it.parentElement)) : Infinity;
const found = [...root.querySelectorAll(selector)]
  .filter((it) => it.checkVisibility() && distance(it) < Infinity)
  .filter((it) => label === null || it.innerText.trim().replace(/…$|\s*\d+$/, '') === label || it.innerText.trim() === label)
  .sort((a, b) => near ? distance(a) - distance(b) : 0)[0];
return found && !found.matches('[aria-disabled], :disabled, [aria-busy] *') ? found : null;
"#;

/// One browser window. Each step waits until it can be taken, and fails with the page's text.
pub struct Browser {
    driver: Child,
    agent: Agent,
    session: String,
    _profile: Sandbox,
}

impl Browser {
    /// Starts Chromium, or returns `None` if `chromedriver` is not installed. In CI it must be.
    pub fn start() -> Option<Self> {
        let profile = Sandbox::new();
        profile.has_program("chromedriver").then_some(())?;
        let mut command = profile.command("chromedriver");
        command.arg("--port=0").env("TMPDIR", profile.root());
        let mut driver = command.stdout(Stdio::piped()).spawn().unwrap();
        let mut lines = BufReader::new(driver.stdout.take().unwrap()).lines();
        let port = lines.by_ref().find_map(|line| {
            let line = line.unwrap();
            Some(
                line.split_once("successfully on port ")?
                    .1
                    .trim_end_matches('.')
                    .to_owned(),
            )
        });
        thread::spawn(move || lines.count());
        let config = Agent::config_builder()
            .proxy(None)
            .http_status_as_error(false);
        let mut browser = Self {
            driver,
            agent: config.build().into(),
            session: format!("http://127.0.0.1:{}/session", port.unwrap()),
            _profile: profile,
        };
        let mut flags = FLAGS.to_vec();
        // Chromium refuses to run as root with its sandbox.
        flags.extend(is_root().then_some("--no-sandbox"));
        let options =
            json!({"capabilities": {"alwaysMatch": {"goog:chromeOptions": {"args": flags}}}});
        let session = browser.send("", options).unwrap();
        browser.session += &format!("/{}", session["sessionId"].as_str().unwrap());
        browser.emulate(WIDE, "light");
        Some(browser)
    }

    /// Goes to an address.
    pub fn open(&self, url: &str) {
        self.send("/url", json!({"url": url})).unwrap();
    }

    /// Runs the body of a JavaScript function in the page.
    pub fn eval(&self, script: &str) -> Value {
        self.run(script, json!([])).unwrap()
    }

    /// All that the page shows.
    pub fn text(&self) -> String {
        let text = self.run("return document.body.innerText", json!([]));
        text.unwrap_or_default()
            .as_str()
            .unwrap_or_default()
            .to_owned()
    }

    /// Waits until the page shows `text`.
    pub fn sees(&self, text: &str) {
        self.wait(&format!("see {text:?}"), || {
            self.text().contains(text).then_some(())
        });
    }

    /// Waits until the page no longer shows `text`.
    pub fn stops_seeing(&self, text: &str) {
        self.wait(&format!("be rid of {text:?}"), || {
            (!self.text().contains(text)).then_some(())
        });
    }

    /// Clicks the first button, link, label or fold called `label`, in the open dialog if any.
    pub fn click(&self, label: &str) {
        self.click_near("", label);
    }

    /// Like [`click`](Self::click), for the one that is closest to the text `near`.
    pub fn click_near(&self, near: &str, label: &str) {
        self.wait(&format!("click {label:?} near {near:?}"), || {
            let element = self.find("button, a, label, summary, option", Some(label), near)?;
            self.send(&format!("{element}/click"), json!({})).ok()
        });
    }

    /// Replaces the text of the first field called `name`.
    pub fn fill(&self, name: &str, text: &str) {
        self.wait(&format!("fill {name:?}"), || {
            let element = self.find(&format!("[name='{name}']"), None, "")?;
            self.send(&format!("{element}/clear"), json!({})).ok()?;
            self.send(&format!("{element}/value"), json!({"text": text}))
                .ok()
        });
    }

    /// Presses keys wherever the focus is. WebDriver's Tab is `\u{e004}`, and Enter `\u{e007}`.
    pub fn press(&self, keys: &str) {
        let strokes: Vec<_> = (keys.chars())
            .flat_map(|key| ["keyDown", "keyUp"].map(|kind| json!({"type": kind, "value": key})))
            .collect();
        let keyboard = json!({"type": "key", "id": "keyboard", "actions": strokes});
        self.send("/actions", json!({"actions": [keyboard]}))
            .unwrap();
    }

    /// Checks that the page fits a narrow window. If `GITWARD_SCREENSHOTS` names a folder, also
    /// saves it there, wide and light as `NAME.png`, and narrow and dark as `NAME-narrow.png`.
    pub fn review(&self, name: &str) {
        self.save(name);
        self.emulate(NARROW, "dark");
        self.save(&format!("{name}-narrow"));
        let width = self.eval("return document.documentElement.scrollWidth");
        assert!(
            width.as_u64() <= Some(NARROW.into()),
            "{name} is {width} pixels wide"
        );
        self.emulate(WIDE, "light");
    }

    fn save(&self, name: &str) {
        let Some(folder) = std::env::var_os("GITWARD_SCREENSHOTS").map(PathBuf::from) else {
            return;
        };
        let image = self.devtools(
            "Page.captureScreenshot",
            json!({"captureBeyondViewport": true}),
        );
        let image = BASE64_STANDARD.decode(image["data"].as_str().unwrap());
        fs::create_dir_all(&folder).unwrap();
        fs::write(folder.join(format!("{name}.png")), image.unwrap()).unwrap();
    }

    fn emulate(&self, width: u32, scheme: &str) {
        let size = json!({"width": width, "height": 700, "deviceScaleFactor": 1, "mobile": false});
        self.devtools("Emulation.setDeviceMetricsOverride", size);
        let media = json!({"features": [{"name": "prefers-color-scheme", "value": scheme}]});
        self.devtools("Emulation.setEmulatedMedia", media);
    }

    fn devtools(&self, command: &str, params: Value) -> Value {
        (self.send(
            "/goog/cdp/execute",
            json!({"cmd": command, "params": params}),
        ))
        .unwrap()
    }

    /// The element's path in the session.
    fn find(&self, selector: &str, label: Option<&str>, near: &str) -> Option<String> {
        let found = self.run(FIND, json!([selector, label, near])).ok()?;
        let id = found.as_object()?.values().next()?.as_str()?;
        Some(format!("/element/{id}"))
    }

    fn wait<T>(&self, goal: &str, attempt: impl Fn() -> Option<T>) -> T {
        let start = Instant::now();
        loop {
            if let Some(outcome) = attempt() {
                return outcome;
            }
            assert!(
                start.elapsed() < PATIENCE,
                "could not {goal}:\n{}",
                self.text()
            );
            thread::sleep(RETRY);
        }
    }

    fn run(&self, script: &str, args: Value) -> Result<Value, Value> {
        self.send("/execute/sync", json!({"script": script, "args": args}))
    }

    fn send(&self, path: &str, body: Value) -> Result<Value, Value> {
        let request = self.agent.post(format!("{}{path}", self.session));
        let mut response = request.send(body.to_string()).unwrap();
        let mut reply: Value = serde_json::from_reader(response.body_mut().as_reader()).unwrap();
        let value = reply["value"].take();
        if response.status().is_success() {
            Ok(value)
        } else {
            Err(value)
        }
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        let _ = self.agent.delete(&self.session).call();
        let _ = self.driver.kill();
        let _ = self.driver.wait();
    }
}

#[cfg(unix)]
fn is_root() -> bool {
    nix::unistd::geteuid().is_root()
}

#[cfg(not(unix))]
fn is_root() -> bool {
    false
}

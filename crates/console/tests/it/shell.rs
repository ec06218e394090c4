use gitward_testkit::{Browser, Sandbox};

use crate::Counter;

#[test]
fn a_page_stays_current_without_disturbing_the_person() {
    let Some(browser) = Browser::start() else {
        return;
    };
    let (sandbox, counter) = (Sandbox::new(), Counter::default());
    let console = counter.serve(&sandbox);
    browser.open(console.url());
    browser.sees(r"<img src=x onerror=alert(1)>\u202e&amp;");
    browser.sees("a b\n@@ -1 +1 @@\n--- old\n+new");

    browser.fill("amount", "2");
    counter.add(1);
    browser.sees("The count is 1.");
    browser.press("x\u{e007}");
    browser.sees("`amount`: invalid digit");
    browser.review("shell");
    browser.press("\u{e003}");
    browser.click("Add");
    browser.sees("The count is 3.");

    browser.click("Leap");
    browser.click("Cancel");
    browser.click("Leap");
    browser.review("shell-dialog");
    browser.click("Leap");
    browser.sees("The count is 103.");

    browser.click("Gone");
    browser.sees("there is nothing called `gone` here");
    browser.click("Home");
    browser.sees("The count is 103.");
    drop(console);
    browser.sees("The server has stopped");
}

//! Drives Chromium through its DevTools pipe, with the mouse and key events that a person makes.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Stdio};

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::{Value, json};

use crate::common::{Outcome, Workspace, eventually};

pub struct Browser<'a> {
    files: &'a Workspace,
    chromium: Child,
    replies: BufReader<ChildStdout>,
    session: Option<Value>,
    last_id: u64,
}

impl<'a> Browser<'a> {
    /// Downloads go to the workspace's folder `downloads`.
    pub fn open(files: &'a Workspace, page: &str) -> Self {
        // Chromium reads its commands from descriptor 3, and replies on 4.
        let mut command = files.program("sh");
        command.args(["-c", r#"exec chromium "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1"#, "sh"]);
        command.args(["--headless", "--disable-gpu", "--no-first-run", "--remote-debugging-pipe"]);
        command.args(["--disable-background-networking", "--disable-component-update"]);
        command.args(rustix::process::geteuid().is_root().then_some("--no-sandbox"));
        command.arg(format!("--user-data-dir={}", files.path("profile").display()));
        let mut chromium = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let replies = BufReader::new(chromium.stdout.take().unwrap());
        let mut browser = Self { files, chromium, replies, session: None, last_id: 0 };
        let downloads = json!({"behavior": "allow", "downloadPath": files.path("downloads")});
        browser.call("Browser.setDownloadBehavior", downloads);
        browser.new_tab(page);
        browser
    }

    /// Gives the tab that was in front.
    pub fn new_tab(&mut self, page: &str) -> Option<Value> {
        let left = self.session.take();
        let tab = self.call("Target.createTarget", json!({"url": "about:blank"}));
        let attach = json!({"targetId": tab["targetId"], "flatten": true});
        self.session = Some(self.call("Target.attachToTarget", attach)["sessionId"].take());
        self.call("Runtime.enable", json!({}));
        self.resize(1280).visit(page);
        left
    }

    pub fn switch_to(&mut self, tab: Option<Value>) -> &mut Self {
        self.session = tab;
        self.call("Page.bringToFront", json!({}));
        self
    }

    /// Fails the test on any exception in the page.
    fn call(&mut self, method: &str, params: Value) -> Value {
        self.last_id += 1;
        let mut command = json!({"id": self.last_id, "method": method, "params": params});
        if let Some(session) = &self.session {
            command["sessionId"] = session.clone();
        }
        write!(self.chromium.stdin.as_ref().unwrap(), "{command}\0").unwrap();
        loop {
            let mut bytes = Vec::new();
            self.replies.read_until(0, &mut bytes).unwrap();
            assert_eq!(bytes.pop(), Some(0), "Chromium has ended");
            let mut reply: Value = serde_json::from_slice(&bytes).unwrap();
            assert_ne!(reply["method"], "Runtime.exceptionThrown", "{reply:#}");
            if reply["id"] == self.last_id {
                return reply["result"].take();
            }
        }
    }

    /// Null while one page gives way to the next.
    #[track_caller]
    pub fn evaluate(&mut self, expression: &str) -> Value {
        let params = json!({"expression": expression, "returnByValue": true, "awaitPromise": true});
        let mut reply = self.call("Runtime.evaluate", params);
        assert!(reply["exceptionDetails"].is_null(), "{expression}: {reply:#}");
        reply["result"]["value"].take()
    }

    fn load(&mut self, method: &str, params: Value) -> &mut Self {
        self.evaluate("window.isOld = true");
        self.call(method, params);
        let is_loaded = "!window.isOld && document.readyState === 'complete'";
        eventually("the page has loaded", || self.evaluate(is_loaded) == true);
        self
    }

    /// Loads it afresh, as from a link that someone sent.
    pub fn visit(&mut self, page: &str) -> &mut Self {
        let file = || format!("file://{}", self.files.path(page).display());
        let url = if page.starts_with("http://") { page.to_owned() } else { file() };
        self.load("Page.navigate", json!({"url": "about:blank"}));
        self.load("Page.navigate", json!({"url": url}))
    }

    pub fn reload(&mut self) -> &mut Self {
        self.load("Page.reload", json!({}))
    }

    pub fn back(&mut self) -> &mut Self {
        self.evaluate("new Promise((done) => { onhashchange = () => done(); history.back(); })");
        self.settle()
    }

    pub fn resize(&mut self, width: u32) -> &mut Self {
        let screen =
            json!({"width": width, "height": 800, "deviceScaleFactor": 1, "mobile": false});
        self.call("Emulation.setDeviceMetricsOverride", screen);
        self
    }

    fn settle(&mut self) -> &mut Self {
        self.evaluate("new Promise((done) => requestAnimationFrame(() => setTimeout(done)))");
        self
    }

    /// Clicks the first match of `selector` that has `text` in it. Nothing may cover it.
    #[track_caller]
    pub fn click(&mut self, selector: &str, text: &str) -> &mut Self {
        self.click_at(selector, text, "box.width / 2", 1)
    }

    /// `across` is an expression for how far into its `box` the pointer is.
    #[track_caller]
    pub fn click_at(&mut self, selector: &str, text: &str, across: &str, times: u32) -> &mut Self {
        let point = self.evaluate(&format!(
            "{{ const it = [...document.querySelectorAll({selector:?})]
                .find((it) => it.checkVisibility() && it.textContent.includes({text:?}));
            it.scrollIntoView({{ block: 'center' }});
            const box = it.getClientRects()[0];
            const [x, y] = [box.x + {across}, box.y + box.height / 2];
            if (!it.contains(document.elementFromPoint(x, y))) throw new Error('it is covered');
            [x, y] }}"
        ));
        for (kind, count) in
            (1..=times).flat_map(|it| [("mousePressed", it), ("mouseReleased", it)])
        {
            let event = json!({"type": kind, "x": point[0], "y": point[1], "button": "left", "clickCount": count});
            self.call("Input.dispatchMouseEvent", event);
        }
        self.settle()
    }

    /// A character, or a key's name, perhaps after `Ctrl+`.
    pub fn press(&mut self, keys: &str) -> &mut Self {
        let (key, modifiers) = keys.strip_prefix("Ctrl+").map_or((keys, 0), |key| (key, 2));
        let (code, text) = match key {
            "Enter" | "\n" => (13, "\r"),
            "Backspace" => (8, ""),
            "Escape" => (27, ""),
            "PageDown" => (34, ""),
            "a" if modifiers > 0 => (65, ""),
            _ => (0, if key.chars().count() == 1 { key } else { "" }),
        };
        for (kind, text) in [("keyDown", if modifiers == 0 { text } else { "" }), ("keyUp", "")] {
            let event = json!({
                "type": kind, "key": key, "text": text, "modifiers": modifiers, "windowsVirtualKeyCode": code,
            });
            self.call("Input.dispatchKeyEvent", event);
        }
        if text.is_empty() || code == 13 { self.settle() } else { self }
    }

    pub fn type_text(&mut self, text: &str) -> &mut Self {
        for character in text.chars() {
            self.press(&character.to_string());
        }
        self
    }

    /// Replaces what a field holds.
    #[track_caller]
    pub fn fill(&mut self, selector: &str, text: &str) -> &mut Self {
        self.click(selector, "").press("Ctrl+a").press("Backspace").type_text(text)
    }

    /// Picks from a list by typing the start of an option.
    pub fn select(&mut self, selector: &str, start: &str) -> &mut Self {
        self.evaluate(&format!("document.querySelector({selector:?}).focus()"));
        self.type_text(start).settle()
    }

    /// What each visible match says or, for a field, holds, with runs of white space as one space.
    pub fn texts(&mut self, selector: &str) -> Vec<String> {
        let texts = self.evaluate(&format!(
            "[...document.querySelectorAll({selector:?})].filter((it) => it.checkVisibility()).map((it) =>
                (it.matches('input, textarea, select') ? it.value : it.innerText).replace(/\\s+/g, ' ').trim())"
        ));
        serde_json::from_value(texts).unwrap()
    }

    #[track_caller]
    pub fn shows(&mut self, selector: &str, texts: &[&str]) -> &mut Self {
        assert_eq!(self.texts(selector), texts, "{selector}");
        self
    }

    #[track_caller]
    pub fn says(&mut self, selector: &str, text: &str) -> &mut Self {
        let all = self.texts(selector).join(" ");
        assert!(all.contains(text), "no {text:?} in {selector}: {all}");
        self
    }

    /// The page does not scroll sideways.
    #[track_caller]
    pub fn fits(&mut self) -> &mut Self {
        let excess = "document.documentElement.scrollWidth - document.documentElement.clientWidth";
        assert_eq!(self.evaluate(excess), 0, "{}", self.evaluate("location.href"));
        self
    }

    #[track_caller]
    pub fn comes_to_say(&mut self, selector: &str, text: &str) -> &mut Self {
        let says = format!(
            "[...document.querySelectorAll({selector:?})].some((it) => it.innerText.includes({text:?}))"
        );
        eventually(&format!("{selector} says {text}"), || self.evaluate(&says) == true);
        self
    }

    /// Presses Save, and moves the download to `path`.
    pub fn save_marks(&mut self, path: &str) -> String {
        self.click("#save", "");
        let is_whole = |it: &std::path::PathBuf| {
            it.extension().is_some_and(|it| it == "csv")
                && it.metadata().is_ok_and(|it| it.len() > 0)
        };
        let downloads = || std::fs::read_dir(self.files.path("downloads")).into_iter().flatten();
        let download = || downloads().flatten().map(|it| it.path()).find(is_whole);
        eventually("the file is saved", || download().is_some());
        let download = download().unwrap();
        self.files.write(path, std::fs::read(&download).unwrap());
        std::fs::remove_file(download).unwrap();
        self.files.read(path)
    }

    /// The text that reaches paper, without its white space.
    pub fn printed(&mut self) -> String {
        let pdf = self.call("Page.printToPDF", json!({}));
        self.files
            .write("page.pdf", BASE64_STANDARD.decode(pdf["data"].as_str().unwrap()).unwrap());
        let outcome = Outcome::of(self.files.program("pdftotext").args(["-raw", "page.pdf", "-"]));
        outcome.exits(0).stdout.split_whitespace().collect()
    }
}

impl Drop for Browser<'_> {
    /// Chromium ends, with all of its processes, once its pipe is closed.
    fn drop(&mut self) {
        drop(self.chromium.stdin.take());
        let _ = std::io::copy(&mut self.replies, &mut std::io::sink());
        let _ = self.chromium.wait();
    }
}

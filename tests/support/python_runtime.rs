//! The Python runtime in the tests' cache.

use std::sync::Once;

use super::Scratch;

/// Has the runtime built, which may take longer than a test waits for a run.
pub fn python_runtime() {
    static BUILT: Once = Once::new();
    BUILT.call_once(|| {
        let scratch = Scratch::new();
        scratch.write("idle.py", "import crawlbox\nclass Idle(crawlbox.Spider): pass\n");
        let output = scratch.command(&["check", "idle.py"]).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    });
}

//! Reports in a real browser.

use crate::run::Folder;

/// Goes in before everything else, and leaves its findings as the page's whole content.
const PROBE: &str = r#"<script>
const faults = [];
addEventListener("error", event => faults.push("error: " + (event.message || event.target.outerHTML)), true);
addEventListener("load", () => {
  document.querySelectorAll("details").forEach(section => section.open = true);
  for (const request of performance.getEntriesByType("resource")) faults.push("request: " + request.name);
  for (const link of document.querySelectorAll("[src], [href]:not([href^='data:'])")) faults.push("link: " + link.outerHTML);
  if (document.querySelector("body b")) faults.push("a name became markup");
  if (document.documentElement.scrollWidth > innerWidth) faults.push("the page is too wide");
  for (const figure of document.querySelectorAll("svg")) {
    const frame = figure.getBoundingClientRect();
    const texts = [...figure.querySelectorAll("text")].filter(text => text.textContent).map(text => [text.textContent, text.getBoundingClientRect()]);
    texts.forEach(([name, a], k) => {
      if (a.left < frame.left || a.right > frame.right || a.top < frame.top || a.bottom > frame.bottom) faults.push("cut off: " + name);
      for (const [other, b] of texts.slice(0, k))
        if (Math.min(a.right, b.right) - Math.max(a.left, b.left) > 2 && Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 2)
          faults.push("overlap: " + name + " and " + other);
    });
  }
  const drawn = [...document.querySelectorAll("svg text")].some(text => text.textContent === "<b>Ost</b>");
  document.body.textContent = `faults=[${faults}] drawn=${drawn} figures=${document.querySelectorAll("svg").length}`;
});
</script>"#;

#[test]
#[ignore = "needs chromium on the path"]
fn reports_load_cleanly_and_names_stay_text() {
    let folder = Folder::new();
    folder.text("gltm simulate --leaves 100 --n 300 --newick large.nwk > large.csv");
    let sandbox = if folder.text("id -u").trim() == "0" { "--no-sandbox" } else { "" };
    for (command, expected) in [
        ("test quoted.csv --tree quoted.nwk", "drawn=true figures=3"),
        ("search quoted.csv", "drawn=true figures=3"),
        ("test holzinger.csv --tree holzinger.nwk", "drawn=false figures=3"),
        ("fit large.csv --tree large.nwk", "drawn=false figures=3"),
        ("cva curves.csv --group strain --unit condition", "drawn=false figures=4"),
    ] {
        folder.text(&format!("gltm {command} --report report.html"));
        folder.write(
            "probe.html",
            folder.read("report.html").replacen("<title>", &format!("{PROBE}<title>"), 1),
        );
        let page = folder.text(&format!(
            "chromium --headless {sandbox} --disable-gpu --no-first-run --disable-background-networking --disable-component-update \
             --disable-sync --user-data-dir=profile --window-size=1000,800 --dump-dom \"file://$PWD/probe.html\""
        ));
        let findings = page.rsplit("<body>").next().unwrap();
        assert!(findings.contains(&format!("faults=[] {expected}")), "{command}: {findings}");
    }
}

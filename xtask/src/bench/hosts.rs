//! The Python and R packages beside their languages' own tools.

use super::peers::Race;
use super::rig::Rig;
use crate::{Results, corpus, generate, read_columns, root};
use anyhow::Result;
use gltm_tree::Network;

const HOLZINGER: &str = "visual =~ x1 + x2 + x3\ntextual =~ x4 + x5 + x6\nspeed =~ x7 + x8 + x9\n";

pub fn run(rig: &Rig, results: &mut Results) -> Result<()> {
    results.page.heading("From Python and R");
    results.page.paragraph(
        "Each side gets a data frame of the complete rows and takes them as continuous; gltm uses all cores. Times are medians of 21 \
         calls. This needs both packages installed, semopy, and for bfi `GLTM_CORPUS`.",
    );
    let mut sets =
        vec![("holzinger", root().join("docs/examples/holzinger.csv"), HOLZINGER.to_owned())];
    if let Some(folder) = corpus() {
        sets.push((
            "bfi",
            folder.join("bfi.csv"),
            std::fs::read_to_string(folder.join("bfi.lav"))?,
        ));
    }
    let mut race = Race::new("hosts", rig, results);
    for (name, file, model) in sets {
        let rows = read_columns(&file, model.parse::<Network>()?.names())?;
        rig.save("rows.csv", &generate::csv(&rows.take(&rows.rows_with(rows.m()))?, 6))?;
        rig.save("model.lav", &model)?;
        for (language, script, rival) in
            [("Python", "hosted.py", "semopy"), ("R", "hosted.R", "lavaan")]
        {
            let time = |job: &str| rig.baseline(script, &format!("{job} rows.csv model.lav"));
            let theirs = (&*format!("{rival}'s fit"), time(rival)?);
            for (job, target) in [("fit", 10.0), ("test", 2.0)] {
                race.add(&format!("`{job}` of {name} from {language}"), time(job)?, theirs, target);
            }
        }
    }
    race.finish();
    Ok(())
}

//! Each command: its flags become settings and options, and its answer goes out.

use crate::flags::{self, Cli, Command, Dependence, Files, Levels, Set, Top};
use crate::load::{self, Need};
use crate::output::Output;
use crate::progress::Bar;
use crate::trees::Given;
use anyhow::{Context, Result, anyhow, bail};
use gltm_analysis::blocks::{TetradOptions, TetradSet};
use gltm_analysis::{self as analysis, Dataset, Scale, Settings, Verdict};
use gltm_stats::{Centring, Progress};
use gltm_tree::names;
use std::path::Path;
use std::process::ExitCode;

/// The flags that every command has.
struct Shared {
    seed: u64,
    json: bool,
    shows_progress: bool,
}

pub fn run(cli: Cli) -> Result<ExitCode> {
    let shared =
        Shared { seed: cli.seed, json: cli.json, shows_progress: !cli.quiet && !cli.verbose };
    match &cli.command {
        Command::Test(flags) => return shared.test(flags),
        Command::Posterior(flags) => shared.posterior(flags),
        Command::Tetrads(flags) => shared.tetrads(flags),
        Command::Constraints(flags) => shared.constraints(flags),
        Command::Fit(flags) => shared.fit(flags),
        Command::Search(flags) => shared.search(flags),
        Command::Simulate(flags) => crate::simulate::run(flags, cli.seed, cli.json, cli.quiet),
        Command::Cva(flags) => shared.cva(flags),
    }
    .map(|()| ExitCode::SUCCESS)
}

impl Shared {
    fn settings(&self, alpha: Option<f64>, top: Top, default_top: usize) -> Settings {
        let defaults = Settings::new(self.seed);
        Settings {
            alpha: alpha.unwrap_or(defaults.alpha),
            top: top.top.map_or(default_top, |top| top as usize),
            ..defaults
        }
    }

    /// A page has room for longer lists than a screen.
    fn settings_at(&self, levels: Levels, files: &Files) -> Settings {
        self.settings(
            Some(levels.alpha),
            levels.top,
            if files.report.is_some() || files.export.is_some() { 10 } else { 5 },
        )
    }

    fn output<'a>(
        &self,
        files: &'a Files,
        newick: Option<&'a Path>,
        data: &Path,
        others: &[impl AsRef<Path>],
    ) -> Result<Output<'a>> {
        let inputs: Vec<&Path> =
            std::iter::once(data).chain(others.iter().map(AsRef::as_ref)).collect();
        Output::new(self.json, files, newick, &inputs)
    }

    /// Runs an analysis under a progress bar, and names the data in any fault of theirs.
    fn analyse<T>(
        &self,
        output: &Output,
        work: impl FnOnce(Progress) -> Result<T, analysis::AnalysisError>,
    ) -> Result<T> {
        let bar = Bar::new(self.shows_progress);
        work(&|task, done, total| bar.report(task, done, total)).with_context(|| output.source())
    }

    fn test(&self, flags: &flags::Test) -> Result<ExitCode> {
        let output = self.output(&flags.files, None, &flags.data.data, &flags.tree)?;
        let settings =
            for_data(self.settings_at(flags.levels, &flags.files), &flags.data, &flags.dependence);
        let (dataset, trees) = load::load(
            &flags.data,
            Given::read(&flags.tree)?,
            Need::Rows(flags.dependence.cluster.as_deref()),
        )?;
        let answer =
            self.analyse(&output, |progress| analysis::test(dataset, &trees, &settings, progress))?;
        output.deliver(&answer)?;
        Ok(ExitCode::from(u8::from(
            flags.fail_on_reject && answer.body.verdict == Verdict::Rejected,
        )))
    }

    fn fit(&self, flags: &flags::Fit) -> Result<()> {
        let output =
            self.output(&flags.files, flags.newick.as_deref(), &flags.data.data, &[&flags.tree])?;
        let settings = for_data(Settings::new(self.seed), &flags.data, &flags.dependence);
        let (dataset, trees) = load::load(
            &flags.data,
            Given::read_one(Some(&flags.tree))?,
            Need::Rows(flags.dependence.cluster.as_deref()),
        )?;
        let answer = self
            .analyse(&output, |progress| analysis::fit(dataset, &trees[0], &settings, progress))?;
        output.save_tree(&answer.body.tree)?;
        output.deliver(&answer)
    }

    fn search(&self, flags: &flags::Search) -> Result<()> {
        let output = self.output(
            &flags.files,
            flags.newick.as_deref(),
            &flags.data.data,
            flags.tree.as_slice(),
        )?;
        let settings =
            for_data(self.settings_at(flags.levels, &flags.files), &flags.data, &flags.dependence);
        let (dataset, trees) = load::load(
            &flags.data,
            Given::read_one(flags.tree.as_ref())?,
            Need::Rows(flags.dependence.cluster.as_deref()),
        )?;
        let options = analysis::SearchOptions {
            resamples: flags.bootstrap.map(|count| count as usize),
            collapse: flags.collapse,
        };
        let answer = self.analyse(&output, |progress| {
            analysis::search(dataset, trees.first(), options, &settings, progress)
        })?;
        output.save_tree(&answer.body.tree)?;
        output.deliver(&answer)
    }

    fn posterior(&self, flags: &flags::Posterior) -> Result<()> {
        let files = Files::default();
        let output = self.output(&files, None, &flags.data.data, flags.tree.as_slice())?;
        if flags.data.ordinal {
            bail!(
                "the posterior has no ordinal form, and takes item scores as numbers; leave out --ordinal"
            );
        }
        let settings =
            for_data(self.settings(None, flags.top, 10), &flags.data, &Dependence::default());
        let (dataset, trees) =
            load::load(&flags.data, Given::read_one(flags.tree.as_ref())?, Need::Moments(&[]))?;
        let flags::Posterior { draws, positive, prior_df, prior_scale, .. } = *flags;
        let options = analysis::PosteriorOptions { draws, positive, prior_df, prior_scale };
        output.deliver(&self.analyse(&output, |progress| {
            analysis::posterior(dataset, trees.first(), options, &settings, progress)
        })?)
    }

    fn tetrads(&self, flags: &flags::Tetrads) -> Result<()> {
        let files = Files::default();
        let output = self.output(&files, None, &flags.data.data, flags.tree.as_slice())?;
        let settings = for_data(
            self.settings(Some(flags.levels.alpha), flags.levels.top, 10),
            &flags.data,
            &Dependence::default(),
        );
        let quartets: Vec<Vec<String>> = flags
            .quartet
            .iter()
            .map(|text| text.split([',', '|']).map(|name| name.trim().into()).collect())
            .collect();
        let mut named = if flags.split.is_empty() { quartets.concat() } else { Vec::new() };
        named.sort_unstable();
        named.dedup();
        let (dataset, trees) =
            load::load(&flags.data, Given::read_one(flags.tree.as_ref())?, Need::Moments(&named))?;
        let four = |names: &Vec<String>| {
            let spelt = spelt_as_in(&dataset, names).with_context(|| output.source())?;
            <[String; 4]>::try_from(spelt)
                .map_err(|_| anyhow!("--quartet takes four names, not `{}`", names.join(",")))
        };
        let set = match flags.set {
            Some(Set::Defining) => TetradSet::Defining,
            _ if quartets.is_empty() => TetradSet::Complete,
            _ => TetradSet::Listed(quartets.iter().map(four).collect::<Result<_>>()?),
        };
        let split = (!flags.split.is_empty())
            .then(|| spelt_as_in(&dataset, &flags.split))
            .transpose()
            .with_context(|| output.source())?;
        let options =
            TetradOptions { set, classical: flags.classical, split, bootstrap: flags.bootstrap };
        output.deliver(&self.analyse(&output, |progress| {
            analysis::tetrads(dataset, trees.first(), &options, &settings, progress)
        })?)
    }

    fn constraints(&self, flags: &flags::Constraints) -> Result<()> {
        let (files, mut notes) = (Files::default(), Vec::new());
        let output = Output::new(self.json, &files, None, &[])?;
        let mut given = Given::read_one(Some(&flags.tree))?;
        // A known matrix is that of infinitely many rows.
        let read = |path| {
            load::matrix(
                load::input(path)?,
                &flags.reading,
                &mut given,
                usize::MAX,
                Centring::KnownZero,
                &mut notes,
            )
        };
        let matrix = flags.matrix.as_deref().map(read).transpose()?;
        let flags::Reading { columns, transpose, na, decimal, header, as_is, sheet, prune } =
            &flags.reading;
        let names_star = matches!(given, Given::Star);
        if matrix.is_none()
            && (*transpose
                || *header
                || *as_is
                || *prune
                || !na.is_empty()
                || decimal.is_some()
                || sheet.is_some()
                || columns.is_empty() == names_star)
        {
            bail!(
                "without a matrix, give just the tree, or `--tree star` with its leaves in --columns"
            );
        }
        let trees = given.into_trees(matrix.as_ref().map_or(columns, |sample| sample.names()))?;
        let options =
            analysis::ConstraintsOptions { positive: flags.positive, tolerance: flags.tolerance };
        output.deliver(&analysis::constraints(
            &trees[0],
            matrix.as_ref(),
            options,
            &self.settings(None, flags.top, 10),
            notes,
        )?)
    }

    fn cva(&self, flags: &flags::Cva) -> Result<()> {
        let others: Vec<&Path> =
            flags.tree.iter().map(Path::new).chain(flags.labels.as_deref()).collect();
        let output = self.output(&flags.files, None, &flags.data, &others)?;
        let (mut given, mut curves) =
            (Given::read_one(flags.tree.as_ref())?, crate::curves::read(flags)?);
        let mut groups = curves.groups.clone();
        groups.sort_unstable();
        groups.dedup();
        given
            .bind(&groups, "group", flags.reading.prune, &mut curves.notes)
            .with_context(|| output.source())?;
        let trees = given.into_trees(&groups)?;
        let options = analysis::CvaOptions {
            components: flags.components,
            permutations: flags.permutations.map(|count| count as usize),
        };
        let settings = self.settings(Some(flags.levels.alpha), flags.levels.top, 5);
        output.deliver(&self.analyse(&output, |progress| {
            analysis::cva(curves, trees.first(), options, &settings, progress)
        })?)
    }
}

fn for_data(settings: Settings, data: &flags::Data, dependence: &Dependence) -> Settings {
    let scale = match (data.continuous, data.ordinal) {
        (true, _) => Scale::Continuous,
        (_, true) => Scale::Ordinal,
        _ => Scale::Auto,
    };
    let block = dependence.block.map(|rows| rows as usize);
    Settings {
        scale,
        zero_mean: data.zero_mean,
        listwise: data.missing.is_some(),
        block,
        ..settings
    }
}

/// Names as the data spell them.
fn spelt_as_in(dataset: &Dataset, wanted: &[String]) -> Result<Vec<String>> {
    let spell = |name: &String| match names::find(&[name], dataset.names())[0] {
        Some(at) => Ok(dataset.names()[at].clone()),
        None => Err(anyhow!(names::explain(&[name], dataset.names(), "variable"))),
    };
    wanted.iter().map(spell).collect()
}

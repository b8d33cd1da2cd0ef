//! From what was read to what each part of an analysis needs.

use crate::answer::Options;
use crate::{
    AnalysisError, Answer, MAX_VARIABLES, Note, SampleInfo, Scale, Settings, naming, unsupported,
};
use gltm_fit::{Data, Dependence, FitError, Source};
use gltm_linalg::{Cholesky, Eigen};
use gltm_stats::{Centring, Moments, Progress, Rows, Sample, Seed, ordinal};
use gltm_tree::{Tree, names};

/// The fewest complete rows on which a part of the Gaussian evidence is computed.
const FEWEST_ROWS: usize = 5;

/// The numbers.
#[derive(Clone, Debug)]
pub enum Observed {
    /// Rows, with NaN for gaps.
    Rows(Rows),
    /// The moments of complete continuous rows that were not kept.
    Moments(Sample),
    /// A covariance or correlation matrix.
    Matrix(Sample),
}

/// Data to analyse. With a tree, its variables must be the tree's leaves.
#[derive(Clone, Debug)]
pub struct Dataset {
    /// The numbers.
    pub observed: Observed,
    /// For each row, its cluster.
    pub clusters: Option<Vec<String>>,
    /// What the reading had to say.
    pub notes: Vec<Note>,
}

impl Dataset {
    /// Rows, without clusters or notes.
    pub fn rows(rows: Rows) -> Self {
        Self { observed: Observed::Rows(rows), clusters: None, notes: Vec::new() }
    }

    /// A matrix, without notes.
    pub fn matrix(sample: Sample) -> Self {
        Self { observed: Observed::Matrix(sample), clusters: None, notes: Vec::new() }
    }

    /// The variables' names.
    pub fn names(&self) -> &[String] {
        match &self.observed {
            Observed::Rows(rows) => rows.names(),
            Observed::Moments(sample) | Observed::Matrix(sample) => sample.names(),
        }
    }

    /// The data as every command fits them under these settings.
    pub fn to_data(self, settings: &Settings) -> Result<Data, AnalysisError> {
        Study::new(self, None, settings, gltm_stats::SILENT)?.data()
    }
}

/// One analysis in progress.
pub(crate) struct Study<'a> {
    pub settings: &'a Settings,
    pub progress: Progress<'a>,
    pub notes: Vec<Note>,
    pub info: SampleInfo,
    /// The command's own options, to record beside the settings.
    pub options: Options,
    /// In order of name.
    rows: Option<Rows>,
    clusters: Option<Vec<usize>>,
    /// The complete rows' moments in order of name, unless they are too few.
    pub complete: Option<Sample>,
}

impl<'a> Study<'a> {
    pub fn new(
        dataset: Dataset,
        tree: Option<&Tree>,
        settings: &'a Settings,
        progress: Progress<'a>,
    ) -> Result<Self, AnalysisError> {
        let (m, mut sorted) = (dataset.names().len(), dataset.names().to_vec());
        let variables = tree.map_or(sorted.clone(), |tree| tree.names_of(tree.below(tree.root())));
        sorted.sort_unstable();
        if tree.is_some_and(|tree| tree.names() != sorted) {
            return Err(FitError::OtherVariables.into());
        }
        if m < 3 {
            return unsupported(format!("at least 3 variables are needed, and there are {m}"));
        }
        if m > MAX_VARIABLES {
            return unsupported(format!(
                "there are {m} variables, past the limit of {MAX_VARIABLES}"
            ));
        }
        if !(settings.alpha >= 1e-4 && settings.alpha <= 0.5) {
            return unsupported("--alpha must lie between 0.0001 and 0.5");
        }
        let Dataset { observed, clusters, notes } = dataset;
        let clusters = clusters.map(|labels| naming::levels(labels.iter()).1);
        let info = SampleInfo { variables, kind: "continuous", ..SampleInfo::default() };
        let mut study = Self {
            settings,
            progress,
            notes,
            info,
            options: Options::new(),
            rows: None,
            clusters,
            complete: None,
        };
        if let Observed::Matrix(sample) = &observed {
            study.describe_matrix(sample)?;
        }
        match observed {
            Observed::Rows(rows) => study.take_rows(rows, &sorted)?,
            Observed::Moments(sample) | Observed::Matrix(sample) => {
                (study.info.n, study.info.rows_read) = (sample.n(), sample.n());
                study.complete = Some(sample.sorted());
            }
        }
        Ok(study)
    }

    fn describe_matrix(&mut self, sample: &Sample) -> Result<(), AnalysisError> {
        let Settings { scale, listwise, block, .. } = *self.settings;
        if scale == Scale::Ordinal || listwise || block.is_some() || self.clusters.is_some() {
            return unsupported(
                "--ordinal, --missing, --block and --cluster need rows, which a matrix does not have",
            );
        }
        self.info.kind =
            if sample.is_correlation() { "correlation_matrix" } else { "covariance_matrix" };
        if sample.deviations().iter().all(|&sd| sd < 1.0) {
            self.note("small_variances", "The diagonal is below 1, and was read as variances. If it holds reliabilities, put 1 in their place.");
        }
        self.note(
            "assumes_gaussian",
            "A matrix cannot show heavy tails, skew or dependent rows, so this answer assumes independent \
             Gaussian rows. Give the rows themselves if you have them.",
        );
        Ok(())
    }

    fn take_rows(&mut self, mut rows: Rows, sorted: &[String]) -> Result<(), AnalysisError> {
        self.info.rows_read = rows.n();
        let kept = rows.rows_with(if self.settings.listwise { rows.m() } else { 1 });
        if kept.len() < rows.n() {
            let why = if self.settings.listwise {
                "with a gap, as asked"
            } else {
                "with no value in the columns used"
            };
            self.note(
                "rows_dropped",
                format!("Left out {} of {} rows {why}.", rows.n() - kept.len(), rows.n()),
            );
            self.clusters = self
                .clusters
                .take()
                .map(|all| kept.iter().filter_map(|&row| all.get(row).copied()).collect());
            rows = rows.take(kept);
        }
        (self.info.n, self.info.gaps) = (rows.n(), rows.gaps());
        let items: Vec<&String> = (0..rows.m())
            .filter(|&i| ordinal::is_item(&rows, i))
            .map(|i| &rows.names()[i])
            .collect();
        if self.settings.scale == Scale::Ordinal
            || (self.settings.scale == Scale::Auto && items.len() == rows.m())
        {
            self.info.kind = "ordinal";
            if self.settings.zero_mean {
                return unsupported(
                    "--zero-mean does not apply to ordinal items; add --continuous to take them as numbers",
                );
            }
        } else if self.settings.scale == Scale::Auto && !items.is_empty() && rows.n() >= 20 {
            let items = names::list(&items);
            self.note(
                "mixed_scales",
                format!("Taken as continuous like the rest, despite few levels: {items}."),
            );
        }
        // In the file's order, so that a sum score is blamed and not one of its parts.
        self.complete = match self.info.gaps {
            0 => Some(Sample::from_rows(&rows, self.centring())?.sorted()),
            _ => {
                rows.standardised(self.centring())?;
                self.complete_in(&rows).transpose()?.map(|sample| sample.sorted())
            }
        };
        self.rows = Some(if rows.names() == sorted { rows } else { rows.select(sorted)? });
        Ok(())
    }

    /// The complete rows' moments. A collinear column is a fault only if they rule out chance.
    fn complete_in(&self, rows: &Rows) -> Option<Result<Sample, gltm_stats::SampleError>> {
        let complete = rows.complete();
        match Sample::from_rows(&complete, self.centring()) {
            Err(fault @ gltm_stats::SampleError::Collinear { .. })
                if complete.n() > 2 * rows.m() + 20 =>
            {
                Some(Err(fault))
            }
            found => found.ok().filter(|_| complete.n() >= FEWEST_ROWS).map(Ok),
        }
    }

    pub fn note(&mut self, code: &'static str, message: impl Into<String>) {
        self.notes.push(Note::new(code, message));
    }

    pub fn seed(&self, purpose: &str) -> Seed {
        Seed(self.settings.seed).child(purpose, 0)
    }

    pub fn centring(&self) -> Centring {
        if self.settings.zero_mean { Centring::KnownZero } else { Centring::Estimated }
    }

    pub fn is_ordinal(&self) -> bool {
        self.info.kind == "ordinal"
    }

    /// The variables in order of name.
    pub fn names(&self) -> &[String] {
        self.rows
            .as_ref()
            .map(Rows::names)
            .or(self.complete.as_ref().map(Sample::names))
            .unwrap_or_default()
    }

    /// The moments of the rows that are complete in these variables, unless they are too few.
    pub fn complete_for(&self, names: &[String]) -> Option<Sample> {
        match self.rows.as_ref().filter(|_| self.info.gaps > 0) {
            Some(rows) => self.complete_in(&rows.select(names).ok()?)?.ok(),
            None => self.complete.as_ref()?.select(names).ok(),
        }
    }

    /// A sample that only decides which triples and quartets to look at. With gaps it has the
    /// means in them, so no reported number may come from it.
    pub fn screening(&self) -> Result<Sample, AnalysisError> {
        let Some(rows) = self.rows.as_ref().filter(|_| self.info.gaps > 0) else {
            return Ok(self.complete.clone().expect("without gaps every row is complete"));
        };
        let filled = rows
            .standardised(self.centring())?
            .0
            .observations()
            .map(|x| if x.is_nan() { 0.0 } else { x });
        Ok(Sample::from_moments(
            rows.names(),
            &Moments::of(rows.m(), filled.values()),
            self.centring(),
        )?)
    }

    /// For commands whose theory has no place for dependent rows.
    pub fn refuse_dependence(&self) -> Result<(), AnalysisError> {
        match self.clusters.is_some() || self.settings.block.is_some() {
            true => unsupported(
                "this command assumes independent rows; `gltm test` takes --cluster and --block",
            ),
            false => Ok(()),
        }
    }

    /// The data for fitting, with a note on whatever is special about them.
    pub fn data(&mut self) -> Result<Data, AnalysisError> {
        tracing::debug!(n = self.info.n, kind = self.info.kind, "preparing the data");
        let mut data = match (&self.rows, &self.complete) {
            (Some(rows), _) if self.is_ordinal() => Data::from_items(rows)?,
            (Some(rows), _) => Data::from_rows(rows, self.centring())?,
            (None, sample) => Data::from_matrix(sample.as_ref().expect("rows or a sample"))?,
        };
        data = match (self.clusters.clone(), self.settings.block) {
            (Some(_), Some(_)) => return unsupported("--cluster and --block cannot be combined"),
            (Some(labels), None) => data.with_dependence(Dependence::Clusters(labels))?,
            (None, Some(1)) => data.with_dependence(Dependence::Independent)?,
            (None, Some(length)) => data.with_dependence(Dependence::Blocks(length))?,
            (None, None) => data,
        };
        let groups = data.dependence().count(data.n());
        self.info.independent_groups =
            (*data.dependence() != Dependence::Independent).then_some(groups);
        if let Dependence::Serial { autocorrelation, length } = *data.dependence() {
            self.note("serial_dependence", format!(
                "Neighbouring rows resemble each other (autocorrelation {autocorrelation:.2}), so the rows are taken in \
                 {groups} blocks of {length}. Set another length with --block; --block 1 turns this off."
            ));
        }
        if let Some(outlier) = crate::judge::outlier(&data, 0.25) {
            self.note(
                "outlier",
                format!(
                    "Check for a slip: {outlier}. It sways the correlations and weakens the test."
                ),
            );
        }
        if data.n() < 20 && data.m() > 3 * data.n() && data.rows().is_some() {
            self.note("wide_table", "There are far more columns than rows. If the variables are in the rows, use --transpose.");
        }
        let unobserved = data.unobserved_pairs();
        if !unobserved.is_empty() {
            let pairs = naming::pairs(data.names(), &unobserved);
            let rarely = if self.is_ordinal() { ", or too rarely" } else { "" };
            self.note(
                "unobserved_pairs",
                format!(
                    "Never observed together{rarely}, so neither estimated nor tested: {pairs}."
                ),
            );
        }
        match data.source() {
            Source::Ordinal { polychoric, .. } => self.describe_items(&data, &polychoric.sparse_pairs()),
            Source::Gaps { .. } => self.note("full_information", format!(
                "{} cells are empty. Every observed value is used (full-information likelihood), which assumes \
                 that they are missing at random.",
                self.info.gaps
            )),
            Source::Matrix(sample) if sample.rounding().is_some() => {
                self.note("rounded_matrix", "The matrix is rounded, and the verdict allows for that.");
            }
            _ => (),
        }
        Ok(data)
    }

    fn describe_items(&mut self, data: &Data, sparse: &[(usize, usize)]) {
        let gaps =
            if self.info.gaps > 0 { ", each from the rows that answer both items" } else { "" };
        self.note("ordinal", format!(
            "The columns are taken as ordinal items, with polychoric correlations{gaps}; --continuous overrides this. \
             χ², RMSEA and CFI then only describe the fit; the verdict and standard errors allow for the extra noise."
        ));
        if !sparse.is_empty() {
            let pairs = naming::pairs(data.names(), sparse);
            self.note("sparse_tables", format!("These pairs have many empty cells, so their correlations are unsteady: {pairs}."));
        }
        if Cholesky::new(data.correlation()).is_err() {
            let lowest = Eigen::new(data.correlation()).values[data.m() - 1];
            self.note("not_positive_definite", format!(
                "The polychoric matrix is not positive definite (lowest eigenvalue {lowest:.3}). The tree is fitted to it as \
                 it is, without smoothing."
            ));
        }
    }

    pub fn finish<T>(mut self, command: &'static str, body: T) -> Answer<T> {
        let mut seen = Vec::new();
        self.notes.retain(|note| {
            let is_new = !seen.contains(note);
            seen.push(note.clone());
            is_new
        });
        Answer::new(command, self.settings, self.options, self.notes, self.info, body)
    }
}

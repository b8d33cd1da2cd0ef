//! The command line. A command has only the flags that it honours, so any other is refused.

use clap::{Args, Parser, Subcommand, ValueEnum};
use gltm_analysis::Count;
use std::path::PathBuf;

/// Do these correlated measurements fit a tree with hidden ancestors, which tree, and where does it fail?
#[derive(Parser)]
#[command(
    name = "gltm",
    version,
    max_term_width = 100,
    after_help = "\
Examples:
  gltm test scores.csv --tree model.nwk     does this tree fit, and where does it fail?
  gltm test scores.csv --columns x1:x9      does any tree fit?
  gltm mend scores.csv --tree model.nwk     what would make it fit?
  gltm search matrix.txt --n 213            which trees fit a published matrix?

The exit code is 0 when the analysis ran, whatever the verdict, and 2 for bad input."
)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
    /// The seed of everything random
    #[arg(long, global = true, default_value_t = 2016, help_heading = "General")]
    pub seed: u64,
    /// Threads to use [default: all]; results do not depend on it
    #[arg(long, global = true, value_parser = clap::value_parser!(u16).range(1..=1024), help_heading = "General")]
    pub threads: Option<u16>,
    /// Print the answer as one JSON object
    #[arg(long, global = true, help_heading = "General")]
    pub json: bool,
    /// Show no progress or remarks on stderr
    #[arg(long, short, global = true, conflicts_with = "verbose", help_heading = "General")]
    pub quiet: bool,
    /// Log each stage with its time on stderr
    #[arg(long, short, global = true, help_heading = "General")]
    pub verbose: bool,
}

#[derive(Subcommand)]
pub enum Command {
    /// Does this tree, or any tree, fit, and where does it fail?
    #[command(after_help = "\
Examples:
  gltm test scores.csv --tree model.nwk --report report.html
  gltm test survey.xlsx --tree 'f =~ a + b + c; g =~ d + e + h' --na -99
  gltm test genes.csv --tree first.nwk --tree second.nwk --cluster chromosome
  gltm test matrix.txt --n 213 --tree star")]
    Test(Test),
    /// The posterior probability of the inequalities
    #[command(
        after_help = "Example:\n  gltm posterior scores.csv --columns x1,x4,x7 --draws 1000000"
    )]
    Posterior(Posterior),
    /// Tetrad estimates and their joint test; without a tree, all tetrads
    #[command(after_help = "\
Examples:
  gltm tetrads scores.csv --tree model.nwk --bootstrap 999
  gltm tetrads matrix.csv --n 173 --quartet y1,y2,x1,x2 --classical")]
    Tetrads(Tetrads),
    /// List a tree's constraints, or check a known matrix against them
    #[command(after_help = "Example:\n  gltm constraints --tree '((a,b),(c,d));' matrix.csv")]
    Constraints(Constraints),
    /// Edge correlations, standard errors and the implied matrix
    #[command(after_help = "Example:\n  gltm fit scores.csv --tree model.nwk --newick fitted.nwk")]
    Fit(Fit),
    /// Each row's estimate of each hidden node, as CSV on stdout
    #[command(after_help = "Example:\n  gltm scores survey.csv --tree model.lav > scores.csv")]
    Scores(Scores),
    /// The best trees, with support for each edge; or the factors of a questionnaire
    #[command(after_help = "\
Examples:
  gltm search genes.csv --collapse 0.7 --newick best.nwk
  gltm search survey.csv --factors auto --save found.lav")]
    Search(Search),
    /// The fewest changes after which a model passes
    #[command(after_help = "\
Examples:
  gltm mend survey.csv --tree model.lav --save mended.lav
  gltm mend counts.treemix.gz --outgroup Yoruba --most 3")]
    Mend(Mend),
    /// Gaussian rows from a given or random tree, as CSV on stdout
    #[command(after_help = "\
Examples:
  gltm simulate --leaves 8 --n 500 --newick truth.nwk > rows.csv
  gltm simulate --tree fitted.nwk --n 300 --seed 1")]
    Simulate(Simulate),
    /// Separable canonical variates of curves or spectrograms, and a tree test of each
    #[command(after_help = "\
Examples:
  gltm cva curves.csv --group strain --unit condition --report report.html
  gltm cva spectra.npy --labels labels.csv --group language --unit word --export results")]
    Cva(Cva),
}

#[derive(Args)]
#[command(next_help_heading = "Reading the data")]
pub struct Reading {
    /// The columns to use: names, positions or ranges such as x1:x9
    #[arg(long, value_delimiter = ',', value_name = "A,B,..")]
    pub columns: Vec<String>,
    /// The variables are in rows
    #[arg(long)]
    pub transpose: bool,
    /// A further code for a missing value, such as -99; may be repeated
    #[arg(long, value_name = "CODE", allow_hyphen_values = true)]
    pub na: Vec<String>,
    /// Worded answers from low to high, parted by commas or bars; may be repeated for other scales
    #[arg(id = "answers", long = "levels", value_name = "LOW,..,HIGH", allow_hyphen_values = true)]
    pub levels: Vec<String>,
    /// The cells are pairs of allele counts, such as 7,34
    #[arg(long, conflicts_with = "decimal")]
    pub counts: bool,
    /// The character between cells, or the word tab or space
    #[arg(long, value_name = "CHAR", value_parser = separator)]
    pub separator: Option<char>,
    /// The encoding of the text, such as utf-8, latin1 or shift_jis
    #[arg(long, value_name = "NAME")]
    pub encoding: Option<String>,
    /// Which of several tables in the file or sheet, from 1
    #[arg(long, value_name = "K")]
    pub table: Option<usize>,
    /// The decimal mark, where the file cannot show it
    #[arg(long, value_name = "MARK")]
    pub decimal: Option<Mark>,
    /// The first row names the columns, even if it is numbers
    #[arg(long)]
    pub header: bool,
    /// Take as data what looks like a row of totals, a code for a gap, or a diagonal of reliabilities
    #[arg(long)]
    pub as_is: bool,
    /// The sheet of a workbook
    #[arg(long, value_name = "NAME")]
    pub sheet: Option<String>,
    /// Drop the tree's leaves that the data lack
    #[arg(long, requires = "tree")]
    pub prune: bool,
}

fn separator(text: &str) -> Result<char, &'static str> {
    match text {
        "tab" | "\\t" => Ok('\t'),
        "space" => Ok(' '),
        _ => text.parse().map_err(|_| "give one character, or the word tab or space"),
    }
}

#[derive(Args)]
pub struct Data {
    /// A table of rows (text, workbook, SPSS or Stata), or a matrix with --n; - is standard input
    pub data: PathBuf,
    #[command(flatten)]
    pub reading: Reading,
    /// DATA is a covariance or correlation matrix of this many rows
    #[arg(long, value_parser = clap::value_parser!(u64).range(3..=1_000_000_000))]
    pub n: Option<u64>,
    /// A table of two columns: each column of DATA, and the leaf that it is a sample of
    #[arg(long, value_name = "FILE", requires = "tree")]
    pub samples: Option<PathBuf>,
    /// Drop the rows that have a gap, instead of using every observed value
    #[arg(long, value_name = "HOW")]
    pub missing: Option<Missing>,
    /// The means are known to be zero
    #[arg(long)]
    pub zero_mean: bool,
    /// Transform the columns first; ordinal items need none
    #[arg(long, value_name = "HOW", conflicts_with_all = ["n", "ordinal"])]
    pub transform: Option<Transform>,
    /// Take the columns as numbers, even if they have few levels
    #[arg(long, conflicts_with = "ordinal")]
    pub continuous: bool,
    /// Take the columns as ordinal items, even with more than eleven levels
    #[arg(long)]
    pub ordinal: bool,
}

#[derive(Args, Default)]
#[command(next_help_heading = "Covariates and dependent rows")]
pub struct Dependence {
    /// Columns to allow for. Text is categorical, and factor(COL) makes numbers so
    #[arg(long, value_delimiter = ',', value_name = "A,B,..", conflicts_with_all = ["n", "zero_mean"])]
    pub covariates: Vec<String>,
    /// Rows with the same value in this column may depend on each other
    #[arg(long, value_name = "COL", conflicts_with_all = ["block", "n"])]
    pub cluster: Option<String>,
    /// Rows closer than this may depend on each other; 1 declares them independent
    #[arg(long, value_name = "ROWS", conflicts_with = "n", value_parser = clap::value_parser!(u32).range(1..))]
    pub block: Option<u32>,
}

#[derive(Args, Clone, Copy)]
#[command(next_help_heading = "The answer")]
pub struct Levels {
    /// The level of tests
    #[arg(long, default_value_t = 0.05)]
    pub alpha: f64,
    #[command(flatten)]
    pub top: Top,
}

#[derive(Args, Clone, Copy, Default)]
#[command(next_help_heading = "The answer")]
pub struct Top {
    /// How many of each list to show
    #[arg(long, value_name = "K", value_parser = clap::value_parser!(u32).range(1..=100_000))]
    pub top: Option<u32>,
}

#[derive(Args, Clone, Default)]
#[command(next_help_heading = "The answer")]
pub struct Files {
    /// Also write the answer as one self-contained page
    #[arg(long, value_name = "FILE.html")]
    pub report: Option<PathBuf>,
    /// Also save each figure as SVG and each table as CSV in this folder
    #[arg(long, value_name = "FOLDER")]
    pub export: Option<PathBuf>,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Mark {
    Point,
    Comma,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Transform {
    /// Logarithms, for skewed positive values
    Log,
    /// Logarithms of one plus each value, for counts with zeros
    Log1p,
    /// Normal scores of the ranks, for any skew
    Ranks,
    /// Changes in the logarithm from row to row, for prices
    Returns,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Missing {
    Listwise,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Set {
    Defining,
    Complete,
}

const TREE: &str = "A file or the text itself: Newick (also extended), NEXUS, TreeMix's .treeout, lavaan's =~ and ~~ lines, or the word star";

#[derive(Args)]
pub struct Test {
    #[arg(long, help = format!("{TREE}. Several are compared; with none, all trees are judged"))]
    pub tree: Vec<String>,
    /// Exit with 1 if the verdict is "rejected"
    #[arg(long)]
    pub fail_on_reject: bool,
    #[command(flatten)]
    pub data: Data,
    #[command(flatten)]
    pub dependence: Dependence,
    #[command(flatten)]
    pub levels: Levels,
    #[command(flatten)]
    pub files: Files,
}

#[derive(Args)]
pub struct Posterior {
    #[arg(long, help = TREE)]
    pub tree: Option<String>,
    /// The number of draws [default: 100000, or 10000 past 30 variables]
    #[arg(long, value_name = "N")]
    pub draws: Option<usize>,
    /// Require every correlation to be positive too: PO+(T)
    #[arg(long)]
    pub positive: bool,
    /// The prior's degrees of freedom [default: the number of variables]
    #[arg(long, value_name = "D")]
    pub prior_df: Option<f64>,
    /// The prior's scale, a multiple of the identity on the standardised scale [default: 1]
    #[arg(long, value_name = "S")]
    pub prior_scale: Option<f64>,
    #[command(flatten)]
    pub data: Data,
    #[command(flatten)]
    pub top: Top,
}

#[derive(Args)]
pub struct Tetrads {
    #[arg(long, help = TREE)]
    pub tree: Option<String>,
    /// Which of the tree's tetrads to test [default: complete]
    #[arg(long, requires = "tree", conflicts_with = "quartet")]
    pub set: Option<Set>,
    /// Test the tetrad of the split AB|CD; may be repeated
    #[arg(long, value_name = "A,B,C,D")]
    pub quartet: Vec<String>,
    /// Test all tetrads between these variables and the rest at once
    #[arg(long, value_delimiter = ',', value_name = "A,B,..")]
    pub split: Vec<String>,
    /// Use Bollen and Ting's form
    #[arg(long)]
    pub classical: bool,
    /// Give T a p-value from this many samples of the fitted tree
    #[arg(long, value_name = "N", requires = "tree")]
    pub bootstrap: Option<usize>,
    #[command(flatten)]
    pub data: Data,
    #[command(flatten)]
    pub levels: Levels,
}

#[derive(Args)]
pub struct Constraints {
    /// A correlation or covariance matrix that is known exactly; - is standard input
    pub matrix: Option<PathBuf>,
    #[arg(long, help = TREE)]
    pub tree: String,
    /// Require every correlation to be positive too: PO+(T)
    #[arg(long)]
    pub positive: bool,
    /// How far each correlation may be off
    #[arg(long, default_value_t = 1e-6, requires = "matrix")]
    pub tolerance: f64,
    #[command(flatten)]
    pub reading: Reading,
    #[command(flatten)]
    pub top: Top,
}

#[derive(Args, Default)]
pub struct Newick {
    /// Also save the model: as Newick with its edges, or in lavaan's syntax if it needs that
    #[arg(id = "newick", long = "newick", visible_alias = "save", value_name = "FILE")]
    pub path: Option<PathBuf>,
    /// Save it without the names of groups, and with _ for each character that would need quotes
    #[arg(long, requires = "newick")]
    pub plain_names: bool,
}

#[derive(Args)]
pub struct Fit {
    #[arg(long, help = TREE)]
    pub tree: String,
    #[command(flatten)]
    pub newick: Newick,
    #[command(flatten)]
    pub data: Data,
    #[command(flatten)]
    pub dependence: Dependence,
    #[command(flatten)]
    pub files: Files,
}

#[derive(Args)]
pub struct Scores {
    #[arg(long, help = TREE)]
    pub tree: String,
    #[command(flatten)]
    pub data: Data,
    #[command(flatten)]
    pub dependence: Dependence,
}

#[derive(Args)]
pub struct Search {
    /// A tree to compare the best one with; its leaves choose the columns
    #[arg(long)]
    pub tree: Option<String>,
    /// Look for this many groups under freely correlated factors, instead of a tree
    #[arg(long, value_name = "K|auto", value_parser = count, conflicts_with_all = ["bootstrap", "collapse"])]
    pub factors: Option<Count>,
    /// Resamples for the edges' support; 0 for none [default: 100, or fewer for large data]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(..=100_000))]
    pub bootstrap: Option<u32>,
    /// Contract the edges with less support than this, such as 0.7
    #[arg(long, value_name = "SUPPORT")]
    pub collapse: Option<f64>,
    #[command(flatten)]
    pub newick: Newick,
    #[command(flatten)]
    pub data: Data,
    #[command(flatten)]
    pub dependence: Dependence,
    #[command(flatten)]
    pub levels: Levels,
    #[command(flatten)]
    pub files: Files,
}

fn count(text: &str) -> Result<Count, &'static str> {
    match text {
        "auto" => Ok(Count::Auto),
        _ => text.parse().map(Count::Exactly).map_err(|_| "give a whole number, or the word auto"),
    }
}

#[derive(Args)]
pub struct Mend {
    #[arg(long, help = format!("{TREE}. With none, the best tree is mended"))]
    pub tree: Option<String>,
    /// The most changes [default: 10]
    #[arg(long, value_name = "K")]
    pub most: Option<usize>,
    /// Root the tree at this leaf, and change it by admixtures and moved branches
    #[arg(long, value_name = "LEAF")]
    pub outgroup: Option<String>,
    #[command(flatten)]
    pub newick: Newick,
    #[command(flatten)]
    pub data: Data,
    #[command(flatten)]
    pub dependence: Dependence,
    #[command(flatten)]
    pub levels: Levels,
    #[command(flatten)]
    pub files: Files,
}

#[derive(Args)]
pub struct Simulate {
    /// A file or the text itself. An edge is its [&rho=…], or exp(−length), or random if none has either
    #[arg(long, required_unless_present = "leaves", conflicts_with = "leaves")]
    pub tree: Option<String>,
    /// Draw a random binary tree with this many leaves
    #[arg(long, value_name = "M", value_parser = clap::value_parser!(u32).range(3..=100_000))]
    pub leaves: Option<u32>,
    /// The number of rows
    #[arg(long, value_parser = clap::value_parser!(u64).range(1..=1_000_000_000))]
    pub n: u64,
    /// Draw the edges uniformly from this range [default: 0.5,0.9]
    #[arg(long, value_name = "LOW,HIGH", value_delimiter = ',', allow_hyphen_values = true)]
    pub edges: Vec<f64>,
    #[command(flatten)]
    pub newick: Newick,
}

#[derive(Args)]
pub struct Cva {
    /// A table with one observation a row, or an .npy array of shape (n, F, T); - is standard input
    pub data: PathBuf,
    /// The column of groups (languages, strains)
    #[arg(long, value_name = "COL")]
    pub group: String,
    /// The column of units (words, conditions); each component is then tested for a tree
    #[arg(long, value_name = "COL")]
    pub unit: Option<String>,
    /// The last F×T numeric columns are a matrix, row after row [default: a curve]
    #[arg(long, value_name = "FxT", value_parser = shape)]
    pub shape: Option<(usize, usize)>,
    /// For an .npy array: a table with one row of labels for each observation
    #[arg(long, value_name = "FILE")]
    pub labels: Option<PathBuf>,
    /// A tree of the groups to test, instead of all trees
    #[arg(long, requires = "unit")]
    pub tree: Option<String>,
    /// The components to keep [default: those with 0.1% or more]
    #[arg(long, value_name = "K")]
    pub components: Option<usize>,
    /// Permutations for Box's M; 0 skips it [default: 999, or fewer for large data]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(..=100_000))]
    pub permutations: Option<u32>,
    #[command(flatten)]
    pub reading: Reading,
    #[command(flatten)]
    pub levels: Levels,
    #[command(flatten)]
    pub files: Files,
}

fn shape(text: &str) -> Result<(usize, usize), String> {
    let size =
        |text: &str| text.trim().parse::<u16>().ok().filter(|&size| size > 0).map(usize::from);
    let sizes = text.split_once(['x', 'X', '×', ',']).and_then(|(f, t)| size(f).zip(size(t)));
    sizes.ok_or("write it as two positive numbers, such as 32x20".into())
}

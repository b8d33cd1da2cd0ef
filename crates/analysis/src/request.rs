//! What a caller asks of a table.

use crate::blocks::TetradOptions;
use crate::{ConstraintsOptions, CvaOptions, PosteriorOptions, Reading, SearchOptions, Settings};
use crate::{Count, MendOptions};
use gltm_tree::{Network, Tree, TreeError, format};

/// A command, with all that says how to carry it out.
#[derive(Clone, Debug)]
pub struct Request {
    /// The command, with its own options.
    pub command: Command,
    /// The trees. Their leaves choose the columns.
    pub trees: Vec<Given>,
    /// The columns to use: names, positions from 1, or ranges such as `x1:x9`. With neither these
    /// nor a tree, every measurement is used.
    pub columns: Vec<String>,
    /// Whether leaves that the data lack are dropped.
    pub prune: bool,
    /// The column whose equal values mark rows that may depend on each other.
    pub cluster: Option<String>,
    /// The columns to allow for. Text is categorical, and so is a name written as `factor(name)`.
    pub covariates: Vec<String>,
    /// Columns, each with the leaf that it is a sample of, in either order.
    pub samples: Vec<[String; 2]>,
    /// The frame is a covariance or correlation matrix of this many rows.
    pub n: Option<usize>,
    /// How to read the frame.
    pub reading: Reading,
    /// The settings that commands share.
    pub settings: Settings,
}

/// What to find out.
#[derive(Clone, Debug)]
pub enum Command {
    /// Does this tree, or any tree, fit, and where does it fail?
    Test,
    /// A tree's edges.
    Fit,
    /// Each row's estimate of each hidden node.
    Scores,
    /// The best trees.
    Search(SearchOptions),
    /// Groups of variables under freely correlated factors.
    Factors(Count),
    /// The fewest changes after which a model passes.
    Mend(MendOptions),
    /// The posterior probabilities of the inequalities.
    Posterior(PosteriorOptions),
    /// Tetrad estimates and tests.
    Tetrads(TetradOptions),
    /// A tree's constraints, and how a known matrix stands to them. An [empty](crate::Frame::empty)
    /// frame asks for the constraints alone.
    Constraints(ConstraintsOptions),
    /// Separable canonical variates.
    Cva(CurveColumns, CvaOptions),
}

/// Where a table has the labels and the values of its curves.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct CurveColumns {
    /// The column of groups.
    pub group: String,
    /// The column of units, to test each component for a tree.
    pub unit: Option<String>,
    /// The last F × T numeric columns are a matrix. With `None` each row is a curve.
    pub shape: Option<(usize, usize)>,
}

/// One or more trees, as a user gave them.
#[derive(Clone, Debug)]
pub enum Given {
    /// One hidden node, on the leaves of the other trees or else on the chosen columns.
    Star,
    /// Trees with leaves of their own.
    Trees {
        /// What messages call them, such as a file's name.
        source: String,
        /// The trees, each with its links.
        trees: Vec<Network>,
    },
}

impl Given {
    /// The trees in Newick, NEXUS, TreeMix or lavaan text; or the word `star`.
    pub fn parse(source: &str, text: &str) -> Result<Self, TreeError> {
        if text.eq_ignore_ascii_case("star") {
            return Ok(Self::Star);
        }
        let trees =
            format::parse(text)?.iter().map(|draft| draft.network()).collect::<Result<_, _>>()?;
        Ok(Self::Trees { source: source.into(), trees })
    }
}

impl From<Tree> for Given {
    fn from(tree: Tree) -> Self {
        Network::from(tree).into()
    }
}

impl From<Network> for Given {
    fn from(network: Network) -> Self {
        Self::Trees { source: "the tree".into(), trees: vec![network] }
    }
}

impl Request {
    /// A command with the defaults of the command line, and this seed.
    pub fn new(command: Command, seed: u64) -> Self {
        let mut settings = Settings::new(seed);
        if matches!(command, Command::Posterior(_) | Command::Tetrads(_) | Command::Constraints(_))
        {
            // Their lists are all that these commands show.
            settings.top = 10;
        }
        let (trees, columns, covariates, samples, reading) = Default::default();
        Self {
            command,
            trees,
            columns,
            covariates,
            samples,
            prune: false,
            cluster: None,
            n: None,
            reading,
            settings,
        }
    }
}

//! The analyses of gltm, from a table and a request to a serialisable answer.
//!
//! [`run`] is the one entry, which the command line calls like anyone else. It chooses the
//! variables of a [`Frame`] and hands the [`Dataset`] to the command's own function, such as
//! [`test()`]. Each answer serialises to the JSON that the command line prints. This crate knows no
//! file formats and no terminals.
//!
//! ```
//! use gltm_analysis::{Command, Frame, Given, Outcome, Request, Verdict};
//! use gltm_stats::{SILENT, Seed};
//! use gltm_tree::{Model, Tree};
//!
//! let tree: Tree = "((a,b,c),(d,e,f));".parse()?;
//! let rows = Model::random(tree, 0.6, 0.8, Seed(1))?.simulate(400, Seed(2));
//! let request = Request { trees: vec![Given::Star], ..Request::new(Command::Test, 1) };
//! let outcome = gltm_analysis::run(&Frame::from_rows("my rows", &rows), &request, SILENT)?;
//! assert!(matches!(outcome, Outcome::Test(answer) if answer.body.verdict == Verdict::Rejected));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod answer;
pub mod blocks;
mod commands;
mod covariates;
mod dataset;
mod error;
mod evidence;
mod explore;
mod judge;
mod mending;
mod naming;
mod note;
mod noticed;
mod prepare;
mod request;
mod run;
mod select;
mod settings;
mod transform;
mod verdict;

pub use answer::{Answer, Levels, Recorded, SCHEMA_VERSION, Said, SampleInfo, Setting};
pub use blocks::GroupRow;
pub use commands::constraints::{
    ConstraintRow, Constraints, ConstraintsBody, ConstraintsOptions, constraints,
};
pub use commands::cva::{
    BoxRow, ComponentRow, Curves, CvaBody, CvaOptions, DirectionRow, Normality, cva,
};
pub use commands::factors::{FactorsBody, factors};
pub use commands::fit::{FitBody, fit};
pub use commands::mend::{MendBody, MendOptions, Standing, Step, mend};
pub use commands::posterior::{PosteriorBody, PosteriorOptions, posterior};
pub use commands::scores::{NodeColumn, ScoresBody, scores};
pub use commands::search::{SearchBody, SearchOptions, SupportInfo, search};
pub use commands::simulate::{Simulation, SimulationOptions};
pub use commands::test::{Nearby, TestBody, test, test_networks};
pub use commands::tetrads::{TetradsBody, tetrads};
pub use covariates::{Covariate, CovariateInfo};
pub use dataset::{Dataset, RowName};
pub use error::{AnalysisError, Conflict, CurveFault, TreeFault};
pub use explore::{Candidate, Exploration, Method, explore};
pub use gltm_fit::{Count, Description, Remark, Scale};
pub use gltm_frame::{Array, Column, Frame, Idiom, Opt, Reading, Values, Worded};
pub use gltm_stats::{Control, PValue, SILENT};
pub use judge::{Judgement, judge};
pub use mending::{Holdout, Stop};
pub use naming::Difference;
pub use note::{CurveNote, EvidenceNote, FitNote, InputNote, Note};
pub use request::{Command, CurveColumns, Given, Request};
pub use run::{Outcome, run};
pub use settings::Settings;
pub use transform::Transform;
pub use verdict::{Outlier, Reason, Verdict};

//! The parts of an answer, each of the same shape in every command that carries it.

mod changes;
mod descriptives;
mod factors;
mod fit;
mod groups;
mod links;
mod misfit;
mod nested;
mod posterior;
mod scales;
mod tetrad_rows;
mod tetrads;
mod uncertainty;

pub(crate) use changes::explain;
pub use changes::{ChangeRow, Explanation, Remedy};
pub use descriptives::Descriptive;
pub(crate) use descriptives::describe;
pub use factors::{FactorsBlock, GivenGroup, Grouping, Membership, MergeRow};
pub use fit::{EdgeRow, FitBlock, Residual, Scaled};
pub use groups::GroupRow;
pub(crate) use groups::test_groups;
pub use links::{LinkKind, LinkRow, Share};
pub use misfit::{EdgeFault, LeafFault, Misfit, PairFault, Size, TripleFault};
pub use nested::Comparison;
pub(crate) use nested::compare;
pub use posterior::{Listed, PosteriorBlock, Probability, TrueTrees};
pub use scales::{LoadingRow, Reliability, Scales};
pub use tetrad_rows::TetradRow;
pub use tetrads::{Basis, GroupTetrads, SplitRow, TetradOptions, TetradSet, TetradsBlock};

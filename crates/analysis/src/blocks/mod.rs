//! The parts of an answer, each of the same shape in every command that carries it.

mod changes;
mod factors;
mod fit;
mod groups;
mod links;
mod misfit;
mod posterior;
mod tetrad_rows;
mod tetrads;
mod uncertainty;

pub(crate) use changes::explain;
pub use changes::{ChangeRow, Explanation, Remedy};
pub use factors::{FactorsBlock, GivenGroup, Grouping, Membership, MergeRow};
pub use fit::{EdgeRow, FitBlock, Residual, Scaled};
pub use groups::GroupRow;
pub(crate) use groups::test_groups;
pub use links::{LinkKind, LinkRow, Share};
pub use misfit::{EdgeFault, LeafFault, Misfit, PairFault, Size, TripleFault};
pub use posterior::{Listed, PosteriorBlock, Probability, TrueTrees};
pub use tetrad_rows::TetradRow;
pub use tetrads::{Basis, GroupTetrads, SplitRow, TetradOptions, TetradSet, TetradsBlock};

//! One function a command.

pub(crate) mod constraints;
pub(crate) mod cva;
pub(crate) mod factors;
pub(crate) mod fit;
pub(crate) mod mend;
pub(crate) mod posterior;
pub(crate) mod scores;
pub(crate) mod search;
pub(crate) mod simulate;
pub(crate) mod test;
pub(crate) mod tetrads;

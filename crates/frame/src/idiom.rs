//! How messages name options and commands, which each front end spells in its own way.

macro_rules! options {
    ($($variant:ident $keyword:literal,)*) => {
        /// An option that a message may tell the user to set.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Opt {
            $(#[doc = concat!("`", $keyword, "`")] $variant,)*
        }

        impl Opt {
            /// Its name, in lower case with underscores.
            pub fn keyword(self) -> &'static str {
                match self {
                    $(Self::$variant => $keyword,)*
                }
            }
        }
    };
}

options! {
    Alpha "alpha",
    AsIs "as_is",
    Block "block",
    Bootstrap "bootstrap",
    Cluster "cluster",
    Collapse "collapse",
    Columns "columns",
    Components "components",
    Continuous "continuous",
    Counts "counts",
    Covariates "covariates",
    Decimal "decimal",
    Draws "draws",
    Edges "edges",
    Encoding "encoding",
    Export "export",
    Factors "factors",
    Group "group",
    Header "header",
    Json "json",
    Labels "labels",
    Leaves "leaves",
    Levels "levels",
    Missing "missing",
    Most "most",
    N "n",
    Na "na",
    Newick "newick",
    Ordinal "ordinal",
    Outgroup "outgroup",
    PlainNames "plain_names",
    Prune "prune",
    Quartet "quartet",
    Report "report",
    Samples "samples",
    Separator "separator",
    Set "set",
    Shape "shape",
    Sheet "sheet",
    Split "split",
    Table "table",
    Tolerance "tolerance",
    Top "top",
    Transform "transform",
    Transpose "transpose",
    Tree "tree",
    Unit "unit",
    ZeroMean "zero_mean",
}

/// A front end's way to write options and commands.
///
/// ```
/// use gltm_frame::{Idiom, Opt};
///
/// assert_eq!(Idiom::KEYWORDS.set(Opt::Na, -99), "`na = -99`");
/// let flags = Idiom::new(|option, _| format!("--{}", option.keyword()), |name| format!("gltm {name}"));
/// assert_eq!(flags.name(Opt::Prune), "--prune");
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Idiom {
    option: fn(Opt, Option<&str>) -> String,
    command: fn(&str) -> String,
}

impl Idiom {
    /// Options as keywords, and commands by their bare names.
    pub const KEYWORDS: Self = Self::new(
        |option, value| match value {
            Some(value) => format!("`{} = {value}`", option.keyword()),
            None => format!("`{}`", option.keyword()),
        },
        str::to_owned,
    );

    /// From the way to write an option, perhaps with its value, and the way to write a command.
    pub const fn new(option: fn(Opt, Option<&str>) -> String, command: fn(&str) -> String) -> Self {
        Self { option, command }
    }

    /// An option alone.
    pub fn name(self, option: Opt) -> String {
        (self.option)(option, None)
    }

    /// An option with a value, ready to paste.
    pub fn set(self, option: Opt, value: impl ToString) -> String {
        (self.option)(option, Some(&value.to_string()))
    }

    /// A command, in backticks.
    pub fn command(self, name: &str) -> String {
        format!("`{}`", (self.command)(name))
    }

    /// A command with an option, in backticks.
    pub fn command_with(self, name: &str, option: Opt) -> String {
        match self.name(option) {
            keyword if keyword.starts_with('`') => format!("{} with {keyword}", self.command(name)),
            flag => format!("`{} {flag}`", (self.command)(name)),
        }
    }
}

/// A note or a refusal that can be put into any front end's words.
pub trait Worded {
    /// The message.
    fn words(&self, say: Idiom) -> String;
}

/// Makes a [`Worded`] type an error that displays itself in [`Idiom::KEYWORDS`].
#[macro_export]
macro_rules! worded_error {
    ($error:ty) => {
        impl std::fmt::Display for $error {
            fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
                out.write_str(&$crate::Worded::words(self, $crate::Idiom::KEYWORDS))
            }
        }

        impl std::error::Error for $error {}
    };
}

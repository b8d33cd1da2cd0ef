//! What kind of file some first bytes announce.

/// The bytes that tell any format.
pub(crate) const TELLING_BYTES: u64 = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Format {
    Text,
    Workbook,
    Spss,
    Stata,
    Array,
    /// One that gltm does not read, by its name.
    Other(&'static str),
}

const SIGNATURES: [(&[u8], Format); 31] = [
    (b"PK\x03\x04", Format::Workbook),
    (b"\xd0\xcf\x11\xe0", Format::Workbook),
    (b"$FL2", Format::Spss),
    (b"$FL3", Format::Spss),
    (b"<stata_dta>", Format::Stata),
    (b"\x93NUMPY", Format::Array),
    (b"\x1f\x8b", Format::Other("compressed twice")),
    (b"BZh91AY", Format::Other("compressed with bzip2")),
    (b"\xfd7zXZ\0", Format::Other("compressed with xz")),
    (b"\x28\xb5\x2f\xfd", Format::Other("compressed with Zstandard")),
    (b"7z\xbc\xaf", Format::Other("a 7-Zip archive")),
    (b"Rar!\x1a", Format::Other("a RAR archive")),
    (b"PAR1\x15", Format::Other("a Parquet file")),
    (b"ARROW1\0", Format::Other("an Arrow or Feather file")),
    (b"FEA1\0", Format::Other("a Feather file")),
    (b"\x89HDF", Format::Other("an HDF5 file")),
    (b"CDF\x01", Format::Other("a NetCDF file")),
    (b"MATLAB 5.0 MAT", Format::Other("a MATLAB file")),
    (b"MATLAB 7.3 MAT", Format::Other("a MATLAB file")),
    (b"X\n\0\0\0", Format::Other("an R object (.rds)")),
    (b"RDX2\n", Format::Other("an R workspace (.RData)")),
    (b"RDX3\n", Format::Other("an R workspace (.RData)")),
    (b"\0\0\0\0\0\0\0\0\0\0\0\0\xc2\xea\x81\x60", Format::Other("a SAS data set")),
    (b"HEADER RECORD*******", Format::Other("a SAS transport file")),
    (b"SQLite format 3\0", Format::Other("an SQLite database")),
    (b"\x80\x04\x95", Format::Other("a Python pickle")),
    (b"\x80\x05\x95", Format::Other("a Python pickle")),
    (b"\x6c\x1b\x01", Format::Other("a PLINK .bed file")),
    (b"BCF\x02", Format::Other("a BCF file")),
    (b"%PDF-", Format::Other("a PDF document")),
    (b"\x89PNG", Format::Other("a PNG image")),
];

impl Format {
    pub fn of(start: &[u8]) -> Self {
        match SIGNATURES.iter().find(|(signature, _)| start.starts_with(signature)) {
            Some(&(_, format)) => format,
            // Before version 13, Stata's files begin with their release, byte order and a 1.
            None if matches!(start, [102..=115, 1 | 2, 1, ..]) => Self::Stata,
            None => Self::Text,
        }
    }
}

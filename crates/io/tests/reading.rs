//! Files as people save them give the same numbers as clean ones, or name their fault.

use gltm_frame::NamedMatrix;
use gltm_io::{Decimal, FrameError, Input, Reading};
use gltm_linalg::Matrix;
use gltm_stats::{Moments, Rows, SILENT, Seed};
use itertools::Itertools;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

fn read_with(bytes: impl AsRef<[u8]>, options: &Reading) -> Result<Rows, String> {
    let frame = Input::bytes("t", bytes).into_frame();
    let body =
        frame.table(options).and_then(|table| table.read(&table.measurements(), &[], SILENT));
    body.map(|body| body.rows).map_err(|fault| fault.to_string())
}

fn read_matrix(input: Input, options: &Reading) -> Result<NamedMatrix, FrameError> {
    input.into_frame().matrix(options)
}

fn read(bytes: impl AsRef<[u8]>) -> Result<Rows, String> {
    read_with(bytes, &Reading::default())
}

fn assert_same(found: Result<Rows, String>, clean: &Rows, what: &str) {
    let found = found.unwrap_or_else(|fault| panic!("{what}: {fault}"));
    assert_eq!(
        (found.names(), found.observations()),
        (clean.names(), clean.observations()),
        "{what}"
    );
}

const CLEAN: &str = "größe,b,c\n1.5,-2.25,1200.5\n0.5,4,3.25\n7,0.75,-1\n";

#[test]
fn every_spelling_of_a_table_gives_the_same_rows() {
    let clean = read(CLEAN).unwrap();
    for text in [
        "sep=;\r\nStudy, 2020;;\r\n;;\r\ngröße;b;c\r\n1,5;-2,25;1.200,5\r\n0,5;4;3,25\r\n\r\n7;0,75;-1\r\nMean;1;1\r\n;;\r\n",
        "größe\tb\tc\r1.5\t−2.25\t1,200.5\r.5\t4.0\t325e-2\r7\t75%\t(1)",
        "  größe     b       c\n    1.5 -2.25  1200.5\n    0.5     4\t3.25\n      7  0.75      -1\n",
        "\"größe\" \"b\" \"c\"\n\"1\" 1.5 -2.25 1200.5\n\"2\" 0.5 4 3.25\n\"3\" 7 0.75 -1\n",
        ",größe,b,c,\n0,1.5,-2.25,1200.5,\n1,0.5,4,3.25,\n2,7,0.75,-1,\n",
        "# export\nsubjectID, day, größe, b, c, remark\n17, 20200101, 1.5, -2.25, 1200.5,\"x,\ny\"\n4, 20200301, 0.5, 4, 3.25, ok\n9, 20210101, 7, 0.75, -1, 5\" tall\n",
        "größe,b,c\n1.5,-2.25,1200.5\ngröße,b,c\n0.5,4,3.25\n7,0.75,-1\nSource: our survey\n",
        "```\n| größe | b | c |\n|---|---|---|\n| 1.5 | -2.25 | 1200.5 |\n| 0.5 | 4 | 3.25 |\n| 7 | 0.75 | -1 |\n```\n",
        "Scores,,\ngröße,b,c\n1.5,-2.25,1200.5\n0.5,4,3.25\n7,0.75,-1\n",
    ] {
        assert_same(read(text), &clean, text);
    }
    let utf16: Vec<u8> =
        "\u{feff}".encode_utf16().chain(CLEAN.encode_utf16()).flat_map(u16::to_le_bytes).collect();
    assert_same(read(utf16), &clean, "UTF-16");
    assert_same(read(CLEAN.chars().map(|c| c as u8).collect_vec()), &clean, "Latin-1");
    let turned = "Title\ntrait,p,q,r\ngröße,1.5,0.5,7\nb,-2.25,4,0.75\nc,1200.5,3.25,-1\n";
    assert_same(
        read_with(turned, &Reading { transpose: true, ..Reading::default() }),
        &clean,
        turned,
    );
}

#[test]
fn no_row_is_lost_to_the_header_and_no_header_becomes_a_row() {
    assert_eq!(read("1.5,2.5,0.1\n0.5,4,3\n7,1,2\n").unwrap().n(), 3);
    assert_eq!(read("a,b,c\nNA,NA,NA\n,,1\n0.5,4,3\n7,1,2\n").unwrap().n(), 4);
    assert_eq!(
        read("site,2001,2002,2004\np,0.5,4,3\nq,7.5,1,2\nr,1,1,5\n").unwrap().names(),
        ["2001", "2002", "2004"]
    );
    assert_eq!(read("0,1,2\n0.5,4,3\n7.5,1,2\n1,1,5\n").unwrap().names(), ["0", "1", "2"]);
}

#[test]
fn summaries_and_codes_are_never_taken_for_measurements_nor_rows_for_summaries() {
    let rows = |label: &str| {
        (0..12)
            .map(|k| format!("{label}{k},{},{},{}\n", k % 5 + 1, k * 7 % 4 + 1, k * k % 5 + 1))
            .collect::<String>()
    };
    let with = |last: &str| read(format!("name,a,b,c\n{}{last}", rows("p"))).map(|rows| rows.n());
    assert_eq!(with("count,12,12,12\nmean,3,2,2\n25%,2,2,1\nmax,5,4,5\n"), Ok(12));
    assert_eq!(with("Max,1,2,3\nMin,2,2,1\n"), Ok(14));
    assert_eq!(with("mean,1,2,3\nmean,2,2,1\n"), Ok(14));
    assert!(with(",33,30,33\n").unwrap_err().contains("the sum or the mean of the others"));
    assert!(with("q,2,-99,1\n").unwrap_err().contains("`na = -99`"));
    assert!(with("q,9,9,1\n").unwrap_err().contains("`na = 9`"));
    assert!(
        read_with(
            format!("name,a,b,c\n{}q,2,-99,1\n", rows("p")),
            &Reading { as_is: true, ..Reading::default() }
        )
        .is_ok()
    );
}

#[test]
fn gaps_are_recognised() {
    let options =
        Reading { missing_codes: vec!["-99".into(), "n.d.".into()], ..Reading::default() };
    assert_eq!(
        read_with("a,b,c\n1,,NA\nNaN,2,.\n-99.0,n.d.,3\n4,5,6\n", &options).unwrap().gaps(),
        6
    );
}

#[test]
fn faults_are_named_with_their_place() {
    for (text, expected) in [
        ("a,b,c\n1,2,3\n\n4,5.l,6\n7,8,9\n", "line 4, column `b`: `5.l` is no number"),
        ("a,b,c\n1,x2,3\n4,5,6\n7,8,9\n", "line 2, column `b`"),
        ("a,b,c\nx1,x2,3\n4,5,6\n7,8,9\n", "line 2"),
        ("a,b,c\n1,2,3\n4,inf,6\n7,8,9\n", "`inf` is no number"),
        ("a,b,c\n1,2,3\n4,5\n7,8,9\n", "line 3 has 2 cells"),
        ("a,b,c\n1,2,3\n4,5,6,7\n7,8,9\n1,1,1\n", "line 3 has 4 cells"),
        ("a,b,c,d\n1,2,3,x\n4,5,6,\"y\n7,8,9,z\n1,1,1,w\n", "quote"),
        ("a\tb\n1,234\t5\n987\t6\n2,500\t7\n", "`decimal = point`"),
        ("a,b,c\n", "no rows"),
        ("", "empty"),
    ] {
        let message = read(text).unwrap_err();
        assert!(message.contains(expected), "{text}: {message}");
    }
    let options = Reading { decimal: Some(Decimal::Point), ..Reading::default() };
    assert_eq!(
        read_with("a\tb\n1,234\t5\n987\t6\n2,500\t7\n", &options).unwrap().row(0),
        [1234.0, 5.0]
    );
}

#[test]
fn a_file_of_many_chunks_streams_to_the_same_moments_and_counts_its_lines() {
    let values = Seed(1).stream(0).normal_matrix(2, 200_000);
    let lines = values.columns().map(|row| format!("\"two\r\nlines\",{},{}\r\n", row[0], row[1]));
    let text = std::iter::once("remark,a,b\r\n".into()).chain(lines).collect::<String>();
    let frame = Input::bytes("t", &text).into_frame();
    let table = frame.table(&Reading::default()).unwrap();
    assert_eq!(table.read(&[1, 2], &[], SILENT).unwrap().rows.observations(), &values);
    let streamed = table.stream(&[1, 2], SILENT).unwrap().unwrap().moments;
    assert!(streamed.scatter().distance(Moments::of(&values).scatter()) < 1e-6);
    assert!(read(text + "x,1,oops\n").unwrap_err().contains("line 400002"));
}

#[test]
fn every_spelling_of_a_matrix_gives_the_same_entries() {
    let clean = Matrix::from_rows(&[[1.0, 0.53, -0.2], [0.53, 1.0, 0.49], [-0.2, 0.49, 1.0]]);
    for (text, named) in [
        (",a,b b,c\na,1,.53,-.2\nb b,.53,1,.49\nc,-.2,.49,1\n", true),
        ("a;b b;c\n1;0,53;-0,20\n;1;0,49\n;;1\n", true),
        ("a 1\nb b .53 1\nc -.20 .49 1\n", true),
        ("a,b b,c\n.53\n-.20,.49\n", true),
        ("\ta\tb b\nb b\t.53\nc\t-.20\t.49\n", true),
        ("\tb b\tc\na\t.53\t-.20\nb b\t\t.49\n", true),
        ("\ta\tb b\tc\na\nb b\t.53\nc\t-.20\t.49\n", true),
        (
            "Table 1\nVariable M SD 1 2 3\n1. a 3.1 0.9 (.81)\n2. b b 2.0 1.1 .53** (.77)\n3. c 10.2 2.5 −.20* .49*** (.90)\nNote. N = 40. *p < .05\n",
            true,
        ),
        (
            "Measure\t1\t2\t3\n1. a\t—\t.53\t–.20\n2. b b\t\t—\t.49†\n3. c\t\t\t—\nM\t3.1\t2.0\t9\nSD\t1.2\t1.5\t2\n",
            true,
        ),
        ("Variable 1 2\n1. a\n2. b b .53\n3. c -.20 .49\n", true),
        (
            "Correlations\n\t\ta\tb b\tc\na\tPearson Correlation\t1\t.53**\t-.20\n\tSig. (2-tailed)\t\t.000\t.2\n\tN\t40\t40\t40\nb b\tPearson Correlation\t.53**\t1\t.49\n\tSig. (2-tailed)\t.000\t\t.01\n\tN\t40\t40\t40\nc\tPearson Correlation\t-.20\t.49\t1\n\tSig. (2-tailed)\t.2\t.01\t\n\tN\t40\t40\t40\n**. Correlation is significant at the 0.01 level (2-tailed).\n",
            true,
        ),
        (
            "  a \"b b\"\na 1 0.53\n\"b b\" 0.53 1\nc -0.2 0.49\n  c\na -0.2\n\"b b\" 0.49\nc 1\n",
            true,
        ),
        (",M,SD,a,b b,c\na,3.1,0.9,1\nb b,2,1.1,.53,1\nc,10,2.5,-.20,.49,1\n", true),
        (",a,b b,c\na,1\nb b,.53,1\nc,-.20,.49,1\nM,3.1,2,9\nSD,1,1.5,2\n", true),
        ("1\n0.53 1\n-0.2 0.49 1\n", false),
        (",0,1,2\n0,1,.53,-.2\n1,.53,1,.49\n2,-.2,.49,1\n", false),
    ] {
        let found = read_matrix(Input::bytes("m", text), &Reading::default())
            .unwrap_or_else(|fault| panic!("{text}: {fault}"));
        assert_eq!((&found.matrix, found.step), (&clean, Some(0.01)), "{text}");
        assert_eq!(
            found.names,
            if named { ["a", "b b", "c"] } else { ["V1", "V2", "V3"] },
            "{text}"
        );
    }
    let no_covariances = read_matrix(Input::bytes("m", ".2\n.5 .3\n"), &Reading::default());
    assert_eq!(no_covariances.unwrap().matrix.col(2), [0.5, 0.3, 1.0]);
    for (text, expected) in [
        (".53\n-.20 .49\n", "add a line with the variables' names"),
        (".9\n.2 .8\n.1 .3 .7\n", "add a line with the variables' names"),
        ("b .55\nc .48 .62\nd .40 .35 .71\n", "diagonal is not 1"),
        ("a 0\nb 2 0\nc 3 4 0\n", "distances"),
        ("a,1\nb,.5,1\nc,.2,.4x,1\n", "line 3: `.4x` is no number"),
        ("a,1\nb,.5,1\nc,.2,1\nd,.1,.1,.1,1\n", "line 3 has 2 entries"),
        (",b,a,c\na,1,.5,.2\nb,.5,1,.4\nc,.2,.4,1\n", "different orders"),
    ] {
        let message =
            read_matrix(Input::bytes("m", text), &Reading::default()).unwrap_err().to_string();
        assert!(message.contains(expected), "{text}: {message}");
    }
}

#[test]
fn arrays_are_read_in_either_order() {
    let npy = |fortran: &str, values: [f32; 12]| {
        let header =
            format!("{{'descr': '<f4', 'fortran_order': {fortran}, 'shape': (2, 2, 3), }}\n");
        let start =
            [&b"\x93NUMPY\x01\x00"[..], &[header.len() as u8, 0], header.as_bytes()].concat();
        Input::bytes("a", [start, values.map(f32::to_le_bytes).concat()].concat())
            .into_frame()
            .array()
            .unwrap()
            .unwrap()
    };
    let plain = npy("False", std::array::from_fn(|k| k as f32));
    assert_eq!((plain.shape, plain.values[7]), ([2, 2, 3], 7.0));
    assert_eq!(npy("True", [0., 6., 3., 9., 1., 7., 4., 10., 2., 8., 5., 11.]), plain);
}

proptest! {
    #![proptest_config(Config { cases: 1000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn any_dialect_gives_the_numbers_back(
        seed: u64, m in 3..7usize, n in 8..30usize, comma: bool, quoted: bool, row_names: bool,
        separator in "[,;\t ]", end in "\n|\r\n|\r", title in "(A title\n\n)?",
    ) {
        let values = Seed(seed).stream(0).normal_matrix(m, n).map(|x| (x * 1e4).round() / 100.0 + 0.0);
        let wrap = |cell: String| if quoted || cell.contains(&separator) { format!("\"{cell}\"") } else { cell };
        let line = |name: String, cells: Vec<String>| row_names.then_some(name).into_iter().chain(cells).map(wrap).join(&separator) + &end;
        let number = |x: &f64| x.to_string().replace('.', if comma { "," } else { "." });
        let rows = values.columns().enumerate().map(|(k, row)| line(format!("row {k}"), row.iter().map(number).collect()));
        let text = title + &line("name".into(), (0..m).map(|j| format!("v {j}")).collect()) + &rows.collect::<String>();
        let found = read(&text).map(|rows| rows.observations().clone());
        prop_assert_eq!(found, Ok(values), "{}", text);
    }

    #[test]
    fn no_text_panics(text in "([,;\t \n\r\"]|[0-9]|1\\.|-|−|\\*|\\(|\\)|NA|M|a|é|#|Total){0,60}", transpose: bool) {
        let options = Reading { transpose, ..Reading::default() };
        if let Ok(rows) = read_with(&text, &options) {
            prop_assert!(rows.observations().values().iter().all(|x| !x.is_infinite()));
        }
        if let Ok(found) = read_matrix(Input::bytes("m", &text), &options) {
            prop_assert_eq!(found.names.len(), found.matrix.rows());
        }
    }
}

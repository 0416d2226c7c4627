//! Tables as people save them.

use loglik::table::{Columns, DecimalMark, Hints, Table, TableError};
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

/// The named columns; a name that is a number is a position.
fn read_with(bytes: &[u8], names: &[&str], mut hints: Hints) -> Result<Columns, TableError> {
    hints.wanted = names.iter().map(ToString::to_string).collect();
    let table = Table::open(bytes, &hints)?;
    let position = |name: &str| name.parse::<usize>().ok().filter(|&at| at <= table.headings().len()).map(|at| at - 1);
    let columns: Option<Vec<_>> = names.iter().map(|name| table.find(name).pop().or_else(|| position(name))).collect();
    table.read(&columns.ok_or(TableError::NoNumbers)?, &|_| true)
}

fn read(text: &str, names: &[&str]) -> Result<Columns, TableError> {
    read_with(text.as_bytes(), names, Hints::default())
}

const TWO_COLUMNS: [&str; 24] = [
    "x,y\n1.5,10\n-2.25,20\n3,1200\n",
    "\u{feff}x,y\r\n1.5,10\r\n-2.25,20\r\n3,1200",
    "x,y\r1.5,10\r-2.25,20\r3,1200\r",
    "x;y\n1,5;10\n-2,25;20\n3;1.200\n",
    "sep=;\nx;y\n1.5;10\n-2.25;20\n3;1200\n",
    "x\ty\n1.5\t10\n−2.25\t20\n3\t1 200\n",
    "    x      y\n  1.5     10\n-2.25     20\n    3   1200\n",
    "x y\n1,5 10\n-2,25 20\n3 1200\n",
    "\" X \", \"Y\"\n\"1.5\", \"10\"\n\"-2.25\", \"20\"\n\"3\", \"1,200\"\n",
    "\"x\",\"y\"\n\"1,5\",10\n\"-2,25\",20\n3,1200\n",
    "Trial 7, spring 2020\n\nx,y\n1.5,10\n\n-2.25,20\n,\n3,1200\n\n\n",
    "Trial,\nRows,3\n\nx,y\n1.5,10\n-2.25,20\n3,1200\n",
    "# made by hand\nx,y\n1.5,10\n# checked\n-2.25,20\n3,1200\n",
    "# x y\n1.5 10\n-2.25 20\n3 1200\n",
    "x,y\n(kg),(s)\n1.5,10\n-2.25,20\n3,1200\n",
    "x,y,\n1.5,10,\n-2.25,20,\n3,1200,\n",
    "x,y\n1.5,10,\n-2.25,20,\n3,1200,\n",
    "name,x,y\n\"Lee,\nA \"\"B\"\"\",1.5,10\n5\" nail,-2.25,20\n\"Big\" Jim,3,1200\nTotal,2.25,1230\n",
    "\"x\" \"y\"\n\"1\" 1.5 10\n\"2\" -2.25 20\n\"3\" 3 1200\n",
    "\"\",\"x\",\"y\"\n\"1\",1.5,10\n\"2\",-2.25,20\n\"3\",3,1.2e3\n",
    "| x | y |\n|---|---|\n| 1.5 | 10 |\n| -2.25 | 20 |\n| 3 | 1200 |\n",
    "x,y\nNA,1\n1.5,10\n7,\n-2.25,20\n#N/A,4\n3,1200\n",
    "```csv\nx,y\n1.5,10\n-2.25,20\n3,1200\n```\n",
    "\"a;b\";x;y\n\"c;d\";\"1,5\";10\n\"\";-2,250;20\ne;3,;1200\n",
];

#[test]
fn every_way_of_saving_gives_the_same_columns() {
    let expected = Ok(vec![vec![1.5, -2.25, 3.0], vec![10.0, 20.0, 1200.0]]);
    for text in TWO_COLUMNS {
        assert_eq!(read(text, &["x", "y"]).map(|columns| columns.values), expected, "{text}");
    }
    let wide: Vec<u8> = TWO_COLUMNS[1].encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(read_with(&wide, &["x", "y"], Hints::default()).map(|columns| columns.values), expected);
    let workbook = include_bytes!("../data/two-sheets.xlsx");
    assert_eq!(read_with(workbook, &["x", "y"], Hints::default()).map(|columns| columns.values), expected);
    assert!(matches!(read_with(workbook, &["1"], Hints::default()), Err(TableError::WhichSheet { .. })));
}

#[test]
fn a_lone_column_is_read_with_or_without_a_heading() {
    for text in
        ["1.5\n2\n", "Waiting time\n1,5\n2\n", "Survey of 2020\n\nwait\n1.5\n2", "NA\n1.5\n2\n", "2019 sales\n1.5\n2\n"]
    {
        assert_eq!(read(text, &["1"]).map(|columns| columns.values), Ok(vec![vec![1.5, 2.0]]), "{text}");
    }
    let commas = Hints { decimal: Some(DecimalMark::Comma), ..Hints::default() };
    assert_eq!(read_with(b"1,5\n2,125\n", &["1"], commas).unwrap().values, [[1.5, 2.125]]);
}

#[test]
fn rows_that_are_left_out_are_counted() {
    let columns = read(TWO_COLUMNS[21], &["x", "y"]).unwrap();
    assert_eq!((columns.incomplete_rows, columns.first_incomplete_line, columns.line_of(2)), (3, Some(2), 7));
    assert_eq!(read(TWO_COLUMNS[10], &["x"]).unwrap().blank_lines, 2);
    assert_eq!(read(TWO_COLUMNS[17], &["x"]).unwrap().total_line, Some(6));
}

#[test]
fn doubtful_files_are_refused_with_the_row() {
    let cases = [
        ("x\n1\nabc\n2\n", "row 3 has \"abc\""),
        ("x\nabc\n1\n2\n", "row 2 has \"abc\""),
        ("x\n1.2.3\n4\n5\n", "row 2 has \"1.2.3\""),
        ("x\n1\ninf\n2\n", "row 3 has \"inf\""),
        ("x\n1\n1e999\n", "row 3 has \"1e999\""),
        ("x,y\n1,2\n#DIV/0!,3\n4,5\n", "row 3 has \"#DIV/0!\""),
        ("x,y\n1,5\n2\n3,4\n", "row 3 has 1 cell,"),
        ("x,y\n1,5\n2,5,6\n3,4\n", "row 3 has 3 cells"),
        ("x,y\n1,2\n3,\"4\n5,6\n", "row 3 opens a quotation"),
        ("x\n1,234\n567\n", "\"1,234\" in row 2 is ambiguous"),
        ("x;y\n1.234;1\n567;2\n", "\"1.234\" in row 2 is ambiguous"),
        ("x\n1.5\n2.5\n3,5\n", "\"3,5\" in row 4 does not use"),
        ("x\nabout 2\n3\n4\n", "row 2 has \"about 2\""),
        ("x\n４\n3\n4\n", "row 2 has \"４\""),
        ("x\n", "no rows of numbers"),
    ];
    for (text, expected) in cases {
        let message = read(text, &["x"]).map(|columns| columns.values).expect_err(text).to_string();
        assert!(message.contains(expected), "{text}: {message}");
    }
}

#[test]
fn a_large_file_keeps_its_order_and_its_line_numbers() {
    for label in ["a", "\"a\r\nb\""] {
        let lines_each = label.lines().count();
        let mut text: String = (0..60_000).map(|row| format!("{label},{row}.5\r\n")).collect();
        text.insert_str(0, "name,x\r\n");
        let columns = read(&text, &["x"]).unwrap();
        assert!(columns.values[0].iter().copied().eq((0..60_000).map(|row| f64::from(row) + 0.5)));
        assert_eq!(columns.line_of(59_999), 2 + 59_999 * lines_each);
        let error = read(&(text + "b,oops\r\n"), &["x"]).unwrap_err();
        assert!(matches!(error, TableError::BadCell { line, .. } if line == 2 + 60_000 * lines_each));
    }
}

#[test]
fn files_past_the_limits_are_refused() {
    let long = Hints { bytes: 5 << 30, ..Hints::default() };
    let endless_row = format!("x\n1\n2\n{}\n", "3".repeat(5 << 20));
    for outcome in [read_with(b"x\n1\n", &["x"], long), read(&"1,".repeat(1 << 17), &["1"]), read(&endless_row, &["x"])]
    {
        assert!(matches!(outcome, Err(TableError::TooLarge(_) | TableError::BadCell { line: 4, .. })));
    }
}

/// `LOGLIK_FUZZ_SECONDS=1200` makes it go on for that long.
#[test]
fn mutated_files_are_read_or_refused_and_every_line_is_accounted_for() {
    let seconds = std::env::var("LOGLIK_FUZZ_SECONDS").map_or(0, |seconds| seconds.parse().unwrap());
    let start = std::time::Instant::now();
    let mut random = Xoshiro256PlusPlus::seed_from_u64(6);
    let workbook: &[u8] = include_bytes!("../data/two-sheets.xlsx");
    for round in (0..).take_while(|&round| round < 3000 || start.elapsed().as_secs() < seconds) {
        let seed = TWO_COLUMNS.get(round % (TWO_COLUMNS.len() + 1)).map_or(workbook, |text| text.as_bytes());
        let mut bytes = seed.to_vec();
        for _ in 0..random.random_range(1..5) {
            let alphabet = b"\"\",,;; \t\n\r#`|.-e19x\0\xff";
            let (at, byte) = (random.random_range(0..bytes.len()), alphabet[random.random_range(0..alphabet.len())]);
            match random.random_range(0..3) {
                0 => bytes[at] = byte,
                1 => bytes.insert(at, byte),
                _ => drop(bytes.remove(at)),
            }
        }
        let shown = String::from_utf8_lossy(&bytes);
        let Ok(table) = Table::open(&bytes[..], &Hints::default()) else { continue };
        let above = table.title_lines() + usize::from(table.has_header());
        let Ok(columns) = table.read(&[0], &|_| true) else { continue };
        assert!(columns.values[0].iter().all(|value| value.is_finite()), "{shown}");
        if !bytes.contains(&b'"') && seed != workbook {
            let may_be_a_row = |line: &&str| line.contains(|c: char| c.is_ascii_digit()) && !line.starts_with("```");
            let with_digits = shown.split(['\n', '\r']).filter(may_be_a_row);
            let reported =
                columns.rows() + columns.incomplete_rows + columns.blank_lines + columns.total_line.iter().count();
            assert!(with_digits.count() <= above + reported, "{shown}");
        }
    }
}

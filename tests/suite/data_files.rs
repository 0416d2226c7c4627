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

const TWO_COLUMNS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/data/two-columns");
const WORKBOOK: &[u8] = include_bytes!("../data/two-sheets.xlsx");

/// The same two columns, saved in this way.
fn saved_as(way: &str) -> String {
    std::fs::read_to_string(format!("{TWO_COLUMNS}/{way}.txt")).unwrap()
}

fn every_way_of_saving() -> Vec<String> {
    let files = std::fs::read_dir(TWO_COLUMNS).unwrap();
    let mut texts: Vec<_> = files.map(|file| std::fs::read_to_string(file.unwrap().path()).unwrap()).collect();
    texts.sort();
    texts
}

#[test]
fn every_way_of_saving_gives_the_same_columns() {
    let expected = Ok(vec![vec![1.5, -2.25, 3.0], vec![10.0, 20.0, 1200.0]]);
    for text in &every_way_of_saving() {
        assert_eq!(read(text, &["x", "y"]).map(|columns| columns.values), expected, "{text}");
    }
    let wide: Vec<u8> = saved_as("bom-crlf").encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(read_with(&wide, &["x", "y"], Hints::default()).map(|columns| columns.values), expected);

    assert_eq!(read_with(WORKBOOK, &["x", "y"], Hints::default()).map(|columns| columns.values), expected);
    assert!(matches!(read_with(WORKBOOK, &["1"], Hints::default()), Err(TableError::WhichSheet { .. })));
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
    let columns = read(&saved_as("missing-values"), &["x", "y"]).unwrap();
    assert_eq!((columns.incomplete_rows, columns.first_incomplete_line, columns.line_of(2)), (3, Some(2), 7));
    assert_eq!(read(&saved_as("title-and-gaps"), &["x"]).unwrap().blank_lines, 2);
    assert_eq!(read(&saved_as("labels-and-total"), &["x"]).unwrap().total_line, Some(6));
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
    for outcome in [read_with(b"x\n1\n", &["x"], long), read(&"1,".repeat(1 << 20), &["1"]), read(&endless_row, &["x"])]
    {
        assert!(matches!(outcome, Err(TableError::TooLarge(_) | TableError::BadCell { line: 4, .. })));
    }
}

#[test]
fn a_table_of_twenty_thousand_columns_is_read() {
    let row = |cell: &dyn Fn(usize) -> String| (0..20_000).map(cell).collect::<Vec<_>>().join(",") + "\n";
    let text = row(&|column| format!("c{column}")) + &row(&|column| format!("{column}.5")).repeat(3);
    assert_eq!(read(&text, &["c19999"]).unwrap().values, [[19_999.5; 3]]);
}

#[test]
fn a_workbook_is_held_to_the_sizes_that_it_declares() {
    let declaring = |size: u32| {
        let mut bytes = WORKBOOK.to_vec();
        let directory_entry = bytes.windows(4).rposition(|mark| mark == b"PK\x01\x02").unwrap();
        bytes[directory_entry + 24..][..4].copy_from_slice(&size.to_le_bytes());
        read_with(&bytes, &["x"], Hints::default()).unwrap_err()
    };
    assert!(matches!(declaring(1 << 30), TableError::TooLarge(_)));
    assert!(matches!(declaring(1), TableError::Unreadable(_)));
}

#[test]
fn mutated_files_are_read_or_refused_and_every_line_is_accounted_for() {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(6);
    let texts = every_way_of_saving();
    for seed in texts.iter().map(String::as_bytes).chain([WORKBOOK]).cycle().take(3000) {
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
        crate::invariants::table::check(&bytes);
    }
}

//! Data from a file: its columns are bound to the model's names.

use super::{bad_weight, checked, put_rows, total_size};
use crate::derivation::{Report, Step, Text, Value};
use crate::expr::{Expr, Role, Symbol};
use crate::inference::fit::{Data, Observations, row_symbols, scalar_symbols, shown_float};
use crate::probability::model::Model;
use crate::session::{Failure, Outcome, Request};
use crate::syntax::ast::{ColumnBinding, DataFile};
use crate::table::{Columns, DecimalMark, Hints, Table, TableError};
use crate::text;
use std::io::{Seek, SeekFrom};

const FREQUENCY_NAMES: [&str; 4] = ["count", "counts", "freq", "frequency"];

/// What a `with` clause says.
#[derive(Default)]
struct Bindings<'a> {
    named: Vec<(Symbol, &'a ColumnBinding)>,
    weight: Option<&'a ColumnBinding>,
    hints: Hints,
}

/// Symbols that are read together, each with its column: those of one block.
type Group = Vec<(Symbol, usize)>;

struct Reader<'a> {
    request: &'a Request<'a>,
    model: &'a Model,
    file: &'a DataFile,
    bindings: Bindings<'a>,
}

pub fn data_file(request: &mut Request, file: &DataFile) -> Outcome<Report> {
    let problem = request.problem()?;
    let model = &problem.model;
    let reader = Reader { request, model, file, bindings: bindings(request, model, file)? };
    let mut data = request.state.data.clone().unwrap_or_default();
    let (mut steps, mut accounts) = (Vec::new(), Vec::new());
    let mut opened = Some(reader.open()?);
    for group in opened.as_ref().map_or(Ok(Vec::new()), |(table, _)| reader.groups(table))? {
        let (table, bytes) = opened.take().map_or_else(|| reader.open(), Ok)?;
        accounts.push((block_of(&group[0].0), reader.load(table, bytes, &group, &mut data, &mut steps)?));
    }
    let place = |block: u8, row: usize, cause: Text| match accounts.iter().find(|account| account.0 == block) {
        Some((_, columns)) => reader.failure(text!("in row {}, {}", columns.line_of(row).to_string(), cause)),
        None => request.failure(cause),
    };
    let data = checked(request, model, data, &place)?;
    let missing: usize = accounts.iter().map(|(_, columns)| columns.incomplete_rows).sum();
    let result = Value::object([("n", total_size(model, &data).into()), ("missing", (missing as f64).into())]);
    request.state.data = Some(data);
    Ok(Report::new("Data", steps, result))
}

fn block_of(symbol: &Symbol) -> u8 {
    if let Role::Datum { block } = symbol.role() { block } else { symbol.row_of().unwrap_or_default() }
}

/// For each block, the symbols that a file can give.
fn readable(model: &Model) -> Vec<Vec<Symbol>> {
    let seen_once =
        |block: u8| scalar_symbols(model).into_iter().filter(move |symbol| symbol.role() == Role::Datum { block });
    model
        .blocks
        .iter()
        .map(|block| row_symbols(block).into_iter().rev().chain(seen_once(block.sample.block)).collect())
        .collect()
}

fn bindings<'a>(request: &Request, model: &Model, file: &'a DataFile) -> Outcome<Bindings<'a>> {
    let (mut found, symbols) = (Bindings::default(), readable(model).concat());
    for (at, binding) in file.bindings.iter().enumerate() {
        let name = binding.name.text.as_str();
        if file.bindings[..at].iter().any(|earlier| earlier.name.text.eq_ignore_ascii_case(name)) {
            return Err(Failure::new(binding.name.span, "this is given twice"));
        }
        match (request.state.scope.binding(name).is_some(), name, binding.column.as_str()) {
            (false, "weight" | "weights", _) => found.weight = Some(binding),
            (false, "sheet", sheet) => found.hints.sheet = Some(sheet.into()),
            (false, "decimal", "comma" | ",") => found.hints.decimal = Some(DecimalMark::Comma),
            (false, "decimal", "point" | ".") => found.hints.decimal = Some(DecimalMark::Point),
            (false, "decimal", _) => {
                return Err(Failure::new(binding.column_span, "the decimal mark is `comma` or `point`"));
            }
            _ => {
                let symbol = request.symbol(&binding.name)?;
                if !symbols.contains(&symbol) {
                    let help = "a constant takes its value from a statement of its own, as in `data m = 10`; one that changes from row to row is declared with `given`";
                    return Err(Failure::new(
                        binding.name.span,
                        text!("{} is not a variable that has a column", &symbol),
                    )
                    .with_help(help));
                }
                found.named.push((symbol, binding));
            }
        }
    }
    let unbound = symbols.iter().filter(|symbol| !found.named.iter().any(|named| named.0 == **symbol));
    found.hints.wanted = unbound.map(|symbol| symbol.name().to_string()).collect();
    found
        .hints
        .wanted
        .extend(found.named.iter().map(|named| named.1).chain(found.weight).map(|binding| binding.column.clone()));
    Ok(found)
}

fn column_name(table: &Table, column: usize) -> String {
    match table.headings()[column].text.as_str() {
        "" => format!("column {}", column + 1),
        heading => format!("column \"{heading}\""),
    }
}

fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

impl Reader<'_> {
    fn failure(&self, cause: impl Into<Text>) -> Failure {
        Failure::new(self.file.path_span, text!("\"{}\": {}", self.file.path.as_str(), cause.into()))
    }

    fn refusal(&self, error: TableError) -> Failure {
        self.failure(error.to_string()).with_help(error.help().unwrap_or_default())
    }

    /// The table, and the length of its file.
    fn open(&self) -> Outcome<(Table<'static>, u64)> {
        let mut source = self.request.host.open(&self.file.path).map_err(|error| match error.kind() {
            std::io::ErrorKind::NotFound => self.failure("there is no such file"),
            _ => self.refusal(TableError::Unreadable(error.to_string())),
        })?;
        // A pipe has no length, and progress then has no total.
        let bytes = source.seek(SeekFrom::End(0)).and_then(|bytes| source.rewind().map(|()| bytes)).unwrap_or(0);
        Ok((
            Table::open(source, &Hints { bytes, ..self.bindings.hints.clone() })
                .map_err(|error| self.refusal(error))?,
            bytes,
        ))
    }

    fn contents(&self, table: &Table) -> String {
        let named: Vec<String> = table
            .headings()
            .iter()
            .filter(|heading| !heading.text.is_empty())
            .map(|heading| format!("\"{}\"", heading.text))
            .collect();
        match named.len() {
            0 => format!("it has {} and no header", counted(table.headings().len(), "column")),
            1..=12 => format!("its columns are {}", named.join(", ")),
            _ => format!("its columns are {}, ...", named[..12].join(", ")),
        }
    }

    fn by_name(&self, table: &Table, name: &str) -> Outcome<Option<usize>> {
        match table.find(name)[..] {
            [first, second, ..] => {
                let cause = format!("columns {} and {} are both called \"{name}\"", first + 1, second + 1);
                Err(self.failure(cause).with_help(format!("name one by its number, as in `with x = {}`", first + 1)))
            }
            ref found => Ok(found.first().copied()),
        }
    }

    fn bound(&self, table: &Table, binding: &ColumnBinding) -> Outcome<usize> {
        let numbered =
            binding.column.parse::<usize>().ok().filter(|number| (1..=table.headings().len()).contains(number));
        self.by_name(table, &binding.column)?.or(numbered.map(|number| number - 1)).ok_or_else(|| {
            let failure = self.failure(format!("there is no column \"{}\"; {}", binding.column, self.contents(table)));
            Failure { span: binding.column_span, ..failure }
        })
    }

    /// A block none of whose names is found is left for another statement.
    fn groups(&self, table: &Table) -> Outcome<Vec<Group>> {
        let (blocks, mut groups, mut lacking) = (readable(self.model), Vec::<Group>::new(), None);
        for symbols in &blocks {
            let mut group = Group::new();
            for symbol in symbols {
                let column = match self.bindings.named.iter().find(|named| named.0 == *symbol) {
                    Some((_, binding)) => Some(self.bound(table, binding)?),
                    None => self.by_name(table, symbol.name())?,
                };
                group.extend(column.map(|column| (symbol.clone(), column)));
            }
            let is_design = group.iter().all(|(symbol, _)| !symbol.is_data());
            let mut needed = symbols.iter().filter(|symbol| group.is_empty() || !is_design || !symbol.is_data());
            if !group.is_empty() || blocks.len() == 1 {
                lacking = lacking.or(needed.find(|symbol| !group.iter().any(|own| own.0 == **symbol)));
            }
            groups.extend((!group.is_empty()).then_some(group));
        }
        let weight = self.bindings.weight.map(|binding| self.bound(table, binding)).transpose()?;
        let is_candidate = |&column: &usize| {
            let heading = &table.headings()[column];
            heading.is_numeric && Some(column) != weight && (!heading.text.is_empty() || !table.has_header())
        };
        let candidates: Vec<usize> = (0..table.headings().len()).filter(is_candidate).collect();
        let all = blocks.concat();
        match (lacking.or(all.first().filter(|_| groups.is_empty())), &all[..], &candidates[..]) {
            (_, [], _) => Err(self
                .request
                .failure("the model has no variable for a file to give")
                .with_help("give its constants, as in `data a = 3`")),
            (None, ..) => Ok(groups),
            (_, [lone], [column]) => Ok(vec![vec![(lone.clone(), *column)]]),
            (Some(symbol), ..) => {
                let example = candidates.first().map_or(String::from("1"), |&column| {
                    match table.headings()[column].text.as_str() {
                        "" => (column + 1).to_string(),
                        heading => format!("\"{heading}\""),
                    }
                });
                let may_be_decimal = !table.has_header() && table.headings().len() == 2;
                let or_else = if may_be_decimal {
                    "; if it is one column with decimal commas, add `with decimal = comma`"
                } else {
                    ""
                };
                let failure = self.failure(text!("no column is named {}; {}", symbol, self.contents(table)));
                Err(failure.with_help(format!("say which to use, as in `with {} = {example}`{or_else}", symbol.name())))
            }
        }
    }

    /// Reads one block's columns into the data, and gives the account of the rows.
    fn load(
        &self,
        table: Table,
        bytes: u64,
        group: &Group,
        data: &mut Data,
        steps: &mut Vec<Step>,
    ) -> Outcome<Columns> {
        let weight = self.bindings.weight.map(|binding| self.bound(&table, binding)).transpose()?;
        let wanted: Vec<usize> = group.iter().map(|(_, column)| *column).chain(weight).collect();
        if let Some(at) = (0..wanted.len()).find(|&at| wanted[..at].contains(&wanted[at])) {
            return Err(self.failure(format!("{} is used for two things", column_name(&table, wanted[at]))));
        }
        let mut sources: Vec<Text> =
            group.iter().map(|(symbol, column)| text!("{} from {}", symbol, column_name(&table, *column))).collect();
        sources.extend(weight.map(|column| format!("the weights from {}", column_name(&table, column)).into()));
        let sheet = table.sheet.as_ref().map_or(String::new(), |sheet| format!(" (sheet \"{sheet}\")"));
        let title_lines = table.title_lines();
        let unused = FREQUENCY_NAMES
            .iter()
            .flat_map(|name| table.find(name))
            .find(|column| weight.is_none() && !wanted.contains(column));
        let reminder = unused.map(|column| {
            let heading = &table.headings()[column].text;
            let advice = format!("If it counts how often each row was seen, add `with weight = \"{heading}\"`.");
            format!("Column \"{heading}\" is not used. {advice}")
        });
        let proceed = |read: u64| {
            self.request.host.progress("Reading", read.min(bytes), bytes);
            !self.request.budget.is_interrupted()
        };
        let mut columns = table.read(&wanted, &proceed).map_err(|error| self.refusal(error))?;
        let (count, mut values) = (columns.rows(), std::mem::take(&mut columns.values));
        let weights = weight.and_then(|_| values.pop());
        if let Some((row, cause)) = weights.as_deref().and_then(bad_weight) {
            return Err(self.failure(text!("in row {}, {}", columns.line_of(row).to_string(), cause)));
        } else if count == 0 {
            return Err(self.failure("every row has a missing value in the columns that are used"));
        }
        let named = group.iter().map(|(symbol, _)| symbol.clone()).zip(values);
        let (rows, once): (Vec<_>, Vec<_>) = named.partition(|(symbol, _)| symbol.row_of().is_some());
        for (symbol, values) in once {
            let [value] = values[..] else {
                return Err(self.failure(text!("it has {}, but {} is seen once", counted(count, "row"), &symbol)));
            };
            data.set_scalar(
                &symbol,
                num_rational::BigRational::from_float(value)
                    .map_or(Expr::undefined(), |exact| Expr::number(exact.into())),
            );
        }
        let rows = Observations::new(block_of(&group[0].0), rows, weights);
        let total = if weight.is_some() {
            text!(" They stand for {} observations.", shown_float(rows.size()))
        } else {
            Text::default()
        };
        let read = text!(
            "Read {} of \"{}\"{}, with {}.{}",
            counted(count, "row"),
            self.file.path.as_str(),
            sheet,
            Text::listing(sources),
            total
        );
        steps.push(Step::say(read).answer());
        steps.extend(account(&columns, title_lines).map(|account| Step::say(account).answer()));
        steps.extend(reminder.map(|reminder| Step::say(reminder).answer()));
        if !rows.columns.is_empty() {
            put_rows(data, self.model, rows);
        }
        Ok(columns)
    }
}

/// All that was passed over or taken for granted.
fn account(columns: &Columns, title_lines: usize) -> Option<Text> {
    let left_out: Vec<String> = [
        columns.first_incomplete_line.map(|line| match columns.incomplete_rows {
            1 => format!("1 row with a missing value (row {line})"),
            count => format!("{count} rows with a missing value (the first is row {line})"),
        }),
        (title_lines > 0).then(|| format!("{} of text above the data", counted(title_lines, "line"))),
        (columns.blank_lines > 0).then(|| counted(columns.blank_lines, "blank or comment line")),
        columns.total_line.map(|line| format!("row {line}, which is labelled as a total")),
    ]
    .into_iter()
    .flatten()
    .collect();
    let commas = "Commas are read as decimal marks.";
    match (left_out.is_empty(), columns.has_decimal_commas) {
        (true, has_commas) => has_commas.then(|| commas.into()),
        (false, false) => Some(text!("Left out: {}.", Text::listing(left_out))),
        (false, true) => Some(text!("Left out: {}. {}", Text::listing(left_out), commas)),
    }
}

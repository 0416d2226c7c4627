//! The named distributions. Each is a model in the language, and is parsed only when it is used.

const FILE: &str = include_str!("distributions.lik");

/// The families that take any number of probabilities, whose models are written out on demand.
pub const MULTINOMIAL: &str = "Multinomial";
const CATEGORICAL: &str = "Categorical";

/// Other spellings of a keyword. They apply where a family has the second and not the first.
const KEYWORD_SPELLINGS: &[(&str, &str)] = &[
    ("var", "variance"),
    ("sigma2", "variance"),
    ("sigma", "sd"),
    ("std", "sd"),
    ("sdlog", "sd"),
    ("meanlog", "mu"),
    ("mu", "mean"),
    ("mu", "location"),
    ("loc", "location"),
    ("prob", "p"),
    ("n", "trials"),
    ("size", "trials"),
    ("size", "r"),
    ("min", "a"),
    ("max", "b"),
    ("shape1", "a"),
    ("shape2", "b"),
    ("nu", "df"),
];

/// One way to give a family its arguments.
#[derive(Clone, Debug)]
pub struct Entry {
    pub family: &'static str,
    /// A model statement, whose parameters are the keywords.
    pub model: String,
}

impl Entry {
    pub fn keywords(&self) -> Vec<&str> {
        let listed = self.model.split_once(';').and_then(|(_, rest)| rest.split_once(')'));
        listed.map_or(Vec::new(), |(keywords, _)| keywords.split(',').map(str::trim_start).collect())
    }

    /// The place of the keyword among the arguments.
    pub fn position_of(&self, keyword: &str) -> Option<usize> {
        let keywords = self.keywords();
        let respelt = KEYWORD_SPELLINGS.iter().filter(|(written, _)| *written == keyword).map(|(_, meant)| *meant);
        [keyword].into_iter().chain(respelt).find_map(|wanted| keywords.iter().position(|own| *own == wanted))
    }

    /// `Gamma(shape = ..., scale = ...)`
    pub fn usage_by_keyword(&self) -> String {
        format!("{}({} = ...)", self.family, self.keywords().join(" = ..., "))
    }

    /// `Gamma(shape, rate)`
    pub fn usage(&self) -> String {
        format!("{}({})", self.family, self.keywords().join(", "))
    }
}

/// Each line's family, and all of the line.
fn lines() -> impl Iterator<Item = (&'static str, &'static str)> {
    FILE.split('\n').filter(|line| line.starts_with('p')).filter_map(|line| {
        let named = line.get("pdf ".len()..)?;
        Some((&named[..named.bytes().position(|byte| byte == b'(')?], line))
    })
}

/// A line's model, and the other names of its family.
fn parts(line: &'static str) -> (&'static str, impl Iterator<Item = &'static str>) {
    let (model, aliases) = line.split_at(memchr::memrchr(b'#', line.as_bytes()).unwrap_or(line.len()));
    (model.trim_end(), aliases.split([',', '#', ' ']).filter(|alias| !alias.is_empty()))
}

/// The main name of each family.
pub fn family_names() -> impl Iterator<Item = &'static str> {
    let mut names: Vec<&str> = lines().map(|(family, ..)| family).collect();
    names.dedup();
    names.into_iter().chain([MULTINOMIAL, CATEGORICAL])
}

pub fn aliases(family: &str) -> impl Iterator<Item = &'static str> {
    let unlisted = [(MULTINOMIAL, "# Mult, Multi"), (CATEGORICAL, "# Cat")];
    lines().chain(unlisted).find(|(own, _)| *own == family).into_iter().flat_map(|(_, line)| parts(line).1)
}

/// The main name of the family that is written so.
pub fn family_named(written: &str) -> Option<&'static str> {
    let written = written.replace('_', "");
    let is_meant = |name: &str| name.eq_ignore_ascii_case(&written);
    let listed =
        lines().find(|(family, _)| is_meant(family)).or_else(|| lines().find(|(_, line)| parts(line).1.any(is_meant)));
    listed.map(|(family, ..)| family).or_else(|| {
        [MULTINOMIAL, CATEGORICAL].into_iter().find(|family| is_meant(family) || aliases(family).any(is_meant))
    })
}

/// The family's parametrisations, the usual one first. `arguments` matters only where any number may be given.
pub fn entries(family: &'static str, arguments: usize) -> Vec<Entry> {
    let models = match family {
        MULTINOMIAL => vec![multinomial(arguments.max(3) - 1)],
        CATEGORICAL => vec![categorical(arguments.max(2))],
        _ => lines()
            .skip_while(|(own, _)| *own != family)
            .take_while(|(own, _)| *own == family)
            .map(|(_, line)| parts(line).0.to_string())
            .collect(),
    };
    models.into_iter().map(|model| Entry { family, model }).collect()
}

fn joined(count: usize, separator: &str, item: impl Fn(usize) -> String) -> String {
    (1..=count).map(item).collect::<Vec<_>>().join(separator)
}

fn probabilities(cells: usize) -> (String, String) {
    let (positive, total) = (joined(cells, ", ", |i| format!("p{i} > 0")), joined(cells, " + ", |i| format!("p{i}")));
    (joined(cells, ", ", |i| format!("p{i}")), format!("{positive}, {total} = 1"))
}

fn multinomial(cells: usize) -> String {
    let (names, space) = probabilities(cells);

    let range = |i| {
        if i < cells {
            format!("x{i} in {{0, 1, ..., {}}}", trials_left_for(i))
        } else {
            format!("x{i} = {}", trials_left_for(i))
        }
    };
    format!(
        "pmf f({}; trials, {names}) = trials!/({}) {} for {} where trials in {{1, 2, ...}}, {space}",
        joined(cells, ", ", |i| format!("x{i}")),
        joined(cells, " ", |i| format!("x{i}!")),
        joined(cells, " ", |i| format!("p{i}^x{i}")),
        joined(cells, ", ", range),
    )
}

/// The multinomial coefficient as binomial ones, for a total whose factorial would be a huge number.
pub fn multinomial_by_stages(cells: usize) -> String {
    let choose = |cell: usize| format!("binom({}, x{cell})", trials_left_for(cell));
    format!("{} {}", joined(cells - 1, " ", choose), joined(cells, " ", |i| format!("p{i}^x{i}")))
}

fn trials_left_for(cell: usize) -> String {
    format!("trials{}", joined(cell - 1, "", |i| format!(" - x{i}")))
}

fn categorical(cells: usize) -> String {
    let (names, space) = probabilities(cells);
    let cases = joined(cells, ", ", |i| format!("p{i} if x = {i}"));
    format!("pmf f(x; {names}) = cases({cases}) for x in {{{}}} where {space}", joined(cells, ", ", |i| i.to_string()))
}

//! The words that the language keeps for itself, and the nearest word to a misspelt one.

/// The words that can begin a statement.
pub const COMMAND_WORDS: &[&str] = &[
    "pdf",
    "pmf",
    "cdf",
    "derive",
    "likelihood",
    "loglik",
    "sufficient",
    "score",
    "hessian",
    "mle",
    "information",
    "crlb",
    "asymptotic",
    "minimal",
    "complete",
    "ancillary",
    "conditional",
    "estimate",
    "estimator",
    "umvue",
    "moments",
    "distribution",
    "solve",
    "minimise",
    "interval",
    "compare",
    "check",
    "data",
    "fit",
    "test",
    "simulate",
    "plot",
    "help",
    "distributions",
];

/// The words that begin a clause of a model.
pub const CLAUSE_WORDS: &[&str] =
    &["for", "where", "known", "given", "size", "once", "truncated", "censored", "also", "propto"];

const CONNECTIVES: &[&str] = &["and", "or", "not", "in", "if", "otherwise", "else", "elsewhere", "iid"];

/// The letters that number the observations.
pub const INDICES: [&str; 2] = ["i", "j"];

/// The `t` of `t_i`.
pub fn without_index(name: &str) -> Option<&str> {
    name.rsplit_once('_').filter(|(_, index)| INDICES.contains(index)).map(|(stem, _)| stem)
}

/// Whether the word can never be a name.
pub fn is_reserved(word: &str) -> bool {
    CLAUSE_WORDS.contains(&word) || CONNECTIVES.contains(&word)
}

/// The command that a word names, in any accepted spelling.
pub fn command_named(word: &str) -> Option<&'static str> {
    match word {
        "minimize" => Some("minimise"),
        "loglikelihood" => Some("loglik"),
        "mvue" | "MVUE" | "UMVUE" => Some("umvue"),
        "PDF" => Some("pdf"),
        "PMF" => Some("pmf"),
        "CDF" => Some("cdf"),
        "MLE" => Some("mle"),
        "CRLB" => Some("crlb"),
        _ => COMMAND_WORDS.iter().copied().find(|command| *command == word),
    }
}

/// The candidate that a misspelt word most likely meant, if any is close.
pub fn nearest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let word = word.to_lowercase();
    let allowed = match word.chars().count() {
        0..=2 => 0,
        3..=5 => 1,
        6..=40 => 2,
        _ => return None,
    };
    candidates
        .into_iter()
        .map(|candidate| (strsim::osa_distance(&word, &candidate.to_lowercase()), candidate))
        .filter(|(distance, _)| *distance <= allowed)
        .min_by_key(|(distance, _)| *distance)
        .map(|(_, candidate)| candidate)
}

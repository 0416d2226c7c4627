//! What is left of a report at the chosen amount of working.

use super::Steps;
use super::notation::is_logical;
use crate::derivation::plot::Plot;
use crate::derivation::{Body, Form, Link, Report, Span, Status, Step, Table, Text, Weight};
use std::borrow::Cow;

/// The mark of a step that could be evaluated at no point.
const UNCHECKED: &str = "(not checked numerically)";

pub struct SectionView<'a> {
    pub title: &'a Text,
    pub steps: Vec<StepView<'a>>,
}

pub struct StepView<'a> {
    pub step: &'a Step,
    pub reason: Option<&'a Text>,
    pub body: BodyView<'a>,
    /// The condition, and the mark of an unchecked step.
    pub remark: Cow<'a, Text>,
}

pub enum BodyView<'a> {
    Empty,
    /// Each chain starts a line, and all are aligned at their first links.
    Chains(Vec<Chain<'a>>),
    Table(&'a Table),
    Plot(&'a Plot),
    Code(&'a str),
}

pub struct Chain<'a> {
    pub first: &'a Form,
    pub links: Vec<(Link, &'a Form)>,
}

pub fn sections(report: &Report, steps: Steps) -> impl Iterator<Item = SectionView<'_>> {
    let least = match steps {
        Steps::Full => Weight::Detail,
        Steps::Brief => Weight::Working,
        Steps::None => Weight::Answer,
    };
    let sections = report.sections.iter().map(move |section| {
        let shown = section.steps.iter().filter(|step| step.weight >= least);
        SectionView { title: &section.title, steps: shown.map(|step| StepView::of(step, steps)).collect() }
    });
    sections.filter(|section| !section.steps.is_empty())
}

impl<'a> StepView<'a> {
    fn of(step: &'a Step, steps: Steps) -> Self {
        let chain = |first, links| Chain::of(first, links, steps != Steps::Full);
        let body = match &step.body {
            Body::Empty => BodyView::Empty,
            Body::Chain(first, links) => BodyView::Chains(vec![chain(first, links)]),
            Body::Lines(lines) => BodyView::Chains(lines.iter().map(|line| chain(line, &[])).collect()),
            Body::Table(table) => BodyView::Table(table),
            Body::Plot(plot) => BodyView::Plot(plot),
            Body::Code(code) => BodyView::Code(code),
        };
        let loses_reason = steps == Steps::None && matches!(body, BodyView::Chains(_));
        let mut remark = Cow::Borrowed(&step.condition);
        if matches!(step.condition.0.first(), Some(Span::Math(_))) {
            remark = Cow::Owned(Text::from("provided ").then(&step.condition));
        }
        if step.status == Status::Unchecked {
            let gap = if remark.is_empty() { "" } else { " " };
            remark = Cow::Owned(remark.into_owned().then(gap).then(UNCHECKED));
        }
        Self { step, reason: Some(&step.reason).filter(|reason| !reason.is_empty() && !loses_reason), body, remark }
    }

    pub fn is_answer(&self) -> bool {
        self.step.weight == Weight::Answer
    }
}

impl<'a> Chain<'a> {
    fn of(first: &'a Form, links: &'a [(Link, Form)], keeps_only_ends: bool) -> Self {
        // A relation at the head joins the chain, so that it is aligned with it.
        let (first, inner) = match first {
            Form::Relation(left, inner) if !links.iter().any(|(link, _)| is_logical(*link)) => (&**left, &inner[..]),
            _ => (first, &[][..]),
        };
        let all: Vec<_> = inner.iter().chain(links).map(|(link, form)| (*link, form)).collect();
        let is_passed_over = |index: usize| {
            let link = all[index].0;
            let is_named = matches!(all[index].1, Form::Label(_) | Form::Apply(..));
            matches!(link, Link::EQUALS | Link::Iff)
                && !is_named
                && all.get(index + 1).is_some_and(|(next, _)| *next == link)
        };
        let kept = (0..all.len()).filter(|&index| !(keeps_only_ends && is_passed_over(index)));
        Self { first, links: kept.map(|index| all[index]).collect() }
    }

    pub fn is_logical(&self) -> bool {
        self.links.first().is_some_and(|(link, _)| is_logical(*link))
    }
}

//! Matching arguments to a signature, and reading them as names, numbers, colours and transitions.

use irloom::{Color, Decimal};

use crate::story::common::language::Mistake;
use crate::story::common::text::{clean_name, trim};
use crate::story::input::{Argument, Language};
use crate::story::vnast::attributes::{LONGEST_SIDE, Subject, Transition};
use crate::story::vnast::messages::{BAD_COLOR, BAD_VALUE, MISSING_ARGUMENT, SURPLUS_ARGUMENT, UNKNOWN_PARAMETER};
use crate::story::vnast::vocabulary::{self, Arity, COLORS, Signature, TRANSITIONS, TransitionCall, Word};

/// Which parameters take values without a name.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Positional {
    First,
    All,
}

/// The values of each parameter. One that is required has at least one.
pub(super) struct Bound<'a> {
    /// The command or call, as the writer spelled it.
    pub(super) name: &'a str,
    language: Language,
    parameters: &'static [(Word, Arity)],
    values: Vec<Vec<&'a Argument>>,
}

pub(super) fn bind<'a, K>(
    signature: &Signature<K>,
    name: &'a str,
    arguments: &'a [Argument],
    positional: Positional,
    language: Language,
) -> Result<Bound<'a>, Mistake> {
    let parameters = signature.parameters;
    let mut bound = Bound { name, language, parameters, values: vec![Vec::new(); parameters.len()] };
    for (position, argument) in arguments.iter().enumerate() {
        let index = match &argument.key {
            Some(key) => parameters.iter().position(|(word, _)| word.is(key)).ok_or_else(|| {
                let near = language.suggestion(key, parameters.iter().flat_map(|(word, _)| word.spellings()));
                UNKNOWN_PARAMETER.with(language, &[&name, key, &near])
            })?,
            None if positional == Positional::All => position,
            None => 0,
        };
        match bound.values.get_mut(index).filter(|values| values.is_empty() || parameters[index].1 == Arity::Many) {
            Some(values) => values.push(argument),
            None => return Err(SURPLUS_ARGUMENT.with(language, &[&name, &argument.text])),
        }
    }
    match (0..parameters.len()).find(|&index| bound.values[index].is_empty() && parameters[index].1 != Arity::Optional)
    {
        Some(index) => Err(bound.missing(index)),
        None => Ok(bound),
    }
}

impl<'a> Bound<'a> {
    pub(super) fn missing(&self, index: usize) -> Mistake {
        MISSING_ARGUMENT.with(self.language, &[&self.name, &self.parameters[index].0.in_language(self.language)])
    }

    pub(super) fn refusal(&self, argument: &Argument, expected: impl IntoIterator<Item = &'static str>) -> Mistake {
        let shown = if argument.call.is_empty() { argument.text.clone() } else { format!("{}(…)", argument.text) };
        BAD_VALUE.with(self.language, &[&self.name, &shown, &self.language.suggestion(&argument.text, expected)])
    }

    pub(super) fn get(&self, index: usize) -> Option<&'a Argument> {
        self.values[index].first().copied()
    }

    fn plain(&self, argument: &'a Argument) -> Result<&'a str, Mistake> {
        let is_text = argument.call.is_empty() && !trim(&argument.text).is_empty();
        if is_text { Ok(&argument.text) } else { Err(self.refusal(argument, [])) }
    }

    pub(super) fn text(&self, index: usize) -> Result<Option<&'a str>, Mistake> {
        self.get(index).map(|argument| self.plain(argument)).transpose()
    }

    /// The name that a required parameter gives.
    pub(super) fn required(&self, index: usize) -> Result<String, Mistake> {
        self.text(index)?.map(clean_name).ok_or_else(|| self.missing(index))
    }

    pub(super) fn subjects(&self, index: usize) -> Result<Vec<Subject>, Mistake> {
        let state = |state: &'a Argument| match &state.key {
            Some(key) => Err(UNKNOWN_PARAMETER.with(self.language, &[&self.name, key, &""])),
            None => self.plain(state).map(clean_name),
        };
        let subject = |argument: &&'a Argument| match clean_name(&argument.text) {
            name if name.is_empty() => Err(self.refusal(argument, [])),
            name => Ok(Subject { name, states: argument.call.iter().map(state).collect::<Result<_, _>>()? }),
        };
        self.values[index].iter().map(subject).collect()
    }

    /// Whether it is the second of two values, of which the first is the default.
    pub(super) fn is_second(&self, index: usize, values: [Word; 2]) -> Result<bool, Mistake> {
        let Some(argument) = self.get(index) else { return Ok(false) };
        let position = values.iter().position(|value| value.is_value(&argument.text));
        position
            .map(|position| position == 1)
            .ok_or_else(|| self.refusal(argument, values.into_iter().flat_map(Word::spellings)))
    }

    pub(super) fn number_of(&self, argument: &'a Argument) -> Result<Decimal, Mistake> {
        self.plain(argument)?.parse().map_err(|_| self.refusal(argument, []))
    }

    pub(super) fn number(&self, index: usize, default: Decimal) -> Result<Decimal, Mistake> {
        self.get(index).map_or(Ok(default), |argument| self.number_of(argument))
    }

    pub(super) fn size(&self, index: usize) -> Result<Option<(u32, u32)>, Mistake> {
        self.get(index).map(|argument| parse_size(&argument.text).ok_or_else(|| self.refusal(argument, []))).transpose()
    }

    pub(super) fn transition(&self, index: usize, default: &str) -> Result<Option<Transition>, Mistake> {
        let Some(call) = self.get(index) else { return Ok(Some(Transition::new(default))) };
        let signature = vocabulary::find(TRANSITIONS, &call.text);
        let signature = signature.ok_or_else(|| self.refusal(call, vocabulary::names(TRANSITIONS)))?;
        let inner = bind(signature, &call.text, &call.call, Positional::First, self.language)?;
        Ok(match signature.kind {
            TransitionCall::Instant => None,
            TransitionCall::Backend => {
                let effect = inner.required(0)?.replace(char::is_control, " ");
                Some(Transition { effect, backend: Some(inner.required(1)?) })
            }
        })
    }
}

/// Reads `1920*1080` or `1920x1080`.
pub(crate) fn parse_size(text: &str) -> Option<(u32, u32)> {
    let side = |digits: &str| digits.trim().parse().ok().filter(|side| (1..=LONGEST_SIDE).contains(side));
    let (width, height) = text.split_once(['*', 'x', 'X', '×', ','])?;
    side(width).zip(side(height))
}

pub(super) fn parse_color(text: &str, language: Language) -> Result<String, Mistake> {
    let named = COLORS.iter().find(|(name, _)| name.is_value(text)).map(|&(_, value)| value);
    named.unwrap_or(text).parse::<Color>().map(|color| color.to_string()).map_err(|_| {
        BAD_COLOR
            .with(language, &[&text, &language.suggestion(text, COLORS.iter().flat_map(|(name, _)| name.spellings()))])
    })
}

//! Matching arguments to a signature, and reading them as names, numbers, colours and transitions.

use irloom::{Color, Decimal};

use crate::story::common::language::Mistake;
use crate::story::common::prose::{COLONS, COMMAS, is_among};
use crate::story::common::text::{MEDIA_MARK, clean_name, is_space, narrowed, trim};
use crate::story::input::command_syntax::parse_arguments;
use crate::story::input::{Argument, Language};
use crate::story::vnast::attributes::{LONGEST_SIDE, Side, Subject, Transition, check_seconds};
use crate::story::vnast::likeness::near_miss;
use crate::story::vnast::messages::{
    BAD_COLOR, BAD_VALUE, MISSING_ARGUMENT, OUT_OF_RANGE, SURPLUS_ARGUMENT, UNKNOWN_PARAMETER,
};
use crate::story::vnast::vocabulary::{self, Arity, COLORS, SIDES, Signature, TRANSITIONS, TransitionCall, Verb, Word};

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

/// The arguments, if the first is a title whose punctuation must not be read as that of a command, as in
/// `[Section: Part 2: Rain (again)]`. `read` is how they read otherwise.
pub(super) fn with_whole_first_value(
    signature: &Signature<Verb>,
    text: &str,
    read: Option<&[Argument]>,
) -> Option<Vec<Argument>> {
    use Verb::*;

    let is_key = |key: &str| signature.parameters.iter().any(|(word, _)| word.is(key));
    let is_sound = read.is_some_and(|read| {
        let is_plain = |(position, argument): (usize, &Argument)| {
            argument.call.is_empty() && argument.key.as_deref().map_or(position == 0, is_key)
        };
        read.iter().enumerate().all(is_plain)
    });
    if is_sound
        || !matches!(
            signature.kind,
            Function | Call | TailCall | Label | Jump | Select | Music | Sound | HideImage | End | Title | Author
        )
    {
        return None;
    }
    // The title ends before what is, or is nearly, the name of a parameter.
    let keys = || signature.parameters.iter().flat_map(|(word, _)| word.spellings());
    let end = text.match_indices(['=', '＝', ':', '：']).find_map(|(at, mark)| {
        let before = text[..at].trim_end_matches(is_space);
        let key =
            before.rsplit(|c| is_space(c) || COMMAS.contains(&c) || COLONS.contains(&c)).next().unwrap_or_default();
        (!mark.starts_with(COLONS) || is_key(key) || near_miss(key, keys()).is_some()).then(|| before.len() - key.len())
    });
    let (title, rest) = text.split_at(end.unwrap_or(text.len()));
    let title = title.trim_end_matches(|c| is_space(c) || COMMAS.contains(&c));
    // `[Select: tea, loop]` has lost the name of a parameter.
    let has_stray_value = signature.kind == Select && title.contains(COMMAS) && !title.ends_with(['?', '？']);
    let is_balanced = title.matches(['(', '（']).count() == title.matches([')', '）']).count();
    if title.is_empty() || has_stray_value || !is_balanced || title.contains(MEDIA_MARK) {
        return None;
    }
    Some([vec![Argument { text: title.to_owned(), ..Argument::default() }], parse_arguments(rest, &[])?].concat())
}

/// The arguments of a call of numbers, which spaces part as commas do.
pub(super) fn parted_at_spaces(arguments: &[Argument]) -> Vec<Argument> {
    let mut parted = Vec::new();
    for argument in arguments {
        let mut words = argument.text.split(is_space).filter(|word| !word.is_empty());
        parted.push(Argument { text: words.next().unwrap_or_default().to_owned(), ..argument.clone() });
        parted.extend(words.map(|word| Argument { text: word.to_owned(), ..Argument::default() }));
    }
    parted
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

    fn plain<'t>(&self, argument: &'t Argument) -> Result<&'t str, Mistake> {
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
        let position = values.iter().position(|value| value.is(&argument.text));
        position
            .map(|position| position == 1)
            .ok_or_else(|| self.refusal(argument, values.into_iter().flat_map(Word::spellings)))
    }

    pub(super) fn number_of(&self, argument: &Argument) -> Result<Decimal, Mistake> {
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
        // `fade 2` is `fade(2)`.
        let (name, time) = call.text.split_once(is_space).unwrap_or((&call.text, ""));
        let time = (!time.is_empty()).then(|| Argument { text: time.to_owned(), ..Argument::default() });
        let arguments = [time.as_slice(), &call.call].concat();
        let signature = vocabulary::find(TRANSITIONS, name);
        let signature = signature.ok_or_else(|| self.refusal(call, vocabulary::names(TRANSITIONS)))?;
        let inner = bind(signature, name, &arguments, Positional::First, self.language)?;
        Ok(match signature.kind {
            TransitionCall::Instant => None,
            TransitionCall::Backend => {
                let effect = inner.required(0)?.replace(char::is_control, " ");
                Some(Transition { backend: Some(inner.required(1)?), ..Transition::new(&effect) })
            }
            _ => {
                let effect = signature.name.in_language(Language::English).to_lowercase();
                let time = inner.seconds(0)?.map(|seconds| format!("({seconds})"));
                Some(Transition::new(&(effect + &time.unwrap_or_default())))
            }
        })
    }

    /// A time, with or without its unit.
    pub(super) fn seconds(&self, index: usize) -> Result<Option<Decimal>, Mistake> {
        let Some(argument) = self.get(index) else { return Ok(None) };
        let text: String = self.plain(argument)?.chars().map(narrowed).collect();
        let (number, unit) = text.split_at(text.find(|c: char| !c.is_ascii_digit() && c != '.').unwrap_or(text.len()));
        let is_in_seconds = trim(unit).is_empty() || is_among(trim(unit), "s sec secs second seconds 秒 秒钟 秒鐘");
        let seconds = number.parse().ok().filter(|_| is_in_seconds).ok_or_else(|| self.refusal(argument, []))?;
        check_seconds(seconds).map_err(|fault| OUT_OF_RANGE.with(self.language, &[&self.name, &fault.message]))?;
        Ok(Some(seconds))
    }

    pub(super) fn side(&self, index: usize) -> Result<Option<Side>, Mistake> {
        let Some(argument) = self.get(index) else { return Ok(None) };
        match SIDES.iter().find(|(word, _)| word.is(&argument.text)) {
            Some(&(_, side)) => Ok(Some(side)),
            None => Err(self.refusal(argument, SIDES.iter().flat_map(|(word, _)| word.spellings()))),
        }
    }
}

/// Reads `1920*1080` or `1920x1080`.
pub(crate) fn parse_size(text: &str) -> Option<(u32, u32)> {
    let side = |digits: &str| digits.trim().parse().ok().filter(|side| (1..=LONGEST_SIDE).contains(side));
    let (width, height) = text.split_once(['*', 'x', 'X', '×', ','])?;
    side(width).zip(side(height))
}

pub(super) fn parse_color(text: &str, language: Language) -> Result<String, Mistake> {
    let named = COLORS.iter().find(|(name, _)| name.is(text)).map(|&(_, value)| value);
    named.unwrap_or(text).parse::<Color>().map(|color| color.to_string()).map_err(|_| {
        BAD_COLOR
            .with(language, &[&text, &language.suggestion(text, COLORS.iter().flat_map(|(name, _)| name.spellings()))])
    })
}

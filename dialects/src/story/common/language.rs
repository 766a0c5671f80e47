//! Messages in the writer's language, and how a mistake in a script is recorded.

use std::fmt::{self, Display, Write};
use std::str::FromStr;

use irloom::Severity;
use irloom::builtin::Error;
use irloom::prelude::*;

use super::paths::stem_and_extension;
use super::prose::{is_among, is_han};

/// The language of messages. Commands are understood in all three, whichever is chosen.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Language {
    /// `en`.
    #[default]
    English,
    /// `zh_cn`.
    SimplifiedChinese,
    /// `zh_hk`.
    TraditionalChinese,
}

impl Language {
    pub(crate) const ALL: [Language; 3] = [Self::English, Self::SimplifiedChinese, Self::TraditionalChinese];

    /// The one of three translations, in the order of the variants, that is in this language.
    pub fn pick<T>(self, [english, simplified, traditional]: [T; 3]) -> T {
        match self {
            Self::English => english,
            Self::SimplifiedChinese => simplified,
            Self::TraditionalChinese => traditional,
        }
    }

    /// The kind of Chinese that a sample of text is mostly in, or else English.
    pub fn of_text(text: &str) -> Self {
        // Frequent characters that the two ways of writing Chinese do not share.
        const SIMPLIFIED: &str =
            "这个们来说时会为对过还没么样发见话让声场选项节转门问间开关东车长书买钱灯头现听远边给请谢爱风气点里吗";
        const TRADITIONAL: &str =
            "這個們來說時會為對過還沒麼樣發見話讓聲場選項節轉門問間開關東車長書買錢燈頭現聽遠邊給請謝愛風氣點裡嗎";
        let count = |is_counted: &dyn Fn(char) -> bool| text.chars().filter(|&c| is_counted(c)).count();
        let han = count(&is_han);
        // A Han character says about as much as three letters. Kana mean that the text is Japanese.
        let is_chinese =
            han * 3 > count(&|c| c.is_ascii_alphabetic()) && han > count(&|c| ('ぁ'..='ヺ').contains(&c)) * 5;
        if !is_chinese {
            Self::English
        } else if count(&|c| TRADITIONAL.contains(c)) > count(&|c| SIMPLIFIED.contains(c)) {
            Self::TraditionalChinese
        } else {
            Self::SimplifiedChinese
        }
    }

    /// A place in a script: a paragraph of a Word or LibreOffice document, or a line of any other.
    pub fn place(self, file: &str, number: u32, under: Option<&str>) -> String {
        let extension = stem_and_extension(file).1;
        let counts_lines = !is_among(extension, "docx docm odt");
        let unit = self.pick(if counts_lines { ["line", "行", "行"] } else { ["paragraph", "段", "段"] });
        let place = self.format(["{0}, {1} {2}", "{0}，第 {2} {1}", "{0}，第 {2} {1}"], &[&file, &unit, &number]);
        match under {
            Some(under) => self.format(["{0}, under “{1}”", "{0}，“{1}”之下", "{0}，「{1}」之下"], &[&place, &under]),
            None => place,
        }
    }

    pub(crate) fn of(step: &StepContext<'_>) -> Self {
        step.options::<Reporting>().language.unwrap_or_default()
    }

    /// Picks a translation, and puts the arguments in place of `{0}`, `{1}` and so on.
    pub(crate) fn format(self, templates: [&str; 3], arguments: &[&dyn Display]) -> String {
        let mut pieces = self.pick(templates).split('{');
        let mut text = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            let (index, rest) = piece.split_once('}').expect("a template closes its braces");
            let _ = write!(text, "{}{rest}", arguments[index.parse::<usize>().expect("a template numbers its holes")]);
        }
        text
    }

    /// A sentence to append that suggests the nearest candidate, or nothing.
    pub(crate) fn suggestion<'a>(self, word: &str, candidates: impl IntoIterator<Item = &'a str>) -> String {
        // Without a bound, a script with many names and many mistakes would take quadratic time.
        const MOST_CANDIDATES: usize = 500;
        let candidates: Vec<&str> = candidates.into_iter().take(MOST_CANDIDATES).filter(|&name| name != word).collect();
        let in_other_case = candidates.iter().copied().find(|name| name.eq_ignore_ascii_case(word));
        let near =
            in_other_case.or_else(|| irloom::did_you_mean(word, candidates).filter(|_| word.chars().count() > 1));
        near.map(|near| self.did_you_mean(near)).unwrap_or_default()
    }

    /// A sentence to append that suggests this word.
    pub(crate) fn did_you_mean(self, near: &str) -> String {
        self.format(["; did you mean “{0}”?", "；您是想写“{0}”吗？", "；您是想寫「{0}」嗎？"], &[&near])
    }
}

impl Display for Language {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.pick(["en", "zh_cn", "zh_hk"]))
    }
}

impl FromStr for Language {
    type Err = Diagnostic;

    fn from_str(code: &str) -> Result<Self, Diagnostic> {
        let found = Self::ALL.into_iter().find(|language| language.to_string() == code);
        found.ok_or_else(|| "the languages are en, zh_cn and zh_hk".into())
    }
}

/// A kind of report: its code, and its wording in each language.
pub(crate) struct Message {
    pub(crate) code: &'static str,
    pub(crate) templates: [&'static str; 3],
}

/// Declares [`Message`]s as `NAME "code" "English" "简体" "繁體";`.
macro_rules! messages {
    ($($name:ident $code:literal $english:literal $simplified:literal $traditional:literal;)*) => {$(
        pub(crate) const $name: $crate::story::common::language::Message =
            $crate::story::common::language::Message { code: $code, templates: [$english, $simplified, $traditional] };
    )*};
}
pub(crate) use messages;

impl Message {
    pub(crate) fn with(&self, language: Language, arguments: &[&dyn Display]) -> Mistake {
        Mistake { code: self.code, text: language.format(self.templates, arguments) }
    }
}

/// A [`Message`], filled in.
#[derive(Clone, Debug)]
pub(crate) struct Mistake {
    pub(crate) code: &'static str,
    pub(crate) text: String,
}

impl Mistake {
    pub(crate) fn diagnostic(&self, severity: Severity, location: Location) -> Diagnostic {
        Diagnostic::new(severity, location, format!("{} ({})", self.text, self.code))
    }

    /// Leaves an error op at the builder's place, and has it printed. The work goes on.
    pub(crate) fn record(&self, builder: &mut Builder<'_>, step: &StepContext<'_>) {
        Error::builder(builder, self.code).message(self.text.as_str()).build();
        self.report(builder.location(), step);
    }

    /// Has it printed as a warning, or with `--strict` as an error.
    pub(crate) fn report(&self, location: Location, step: &StepContext<'_>) {
        let is_strict = is_strict(step);
        step.report(self.diagnostic(if is_strict { Severity::Error } else { Severity::Warning }, location));
        if is_strict {
            step.set_exit_code(1);
        }
    }
}

#[derive(StepOptions)]
struct Reporting {
    /// The language of messages: en, zh_cn or zh_hk
    #[option(value = "LANGUAGE")]
    language: Option<Language>,
    /// Exit with 1 if the script has a mistake
    strict: bool,
}

/// Gives a step `--language` and `--strict`.
pub(crate) fn reporting(step: Step) -> Step {
    step.with_options::<Reporting>()
}

pub(crate) fn is_strict(step: &StepContext<'_>) -> bool {
    step.options::<Reporting>().strict
}

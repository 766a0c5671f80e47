//! From `// RUN:` lines to the arguments of programs.

use irloom::ensure;

/// Each command, with the number of its first line. A line that ends in `\` goes on in the next.
pub(super) fn run_lines(source: &str) -> Result<Vec<(usize, String)>, String> {
    let mut commands = Vec::<(usize, String)>::new();
    let mut goes_on = false;
    for (number, line) in (1..).zip(source.lines()) {
        let comment = line.trim().strip_prefix("//").map(|comment| comment.trim_start_matches('/').trim_start());
        let Some(text) = comment.and_then(|comment| comment.strip_prefix("RUN:")) else { continue };
        match commands.last_mut() {
            Some((_, command)) if goes_on => *command += text.trim_end_matches('\\'),
            _ => commands.push((number, text.trim_end_matches('\\').to_owned())),
        }
        goes_on = text.ends_with('\\');
    }
    ensure!(!goes_on, "the last `// RUN:` line ends in `\\`");
    Ok(commands)
}

/// The words of each program of a pipeline. Quotes hold spaces and `|`, and are dropped.
pub(super) fn stages(command: &str) -> Result<Vec<Vec<String>>, String> {
    let (mut stages, mut words) = (Vec::new(), Vec::new());
    let (mut word, mut quote) = (None::<String>, None);
    for character in command.chars().chain(['|']) {
        match (quote, character) {
            (Some(open), _) if character == open => quote = None,
            (None, '"' | '\'') => {
                quote = Some(character);
                word.get_or_insert_default();
            }
            (None, ' ' | '\t') => words.extend(word.take()),
            (None, '|') => {
                words.extend(word.take());
                stages.push(std::mem::take(&mut words));
            }
            _ => word.get_or_insert_default().push(character),
        }
    }
    ensure!(quote.is_none(), "a quote is not closed");
    Ok(stages)
}

/// `ir-opt`, `mlir-opt` or `toy-opt`, with or without a version.
pub(super) fn is_opt(program: &str) -> bool {
    without_version(program).ends_with("-opt")
}

pub(super) fn without_version(program: &str) -> &str {
    program.trim_end_matches(|character: char| character.is_ascii_digit()).trim_end_matches('-')
}

/// `mlir-opt`'s arguments as `ir-opt` takes them: `-cse` is `--cse`, and a `-pass-pipeline` is a flag for each pass.
pub(super) fn opt_arguments(words: &[String]) -> Result<Vec<String>, String> {
    let (mut arguments, mut words) = (Vec::new(), words.iter());
    while let Some(word) = words.next() {
        let flag = word.trim_start_matches('-');
        let (name, value) = flag.split_once('=').map_or((flag, None), |(name, value)| (name, Some(value)));
        let is_long = word.len() == flag.len() + 1
            && name.len() > 2
            && name.starts_with(|first: char| first.is_ascii_alphabetic())
            && name.chars().all(|character| character.is_ascii_alphanumeric() || character == '-');
        if word == "--" {
            arguments.extend([word].into_iter().chain(words.by_ref()).cloned());
        } else if word.starts_with('-') && name == "pass-pipeline" {
            let pipeline = value.or_else(|| words.next().map(String::as_str)).unwrap_or_default();
            ensure!(!pipeline.contains('{'), "give the options in `{pipeline}` as flags of their own");
            let passes = pipeline.split_inclusive(['(', ')', ',']).filter(|piece| !piece.ends_with('('));
            let passes = passes.map(|pass| pass.trim_matches([')', ',', ' '])).filter(|pass| !pass.is_empty());
            arguments.extend(passes.map(|pass| format!("--{pass}")));
        } else {
            arguments.push(if is_long { format!("-{word}") } else { word.clone() });
        }
    }
    Ok(arguments)
}

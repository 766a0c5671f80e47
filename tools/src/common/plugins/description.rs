//! What a plugin prints when it is run with `describe`.

use serde::Deserialize;

/// The version of the protocol.
pub(super) const PROTOCOL: u64 = 1;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Description {
    #[serde(rename = "protocol")]
    _protocol: u64,
    pub(super) steps: Vec<StepDescription>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct StepDescription {
    pub(super) name: String,
    pub(super) help: String,
    #[serde(default)]
    pub(super) kind: Kind,
    #[serde(default)]
    pub(super) format: Format,
    /// What the flag's value is called.
    pub(super) argument: Option<String>,
    pub(super) takes: Option<String>,
    pub(super) gives: Option<String>,
    #[serde(default)]
    pub(super) options: Vec<OptionDescription>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Kind {
    Frontend,
    #[default]
    Pass,
    Backend,
}

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Format {
    #[default]
    Ir,
    Json,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct OptionDescription {
    pub(super) name: String,
    pub(super) help: String,
    /// What its value is called.
    pub(super) value: Option<String>,
}

impl Description {
    /// An error is worded to follow the plugin's name.
    pub(super) fn parse(reply: &[u8]) -> Result<Description, String> {
        let misfit = |fault: serde_json::Error| format!("does not describe itself as the protocol asks: {fault}");
        // The version comes first, since a later one may have other keys.
        let whole: serde_json::Value = serde_json::from_slice(reply).map_err(misfit)?;
        if let Some(version) = whole["protocol"].as_u64().filter(|&version| version != PROTOCOL) {
            return Err(format!("speaks protocol {version}, and this irloom speaks {PROTOCOL}"));
        }
        let description: Description = serde_json::from_slice(reply).map_err(misfit)?;
        description.steps.iter().try_for_each(StepDescription::check)?;
        Ok(description)
    }
}

impl StepDescription {
    fn check(&self) -> Result<(), String> {
        let names: Vec<&String> = self.options.iter().map(|option| &option.name).chain([&self.name]).collect();
        for (position, name) in names.iter().enumerate() {
            let is_plain = name.starts_with(|first: char| first.is_ascii_lowercase())
                && name.chars().all(|next| matches!(next, 'a'..='z' | '0'..='9' | '-'));
            irloom::ensure!(is_plain, "declares {name:?}; a flag's name is a small letter, then those, digits or `-`");
            irloom::ensure!(!names[..position].contains(name), "declares `--{name}` twice");
        }
        let name = &self.name;
        irloom::ensure!(self.kind != Kind::Frontend || self.takes.is_none(), "gives the frontend `--{name}` a `takes`");
        irloom::ensure!(self.kind != Kind::Backend || self.gives.is_none(), "gives the backend `--{name}` a `gives`");
        Ok(())
    }
}
